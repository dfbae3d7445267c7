/* The replay of Mesa's shaders. The instructions are as Mesa 25.0 and 26.2 make them. */
#include "code.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): these macros join literals. */

/* A register with a number for each of 16 lanes, as a target and as a source. */
#define TO(number) " (16|M0) r" #number ".0<1>:d "
#define OF(number) "r" #number ".0<1;1,0>:d"
#define ID(number) "r" #number ".0<1;1,0>:uw"
#define SCALAR(name) "r" #name "<0;1,0>:d"
/* Each is two instructions. r30 gets a[index], and b[index] gets r30. */
#define READ_FROM(surface, index) \
	"shl" TO(20) index " 2:w", "load.ugm.d32.a32 (16|M0) r30:1 " surface "[r20:1]"
#define READ(index) READ_FROM("bti[0]", index)
#define WRITE(index) "shl" TO(20) index " 2:w", "store.ugm.d32.a32 (16|M0) bti[1][r20:1] r30:1"
/* r40 gets four dwords through the pointer that starts a register. */
#define LOAD_THROUGH(number, offset)                          \
	"(W) mov (16|M0) r38.0<1>:q r" #number ".0<0;1,0>:q", \
		"(W) load.ugm.d32x4t.a64 (1|M0) r40:1 [r38:1+" #offset "]"
/* r50 gets the addresses of a spill's lanes. */
#define SPILL_ADDRESSES(offset)                                                 \
	"(W) mov (8|M0) r50.0<1>:uw 0x76543210:uv",                             \
		"(W) mad (8|M0) r50.0<1>:ud " #offset ":uw r50.0<1;0>:uw 4:uw", \
		"(W) add (8|M0) r50.8<1>:ud r50.0<1;1,0>:ud 0x20:ud"
/* Xe3 lists the registers of b[r20] = r30 in s0. */
#define GATHERED_STORE(extended, descriptor)   \
	"(W) mov (1|M0) s0.0<1>:uq 0x1e14:uq", \
		"send.ugm (16|M0) null r[s0.0] " extended " " descriptor

/* NOLINTEND(bugprone-suspicious-missing-comma) */

#define PAYLOAD_WORDS 16
#define INLINE_BYTES 32

/** What is 0 is a compute shader with four groups of one row, which the GPU gives its ids. */
struct dispatch {
	enum eustall_stage stage;
	/** Nothing but the code is known. */
	bool is_dumped;
	bool computes_ids, is_tiled, has_pointer;
	uint32_t width, height, groups;
	/** The first eight are inline. */
	uint32_t payload[PAYLOAD_WORDS];
};

struct shader {
	struct source source;
	struct eustall_program *program;
	struct eustall_access accesses[8];
	const struct eustall_replay *replay;
	/** An x for each word of the payload that a trace would keep, up to the last. */
	char needed[PAYLOAD_WORDS + 1];
};

static void shader_deinit(struct shader *shader)
{
	eustall_program_destroy(shader->program);
	source_deinit(&shader->source);
}

static void find_needed(struct shader *shader, const struct eustall_payload_layout *layout)
{
	bool is_needed[EUSTALL_MAX_PAYLOAD_BYTES];
	assert_ok(eustall_program_needed_payload(shader->program, layout, is_needed));
	for (size_t i = 0; i < sizeof(is_needed); i++) {
		if (!is_needed[i])
			continue;
		assert_true(i / 4 < PAYLOAD_WORDS);
		for (size_t word = strlen(shader->needed); word <= i / 4; word++)
			shader->needed[word] = word == i / 4 ? 'x' : '.';
	}
}

static struct shader run(struct dispatch dispatch, const char *const *texts)
{
	struct shader shader = { 0 };
	add_lines(&shader.source, texts);
	shader.program = program_of(&shader.source, true);
	struct eustall_shader_start start = { dispatch.stage ?: EUSTALL_STAGE_COMPUTE };
	struct eustall_kernel_launches launches = { .simd_width = 16 };
	struct eustall_parameter all = { 0, sizeof(dispatch.payload), EUSTALL_PARAMETER_VALUE };
	enum eustall_byte_state states[sizeof(dispatch.payload)];
	memset(states, EUSTALL_BYTE_KNOWN, sizeof(states));
	struct eustall_launch_sample sample = {
		{ { dispatch.width ?: 64, dispatch.height ?: 1, 1 },
		  { dispatch.groups ?: 4, 1, 1 } },
		1,
		true,
		sizeof(states),
		(uint8_t *)dispatch.payload,
		states,
	};
	if (!dispatch.is_dumped && !dispatch.stage) {
		start = (struct eustall_shader_start){ start.stage, true,
						       dispatch.computes_ids ? 0
						       : dispatch.height     ? 2
									     : 1,
						       !dispatch.is_tiled, dispatch.has_pointer };
		launches = (struct eustall_kernel_launches){
			{ &all, 1, INLINE_BYTES }, 16, .samples = &sample, 1
		};
	}
	assert_ok(eustall_program_set_start(shader.program, start));
	assert_ok(eustall_program_replay(shader.program, &launches, EUSTALL_THOROUGH_STEPS,
					 &shader.replay));
	const struct eustall_instruction *code = eustall_program_instructions(shader.program);
	for (uint32_t i = 0, accesses = 0; i < shader.source.lines.count; i++) {
		assert_true(code[i].is_complete);
		if (eustall_is_access(&code[i]))
			shader.accesses[accesses++] = shader.replay->accesses[i];
	}
	find_needed(&shader, &launches.layout);
	return shader;
}

#define DISPATCH(...) ((struct dispatch){ __VA_ARGS__ })
#define RUN(name, ...) struct shader name EUSTALL_CLEANUP(shader_deinit) = run(__VA_ARGS__)

static void check_stride(struct eustall_access access, int32_t bytes, enum eustall_basis basis)
{
	assert_int_equal(access.pattern, !bytes	      ? EUSTALL_PATTERN_UNIFORM
					 : bytes == 4 ? EUSTALL_PATTERN_CONTIGUOUS
						      : EUSTALL_PATTERN_STRIDED);
	assert_int_equal(access.stride_bytes, bytes);
	assert_int_equal(access.basis, basis);
}

static void check_unknown(struct eustall_access access, enum eustall_obstacle obstacle)
{
	assert_int_equal(access.pattern, EUSTALL_PATTERN_UNKNOWN);
	assert_int_equal(access.obstacle, obstacle);
	assert_true(access.cache_lines == 0);
}

static enum eustall_class class_at(const struct shader *shader, uint32_t index)
{
	return eustall_program_instructions(shader->program)[index].class;
}

TEST(the_inline_payload_follows_the_ids)
{
	RUN(row, DISPATCH(.payload = { 0, 3 }),
	    TEXTS("mul" TO(10) ID(1) " " SCALAR(2.1), READ(OF(10)), END));
	check_stride(row.accesses[0], 12, EUSTALL_BASIS_LAUNCH);
	assert_true(row.accesses[0].stride_is_argument);
	assert_true(row.replay->work.loaded_bytes == 4 * 64 * 4);
	assert_string_equal(row.needed, ".x");

	RUN(rows, DISPATCH(.width = 8, .height = 8, .payload = { 256 }),
	    TEXTS("mad" TO(10) "r1.0<1;0>:uw r2.0<1;0>:uw r3.0<0>:d", READ(OF(10)), END));
	check_stride(rows.accesses[0], 4, EUSTALL_BASIS_LAUNCH);
	assert_int_equal(rows.accesses[0].row_lanes, 8);
	assert_true(rows.accesses[0].cache_lines == 2);
}

TEST(ids_are_computed_from_the_number_of_the_thread)
{
	RUN(shader, DISPATCH(.computes_ids = true, .width = 24, .payload = { 5 }),
	    TEXTS("(W) mov (8|M0) r5.0<1>:uw 0x76543210:v",
		  "(W) add (8|M0) r5.8<1>:uw " ID(5) " 8:uw", "(W) and" TO(6) SCALAR(0.2) " 0xff:w",
		  "(W) shl" TO(6) SCALAR(6.0) " 4:w", "add" TO(10) SCALAR(6.0) " " ID(5),
		  "mul" TO(10) OF(10) " " SCALAR(1.0), READ(OF(10)), END));
	check_stride(shader.accesses[0], 20, EUSTALL_BASIS_LAUNCH);
	assert_true(shader.accesses[0].active_lanes == 12);
}

TEST(the_rest_of_the_payload_is_loaded_through_r0)
{
	RUN(shader, DISPATCH(.payload = { [10] = 7 }),
	    TEXTS("(W) and (1|M0) r38.0<1>:ud r0.0<0;1,0>:ud 0xffffffc0:ud",
		  "(W) load.ugm.d32x8t.a32 (1|M0) r40:1 [r38:1]",
		  "mul" TO(10) ID(1) " " SCALAR(40.2), READ(OF(10)), END));
	check_stride(shader.accesses[0], 28, EUSTALL_BASIS_LAUNCH);
	assert_string_equal(shader.needed, "..........x");
}

TEST(or_through_the_inline_pointer_if_that_is_the_drivers)
{
	const char *const *texts =
		TEXTS(LOAD_THROUGH(2, 0x8), "mul" TO(10) ID(1) " " SCALAR(40.1), READ(OF(10)),
		      "add" TO(30) OF(30) " " SCALAR(40.2), WRITE(ID(1)), END);
	RUN(drivers, DISPATCH(.has_pointer = true, .payload = { [11] = 6 }), texts);
	assert_int_equal(class_at(&drivers, 1), EUSTALL_CLASS_ARGUMENTS);
	check_stride(drivers.accesses[0], 24, EUSTALL_BASIS_LAUNCH);
	assert_true(drivers.accesses[0].stride_is_argument);
	assert_string_equal(drivers.needed, "...........x");

	RUN(users, DISPATCH(.payload = { [11] = 6 }), texts);
	assert_int_equal(class_at(&users, 1), EUSTALL_CLASS_GLOBAL_LOAD);
	assert_int_equal(users.accesses[0].pattern, EUSTALL_PATTERN_UNIFORM);
	check_unknown(users.accesses[1], EUSTALL_OBSTACLE_DATA);
	assert_string_equal(users.needed, "xx");
}

TEST(a_register_that_held_the_pointer_may_hold_another)
{
	RUN(shader, DISPATCH(.has_pointer = true),
	    TEXTS("(W) mov (1|M0) r2.1<1>:d " SCALAR(2.4), LOAD_THROUGH(2, 0x0), END));
	assert_int_equal(class_at(&shader, 2), EUSTALL_CLASS_GLOBAL_LOAD);
}

TEST(ids_in_another_order_give_no_pattern)
{
	RUN(shader, DISPATCH(.width = 16, .height = 16, .is_tiled = true),
	    TEXTS(READ(ID(1)), READ(ID(2)), READ(SCALAR(0.1)), END));
	check_unknown(shader.accesses[0], EUSTALL_OBSTACLE_LANE_ORDER);
	check_unknown(shader.accesses[1], EUSTALL_OBSTACLE_LANE_ORDER);
	check_stride(shader.accesses[2], 0, EUSTALL_BASIS_LAUNCH);
	assert_true(shader.replay->work.loaded_bytes == 3 * 4 * 256 * 4);
}

#define SAMPLE "send.smpl (16|M0) r60 r17 r18:1 0x40 0x02420001"

TEST(the_code_alone_tells_the_ids_from_the_arguments)
{
	/* Mesa multiplies by the halves of a dword, which have the type of the ids. */
	RUN(row, DISPATCH(.is_dumped = true),
	    TEXTS(SAMPLE, READ(ID(1)), "mul" TO(10) ID(1) " r2.4<0;1,0>:uw", READ(OF(10)),
		  LOAD_THROUGH(2, 0x0), END));
	check_stride(row.accesses[0], 4, EUSTALL_BASIS_ASSUMED);
	assert_true(row.accesses[1].has_assumed_stride);
	assert_int_equal(class_at(&row, 7), EUSTALL_CLASS_ARGUMENTS);

	RUN(rows, DISPATCH(.is_dumped = true), TEXTS(READ(ID(1)), READ(ID(2)), END));
	check_stride(rows.accesses[1], 0, EUSTALL_BASIS_ASSUMED);
	assert_int_equal(rows.accesses[1].assumed_width, 16);
}

TEST(the_code_alone_leaves_the_order_open_with_images_or_without_the_first_id)
{
	RUN(image, DISPATCH(.is_dumped = true), TEXTS(SAMPLE, READ(ID(1)), READ(SCALAR(3.0)), END));
	check_unknown(image.accesses[0], EUSTALL_OBSTACLE_LANE_ORDER);
	RUN(column, DISPATCH(.is_dumped = true), TEXTS(READ(ID(2)), END));
	check_unknown(column.accesses[0], EUSTALL_OBSTACLE_LANE_ORDER);
}

TEST(other_stages_have_no_ids)
{
	RUN(shader, DISPATCH(.stage = EUSTALL_STAGE_FRAGMENT),
	    TEXTS(READ(ID(1)), READ(OF(0)), READ(SCALAR(3.0)), LOAD_THROUGH(1, 0x0), END));
	check_unknown(shader.accesses[0], EUSTALL_OBSTACLE_START_VALUES);
	check_unknown(shader.accesses[1], EUSTALL_OBSTACLE_START_VALUES);
	check_stride(shader.accesses[2], 0, EUSTALL_BASIS_ASSUMED);
	check_stride(shader.accesses[3], 0, EUSTALL_BASIS_ASSUMED);
}

TEST(lanes_break_continue_and_halt)
{
	/* Lanes from 8 on halt. The others go on for n turns, and skip the load in the odd ones. */
	RUN(shader, DISPATCH(.width = 16, .payload = { 10 }),
	    TEXTS("cmp (16|M0) (ge)f1.0 null<1>:d " ID(1) " 8:w",
		  "(f1.0) halt (16|M0) <+0xe> <+0xe>", "mov" TO(10) "0:w",
		  "cmp (16|M0) (ge)f0.0 null<1>:d " OF(10) " " SCALAR(2.0),
		  "(f0.0) break (16|M0) <+0xa> <+0xa>", "add" TO(10) OF(10) " 1:w",
		  "and (16|M0) (ne)f0.0 null<1>:d " OF(10) " 1:w",
		  "(f0.0) cont (16|M0) <+0xa> <+0xa>", READ(ID(1)), "while (16|M0) <+0x3>",
		  WRITE(ID(1)), "halt (16|M0) <+0xe> <+0xe>", END));
	assert_true(shader.replay->work.loaded_bytes == 4 * 8 * 5 * 4);
	assert_true(shader.replay->work.stored_bytes == 4 * 8 * 4);
	assert_true(shader.replay->loops[0].turns == 10);
}

TEST(a_thread_that_is_forced_into_a_loop_leaves_it_by_its_break)
{
	RUN(shader, DISPATCH(.width = 16),
	    TEXTS("cmp (16|M0) (eq)f0.0 null<1>:d " SCALAR(2.0) " 0:w",
		  "(f0.0) if (16|M0) <+0x4> <+0x4>", "break (16|M0) <+0x4> <+0x7>", "nop",
		  "endif (16|M0) <+0x7>", READ(ID(1)), "while (16|M0) <+0x0>",
		  "(~f0.0) if (16|M0) <+0xb> <+0xb>", WRITE(ID(1)), "endif (16|M0) <+0xc>", END));
	check_stride(shader.accesses[0], 4, EUSTALL_BASIS_FORCED);
	check_stride(shader.accesses[1], 4, EUSTALL_BASIS_FORCED);
}

TEST(a_loop_for_a_last_group_that_is_not_full_hides_no_work_if_it_is)
{
	RUN(shader, DISPATCH(.width = 16, .groups = 1000000, .payload = { 1000000 }),
	    TEXTS("(W) add" TO(10) SCALAR(0.1) " 1:w",
		  "cmp (16|M0) (lt)f0.0 null<1>:d " SCALAR(2.0) " " SCALAR(10.0),
		  "(f0.0) if (16|M0) <+0x6> <+0x6>", WRITE(ID(1)), "(f1.0) while (16|M0) <+0x3>",
		  "endif (16|M0) <+0x7>", WRITE(ID(1)), END));
	assert_true(shader.replay->work.stored_bytes == 1000000 * 16 * 4);
}

TEST(a_gathered_store_needs_its_addresses_and_not_its_data)
{
	RUN(shader, DISPATCH(.payload = { 8, 99 }),
	    TEXTS("mul" TO(20) ID(1) " " SCALAR(2.0), "mov" TO(30) SCALAR(2.1),
		  GATHERED_STORE("0x01000000", "0x64000504"), END));
	check_stride(shader.accesses[0], 8, EUSTALL_BASIS_LAUNCH);
	assert_string_equal(shader.needed, "x");
	const struct eustall_contribution *contributions;
	assert_ok(eustall_program_contributions(shader.program, &contributions));
	assert_int_equal(contributions[0].purpose, EUSTALL_PURPOSE_ADDRESS);
	assert_int_equal(contributions[1].purpose, EUSTALL_NO_PURPOSE);
}

TEST(a_private_array_keeps_what_a_gathered_store_puts_there)
{
	RUN(shader, DISPATCH(.width = 16),
	    TEXTS("shl" TO(20) ID(1) " 2:w", "mul" TO(30) ID(1) " 3:w",
		  GATHERED_STORE("a0.2", "0x44000504"),
		  "load.ugm.d32.a32 (16|M0) r10:1 ss[a0.2][r20:1]", READ(OF(10)), END));
	check_stride(shader.accesses[0], 12, EUSTALL_BASIS_LAUNCH);
}

TEST(a_spill_with_an_address_for_each_lane_is_followed_byte_by_byte)
{
	RUN(shader, DISPATCH(.payload = { 1, 2, 9 }),
	    TEXTS(SPILL_ADDRESSES(128), "(W) store.ugm.d32.a32 (16|M0) ss[a0.2][r50:1] r2:1",
		  "(W) mov (1|M0) r51.0<1>:ud 0x80:ud",
		  "(W) load.ugm.d32x16t.a32 (1|M0) r40:1 ss[a0.2][r51:1]",
		  "mul" TO(10) ID(1) " " SCALAR(40.2), READ(OF(10)), END));
	check_stride(shader.accesses[0], 36, EUSTALL_BASIS_LAUNCH);
	assert_string_equal(shader.needed, "..x");
	const struct eustall_contribution *contributions;
	assert_ok(eustall_program_contributions(shader.program, &contributions));
	assert_true(contributions[3].is_spill && contributions[5].is_spill);
}

static struct eustall_shader_resources resources_of(const char *const *texts)
{
	RUN(shader, DISPATCH(.is_dumped = true), texts);
	struct eustall_shader_resources resources;
	assert_ok(eustall_program_resources(shader.program, &resources));
	return resources;
}

TEST(the_code_tells_its_registers_and_the_scratch_of_its_spills)
{
	struct eustall_shader_resources plain = resources_of(TEXTS(READ(ID(1)), END));
	assert_int_equal(plain.registers, 113);
	assert_int_equal(plain.spill_bytes, 0);
	const char *store = "(W) store.ugm.d32.a32 (16|M0) ss[a0.2][r50:1] r2:1";
	assert_int_equal(resources_of(TEXTS(SPILL_ADDRESSES(960), store, END)).spill_bytes, 1024);
	assert_int_equal(resources_of(TEXTS(SPILL_ADDRESSES(40000), store, END)).spill_bytes,
			 65536);
	assert_int_equal(resources_of(TEXTS("shl" TO(50) ID(1) " 2:w", store, END)).spill_bytes,
			 -1);
}

TEST(addresses_go_on_in_the_second_span_of_a_payload)
{
	RUN(shader, DISPATCH(.payload = { 24 }),
	    TEXTS("mul (8|M0) r20.0<1>:q " ID(1) " " SCALAR(2.0),
		  "mul (8|M8) r30.0<1>:q r1.8<1;1,0>:uw " SCALAR(2.0), "mov" TO(31) SCALAR(2.1),
		  "send.ugm (16|M0) null r20 r30:2 0x80 0x02000584", END));
	check_stride(shader.accesses[0], 24, EUSTALL_BASIS_LAUNCH);
	assert_string_equal(shader.needed, "x");
}

TEST(a_register_that_held_a_gather_in_a_guessed_branch_can_then_hold_an_index)
{
	RUN(shader, DISPATCH(.width = 16),
	    TEXTS("(W) load.ugm.d32x1t.a32 (1|M0) r40:1 bti[2][r2:1]",
		  "cmp (16|M0) (eq)f0.0 null<1>:d " SCALAR(40.0) " 0:w",
		  "(f0.0) if (16|M0) <+0xb> <+0xb>",
		  "cmp (16|M0) (eq)f0.0 null<1>:d " SCALAR(40.0) " 1:w",
		  "(f0.0) if (16|M0) <+0x7> <+0x7>", READ(ID(1)), "endif (16|M0) <+0xb>",
		  "mov" TO(30) ID(1), "nop", "else (16|M0) <+0xc> <+0xc>", "mov" TO(30) ID(1),
		  "endif (16|M0) <+0xd>", WRITE(OF(30)), END));
	check_stride(shader.accesses[2], 4, EUSTALL_BASIS_LAUNCH);
}

TEST(a_bound_that_a_guess_has_chosen_makes_no_gather)
{
	RUN(shader, DISPATCH(.width = 16),
	    TEXTS("(W) load.ugm.d32x1t.a32 (1|M0) r40:1 bti[2][r2:1]", "mov" TO(10) "32:w",
		  "cmp (16|M0) (eq)f0.0 null<1>:d " SCALAR(40.0) " 0:w",
		  "(f0.0) if (16|M0) <+0x5> <+0x5>", "mov" TO(10) "64:w", "endif (16|M0) <+0x6>",
		  "cmp (16|M0) (lt)f0.0 null<1>:d " ID(1) " " OF(10),
		  "(f0.0) sel" TO(11) OF(10) " 0:w", "add" TO(11) OF(11) " " ID(1), READ(OF(11)),
		  END));
	check_stride(shader.accesses[1], 4, EUSTALL_BASIS_LAUNCH);
}

TEST(what_both_ways_of_a_branch_on_data_copy_alike_is_no_gather)
{
	/* r12 gets the same on both ways, r13 does not, and r14 gets it on one alone. */
	RUN(shader, DISPATCH(.width = 16),
	    TEXTS("mov" TO(10) ID(1), "shl" TO(11) ID(1) " 1:w", "mov" TO(14) OF(11), READ(ID(1)),
		  "cmp (16|M0) (eq)f0.0 null<1>:d " OF(30) " 0:w",
		  "(f0.0) if (16|M0) <+0xb> <+0xd>", "mov" TO(12) OF(10), "mov" TO(13) OF(10),
		  "mov" TO(14) OF(10), "else (16|M0) <+0xd> <+0xd>", "mov" TO(12) OF(10),
		  "mov" TO(13) OF(11), "endif (16|M0) <+0xe>", READ(OF(12)), READ(OF(13)),
		  READ(OF(14)), END));
	check_stride(shader.accesses[1], 4, EUSTALL_BASIS_LAUNCH);
	assert_int_equal(shader.accesses[2].pattern, EUSTALL_PATTERN_GATHER);
	assert_int_equal(shader.accesses[3].pattern, EUSTALL_PATTERN_GATHER);
}

TEST(bindless_buffers_are_told_apart)
{
	for (uint32_t second = 0x40; second <= 0x80; second += 0x40) {
		RUN(shader, DISPATCH(.payload = { 0x40, second }),
		    TEXTS("shl" TO(10) ID(1) " 1:w", "(W) mov (1|M0) a0.2<1>:ud r2.0<0;1,0>:ud",
			  READ_FROM("bss[a0.2]", OF(10)), "add" TO(10) OF(10) " 1:w",
			  "(W) mov (1|M0) a0.2<1>:ud r2.1<0;1,0>:ud",
			  READ_FROM("bss[a0.2]", OF(10)), END));
		check_stride(shader.accesses[0], 8, EUSTALL_BASIS_LAUNCH);
		assert_int_equal(shader.accesses[0].neighbours_use_rest,
				 second == 0x40 ? EUSTALL_YES : EUSTALL_NO);
	}
}

TEST(a_scalar_in_a_whole_register_counts_once)
{
	RUN(shader, DISPATCH(.width = 16),
	    TEXTS("(W) mul (16|M0) r10.0<1>:f r2.0<0;1,0>:f r2.1<0;1,0>:f",
		  "mul (16|M0) r11.0<1>:f r10.0<0;1,0>:f r12.0<1;1,0>:f", END));
	assert_true(shader.replay->work.flops == 4 * (1 + 16));
}

TEST(a_division_ends_with_its_second_adjustment)
{
	RUN(shader, DISPATCH(.payload = { 1 }),
	    TEXTS("mov" TO(28) ID(1), "(W) mov (16|M0) r30.0<1>:f r2.0<0;1,0>:ud",
		  "(W) math.inv (16|M0) r31.0<1>:f r30.0<0;1,0>:f",
		  "(W) mul (16|M0) r32.0<1>:f r31.0<0;1,0>:f 0x4f7ffffe:f",
		  "(W) mov (16|M0) r33.0<1>:ud r32.0<0;1,0>:f",
		  "(W) mul" TO(34) "-" SCALAR(2.0) " " SCALAR(33.0),
		  "(W) mach (16|M0) r36.0<1>:ud r33.0<0;1,0>:ud r34.0<0;1,0>:ud",
		  "(W) add" TO(37) SCALAR(33.0) " " SCALAR(36.0),
		  "mach (16|M0) r38.0<1>:ud r28.0<1;1,0>:ud r37.0<0;1,0>:ud",
		  "mul" TO(39) OF(38) " " SCALAR(2.0), "add" TO(40) OF(28) " -" OF(39),
		  "cmp (16|M0) (ge)f0.0 r41.0<1>:d " OF(40) " " SCALAR(2.0),
		  "add" TO(42) OF(40) " -" SCALAR(2.0), "(f0.0) sel" TO(43) OF(42) " " OF(40),
		  "cmp (16|M0) (ge)f0.0 r44.0<1>:d " OF(43) " " SCALAR(2.0),
		  "add" TO(46) OF(43) " -" SCALAR(2.0),
		  "add3" TO(45) "r38.0<1;0>:d -r41.0<1;0>:d -r44.0<1>:d",
		  "(f0.0) sel" TO(47) OF(46) " " OF(43), "add" TO(10) OF(45) " " OF(47),
		  READ(OF(10)), END));
	check_stride(shader.accesses[0], 4, EUSTALL_BASIS_LAUNCH);
	assert_true(shader.replay->work.flops == 0);
	const struct eustall_contribution *contributions;
	assert_ok(eustall_program_contributions(shader.program, &contributions));
	for (uint32_t i = 1; i < shader.source.lines.count; i++)
		assert_int_equal(contributions[i].purpose == EUSTALL_PURPOSE_DIVISION, i < 18);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_inline_payload_follows_the_ids),
		cmocka_unit_test(ids_are_computed_from_the_number_of_the_thread),
		cmocka_unit_test(the_rest_of_the_payload_is_loaded_through_r0),
		cmocka_unit_test(or_through_the_inline_pointer_if_that_is_the_drivers),
		cmocka_unit_test(a_register_that_held_the_pointer_may_hold_another),
		cmocka_unit_test(ids_in_another_order_give_no_pattern),
		cmocka_unit_test(the_code_alone_tells_the_ids_from_the_arguments),
		cmocka_unit_test(
			the_code_alone_leaves_the_order_open_with_images_or_without_the_first_id),
		cmocka_unit_test(other_stages_have_no_ids),
		cmocka_unit_test(lanes_break_continue_and_halt),
		cmocka_unit_test(a_thread_that_is_forced_into_a_loop_leaves_it_by_its_break),
		cmocka_unit_test(a_loop_for_a_last_group_that_is_not_full_hides_no_work_if_it_is),
		cmocka_unit_test(a_gathered_store_needs_its_addresses_and_not_its_data),
		cmocka_unit_test(a_private_array_keeps_what_a_gathered_store_puts_there),
		cmocka_unit_test(a_spill_with_an_address_for_each_lane_is_followed_byte_by_byte),
		cmocka_unit_test(the_code_tells_its_registers_and_the_scratch_of_its_spills),
		cmocka_unit_test(addresses_go_on_in_the_second_span_of_a_payload),
		cmocka_unit_test(
			a_register_that_held_a_gather_in_a_guessed_branch_can_then_hold_an_index),
		cmocka_unit_test(a_bound_that_a_guess_has_chosen_makes_no_gather),
		cmocka_unit_test(what_both_ways_of_a_branch_on_data_copy_alike_is_no_gather),
		cmocka_unit_test(bindless_buffers_are_told_apart),
		cmocka_unit_test(a_scalar_in_a_whole_register_counts_once),
		cmocka_unit_test(a_division_ends_with_its_second_adjustment),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
