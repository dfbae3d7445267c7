/*
 * The parse of single lines. The sends are from compiled code, and are expected to mean what the
 * comment of their printer said.
 */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/macros.h"
#include "isa/instruction.h"

#define AT(number, byte) ((number)*EUSTALL_REGISTER_BYTES + (byte))

static struct eustall_instruction parse_part(const char *text)
{
	struct eustall_instruction instruction;
	eustall_instruction_parse(text, 0, &instruction);
	return instruction;
}

static struct eustall_instruction parse(const char *text)
{
	struct eustall_instruction instruction = parse_part(text);
	if (!instruction.is_complete)
		fail_msg("not understood: %s", text);
	return instruction;
}

static void print_uses(FILE *out, const struct eustall_register_use *uses, size_t count)
{
	static const struct {
		const char *name;
		unsigned first;
	} files[] = { { "s", EUSTALL_SCALAR_REGISTER },
		      { "a", EUSTALL_ADDRESS_REGISTER },
		      { "f", EUSTALL_FLAGS },
		      { "acc", EUSTALL_ACCUMULATORS },
		      { "r", 0 } };
	for (size_t i = 0; i < count; i++) {
		unsigned number = uses[i].span.place / EUSTALL_REGISTER_BYTES, file = 0;
		while (number < files[file].first)
			file++;
		fprintf(out, " %s%s%u.%u+%u%s", uses[i].is_indirect ? "*" : "", files[file].name,
			number - files[file].first, uses[i].span.place % EUSTALL_REGISTER_BYTES,
			uses[i].span.bytes, uses[i].is_partial ? "?" : "");
	}
}

/* "WRITES <- READS", each as REGISTER.BYTE+BYTES, with * if indirect and ? if partial. */
static void assert_footprint(const char *text, const char *expected)
{
	struct eustall_instruction instruction = parse(text);
	struct eustall_footprint footprint;
	eustall_instruction_footprint(&instruction, &footprint);
	char found[256] = "";
	FILE *out = fmemopen(found, sizeof(found), "w");
	print_uses(out, footprint.writes, footprint.write_count);
	fputs(" <-", out);
	print_uses(out, footprint.reads, footprint.read_count);
	fclose(out);
	assert_string_equal(found + 1, expected);
}

/* "CLASS d32x4.a64", with t for a 1D block and the form for a 2D one, and any scale and offsets. */
static void assert_message(const char *text, const char *expected)
{
	struct eustall_instruction instruction = parse(text);
	const struct eustall_message *message = &instruction.message;
	char found[256] = "";
	FILE *out = fmemopen(found, sizeof(found), "w");
	fputs(eustall_class_name(instruction.class), out);
	if (message->layout != EUSTALL_LAYOUT_UNKNOWN)
		fprintf(out, " d%dx%d%s.a%d%s", 8 * message->value_bytes, message->components,
			message->layout == EUSTALL_LAYOUT_BLOCK ? "t" : "",
			8 * message->address_bytes, message->has_signed_address ? "s" : "");
	if (message->layout == EUSTALL_LAYOUT_RECTANGLE)
		fprintf(out, " %s (%d,%d)", eustall_block_form_name(message->form), message->offset,
			message->row_offset);
	else if (message->scale != 1 || message->offset)
		fprintf(out, " %d*A%+d", message->scale, message->offset);
	fclose(out);
	assert_string_equal(found, expected);
}

static void assert_class(const char *text, const char *expected)
{
	assert_string_equal(eustall_class_name(parse_part(text).class), expected);
}

TEST(every_opcode_is_found_by_its_name)
{
	for (int opcode = EUSTALL_OP_UNDECODED + 1; opcode < EUSTALL_OPCODE_COUNT; opcode++)
		assert_int_equal(parse_part(eustall_opcode_name(opcode)).opcode, opcode);
	assert_int_equal(parse_part("addx (16|M0) r2:d r3:d r4:d").opcode, EUSTALL_OP_UNDECODED);
	assert_int_equal(parse_part(NULL).opcode, EUSTALL_OP_UNDECODED);
}

TEST(the_three_syntaxes_give_one_instruction)
{
	static const char *const texts[] = {
		"(W&~f1.1.any) add (16|M16) (ge)f1.1 (sat)r2.1<2>:f -(abs)r3.2<0;1,0>:f 1.5:f {Compacted,F@2,$3.dst}",
		"(W&~f1.1.any) add.sat (16|M16) (ge)f1.1 r2.1<2>:f -(abs)r3.2<0>:f 0x3fc00000:f {Compacted,F@2,$3.dst}",
		"(-f1.1.any) add.sat.ge.f1.1(16) g2.1<2>F -(abs)g3.2<0,1,0>F 0x3fc00000F /* 1.5F */ { align1 WE_all 2H F@2 $3.dst compacted };",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(texts); i++) {
		struct eustall_instruction add = parse(texts[i]);
		assert_int_equal(add.opcode, EUSTALL_OP_ADD);
		assert_true(add.ignores_mask && add.saturates && add.is_compacted);
		assert_true(add.lanes == 16 && add.first_lane == 16);
		assert_true(add.predicate.is_inverted && add.predicate.for_any);
		assert_int_equal(add.predicate.place, AT(EUSTALL_FLAGS, 6));
		assert_int_equal(add.condition, EUSTALL_IF_GREATER | EUSTALL_IF_EQUAL);
		assert_int_equal(add.flag_place, AT(EUSTALL_FLAGS, 6));
		assert_true(add.target.place == AT(2, 4) && add.target.row_stride == 2);
		assert_true(add.sources[0].place == AT(3, 8) && !add.sources[0].row_stride);
		assert_true(add.sources[0].is_negated && add.sources[0].is_absolute);
		assert_int_equal(add.sources[1].immediate, 0x3fc00000);
		assert_int_equal(add.sources[2].kind, EUSTALL_OPERAND_NONE);
		assert_true(add.pipes == EUSTALL_PIPE_FLOAT && add.awaited_pipes == add.pipes);
		assert_true(add.distance == 2 && add.awaits_result == 1 << 3 && !add.takes);
	}
}

TEST(mesa_leaves_out_the_usual_and_counts_a0_and_flags_in_bytes)
{
	assert_footprint("mov (32) r20 r1:uw", "r20.0+128 <- r1.0+64");
	assert_footprint("(W) shr (1) a0.4 r23<0> 0x00000004", "a0.4+4 <- r23.0+4");
	assert_footprint("(W) shr (1|M0) a0.1<1>:ud r23.0<0;1,0>:ud 0x4:ud", "a0.4+4 <- r23.0+4");
	assert_footprint("(W) mov (1) f1.2:uw r1.30<0>:uw", "f0.6+2 <- r1.60+2");
	struct eustall_operand mask = parse("and (16) r2 -r3 r4").sources[0];
	assert_true(mask.is_inverted && !mask.is_negated);
}

TEST(immediates_keep_their_bits)
{
	static const struct {
		const char *text;
		uint64_t bits;
	} cases[] = {
		{ "-32:w", -32 },
		{ "0xFFFFFFC0:ud", 0xffffffc0 },
		{ "9.43676e-41:f", 0x1070f },
		{ "-8.0:f", 0xc1000000 },
		{ "-inf:f", 0xff800000 },
		{ "0.5:df", 0x3fe0000000000000 },
		{ "1.0:hf", 0x3c00 },
		{ "5.96046e-08:hf", 0x0001 },
		{ "-qnan(0x1FF):hf", 0xffff },
		{ "snan(0x1):f", 0x7f800001 },
		{ "0x76543210:v", 0x76543210 },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cases); i++) {
		char text[64];
		snprintf(text, sizeof(text), "mov (1|M0) r2.0<1>:d %s", cases[i].text);
		assert_int_equal(parse(text).sources[0].immediate, cases[i].bits);
	}
	/* In older Mesa the type follows at once, and may look like a digit. */
	assert_int_equal(parse("mov(16) g1<1>F 0x0F /* 0F */ { align1 1H }").sources[0].immediate,
			 0);
	assert_int_equal(parse("mov(16) g1<1>D 40D { align1 1H }").sources[0].immediate, 40);
}

TEST(a_truth_table_is_a_number_or_an_expression)
{
	enum {
		A = 0xaa,
		B = 0xcc,
		C = 0xf0
	};
	assert_int_equal(parse("bfn.0xE0 (1|M0) r1:ud r2:ud r3:ud r4:ud").truth_table, 0xe0);
	assert_int_equal(parse("bfn.((s0|s1)&~s2) (1|M0) r1:ud r2:ud r3:ud r4:ud").truth_table,
			 (A | B) & ~C);
	assert_int_equal(parse("bfn.(a ^ b & c | ~a & b) (16) r1 r2 r3 r4").truth_table,
			 (A ^ (B & C)) | (~A & B));
	assert_int_equal(
		parse("bfn[0x96](16) g1<1>UD g2<1,1,0>UD g3<1,1,0>UD g4<1,1,1>UD").truth_table,
		A ^ B ^ C);
	assert_int_equal(parse("xor (16) r1 r2 r3").truth_table, A ^ B);
}

TEST(functions_have_one_name_for_all_printers)
{
	assert_int_equal(parse("math.sqt (16|M0) r1.0<1>:f r2.0<1;1,0>:f").function,
			 EUSTALL_MATH_SQT);
	assert_int_equal(parse("math.rsq (16) r1:f r2:f null").function, EUSTALL_MATH_RSQT);
	struct eustall_instruction root = parse("math.sat sqrt(16) g1<1>F g2<8,8,1>F null<8,8,1>F");
	assert_true(root.function == EUSTALL_MATH_SQT && root.saturates);
	assert_class("sync bar(32) null<0,1,0>UB { align1 WE_all }", "barrier");
}

TEST(a_sync_waits_for_a_list_a_mask_or_everything)
{
	struct eustall_instruction list = parse("sync.allwr ($1,$31) {$2.src}");
	assert_true(list.awaits_result == 0x80000002 && list.awaits_sources == 4);
	assert_int_equal(list.names, 0x80000006);
	assert_int_equal(parse("sync.allrd 0x5:ud").awaits_sources, 5);
	struct eustall_instruction all = parse("sync allwr(1) null<0,1,0>UB { align1 WE_all 1N }");
	assert_true(all.awaits_result == UINT32_MAX && !all.names);
	assert_int_equal(parse("(W) sync.bar 0x3").names, 0);
}

TEST(branches_have_targets_or_a_register)
{
	static const char *const texts[] = {
		"(f0.0) break (32|M0) <+0x220> <+0x260>",
		"(f0.0) break (32) jip: <+0x220> uip: <+0x260>",
		"(+f0.0) break(32) JIP: <+0x220> UIP: <+0x260> { align1 }",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(texts); i++) {
		struct eustall_instruction branch = parse(texts[i]);
		assert_true(branch.opcode == EUSTALL_OP_BREAK && branch.target_count == 2);
		assert_true(branch.targets[0] == 0x220 && branch.targets[1] == 0x260);
		assert_true(branch.predicate.is_present && !branch.predicate.is_inverted);
	}
	assert_footprint("call (16|M0) r4.2 <+0x100>", "r4.8+8 <-");
	assert_footprint("ret (16|M0) r4.2", "<- r4.8+8");
	assert_footprint("calla (16|M0) r127.0 r9.0", "r127.0+8 <- r9.0+8");
	assert_int_equal(parse("calla (16|M0) r127.0 <+0x100>").target_count, 0);
}

TEST(a_write_is_partial_with_a_stride_or_a_predicate)
{
	assert_footprint("mov (16|M0) r2.1<2>:ud r9.0<16;8,2>:uw", "r2.4+124? <- r9.0+62");
	assert_footprint("(f0.1) mov (16|M0) r2.0<1>:ud 0:w", "r2.0+64? <- f0.2+2");
	assert_footprint("(f0.1) sel (16|M0) r2.0<1>:ud 0:w 1:w", "r2.0+64 <- f0.2+2");
	assert_footprint("cmp (16|M16) (lt)f1.0 null<1>:d r2.0<1;1,0>:d 0:w", "f0.6+2 <- r2.0+64");
	assert_footprint("cmp (1|M0) (lt)f1.0 null<1>:d r2.0<0;1,0>:d 0:w", "f0.4+1? <- r2.0+4");
	assert_footprint("sel (1|M0) (ge)f0.0 r2.0<1>:d r3.0<0;1,0>:d 0:w", "r2.0+4 <- r3.0+4");
}

TEST(registers_that_are_not_named_count_too)
{
	assert_footprint("macl (16|M0) r2.0<1>:d r3.0<1;1,0>:d 5:d",
			 "r2.0+64 <- r3.0+64 acc0.0+64");
	assert_footprint("addc (16|M0) r2.0<1>:ud r3.0<1;1,0>:ud 0x5:ud",
			 "r2.0+64 acc0.0+64 <- r3.0+64");
	assert_footprint("mullh (16|M0) r2.0<1>:d r9.0<1;1,0>:ud 0x5:ud",
			 "r2.0+64 r3.0+64 <- r9.0+64");
}

TEST(an_indirect_operand_names_its_addresses)
{
	assert_footprint("mov (16|M0) r[a0.1,-64]<1>:uw r7.0<1;1,0>:uw",
			 "*a0.2+2? <- r7.0+32 a0.2+2");
	static const char *const texts[] = {
		"mov (16|M0) r2.0<1>:ud r[a0.0, 8]<1,0>:ud",
		"mov (16) r2 r[a0.0 + 8]<VxH;1,0>",
		"mov(16) g2<1>UD g[a0 8]<VxH,1,0>UD { align1 1H }",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(texts); i++) {
		assert_footprint(texts[i], "r2.0+64 <- a0.0+32 *a0.0+32");
		assert_int_equal(parse(texts[i]).sources[0].indirect_offset, 8);
	}
}

TEST(the_operands_of_a_product_are_whole_matrices)
{
	/* 8 x 16 sums, 16 x 16 halves and 8 x 16 halves. */
	assert_footprint("dpas.8x8 (16|M0) r32:f r32:f r13:hf r5.0:hf",
			 "r32.0+512 <- r32.0+512 r13.0+512 r5.0+256");
	/* 1 x 16 sums, 32 x 16 nibbles and 1 x 32 bytes. */
	assert_footprint("dpas.8x1 (16|M0) r2:d null:d r14:u4 r43.32:b",
			 "r2.0+64 <- r14.0+256 r43.32+32");
}

TEST(a_message_has_its_payloads_its_result_and_its_descriptors)
{
	assert_footprint("atomic_iadd.ugm.d32.a32 (32|M0) r4:2 bss[a0.2][r34:2] r36:2",
			 "r4.0+128 <- r34.0+128 r36.0+128 a0.8+4");
	assert_footprint("(f0.0) send.ugm (32|M0) r56 r18 null:0 0x0 0x08401580",
			 "r56.0+256? <- f0.0+4 r18.0+256");
	assert_footprint("sendg.ugm (32|M0) r58 r24:4 null:0 s0.16 0x9180 // rd:512 B; load",
			 "r58.0+512 <- r24.0+256 s0.16+8");
	/* Only the descriptor tells that the data has 2 x 4 registers. */
	assert_footprint("send(32) nullUD g48UD g50UD 0x44003504 a0.1<0>UD ugm MsgDesc: ( store )",
			 "<- r48.0+128 r50.0+512 a0.4+4");
	assert_footprint("send.ugm (32|M0) null r[s0.0] 0x0 0x0C000584", "<- s0.0+6 *s0.0+6");
	assert_footprint("send.ugm (32) null r[s0.8] null:0 0x00000000 0x0C000584",
			 "<- s0.8+6 *s0.8+6");
	assert_footprint("sendg.slm (32|M0) null r[s0.0]:10 0x1184", "<- s0.0+10 *s0.0+10");
	assert_footprint("load_block2d.ugm.d16.a64 (1|M0) r37:31 [r125:1]",
			 "r37.0+2048 <- r125.0+64");
	assert_true(parse("sendg.ugm (1|M0) r4 r12:1 null:0 0x8803").message.has_open_result);
}

TEST(a_load_reads_alike_in_every_form)
{
	static const char *const texts[] = {
		"load.ugm.d32x4.a64 (32|M0) r20:8 [r6:4+0x10]",
		"load.ugm.d32x4.a64.flat[A+0x10] (32) r20:8 r6:4",
		"send.ugm (32|M0) r20 r6 null:0 0x10000 0x08803580",
		"send.ugm (32) r20 r6 null:0 0x00010000 0x08803580",
		"sendg.ugm (32|M0) r20 r6:4 null:0 0x1009180 // rd:512 B;",
		"send(32) g20UD g6UD nullUD 0x08803580 0x00010000 ugm MsgDesc: ( load ) { align1 }",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(texts); i++) {
		assert_message(texts[i], "global_load d32x4.a64 1*A+16");
		assert_footprint(texts[i], "r20.0+512 <- r6.0+256");
	}
	assert_message("sendg.ugm (16|M0) r81 r80:1 null:0 s0.24 0x100000006800",
		       "global_load d16x1.a32s 2*A+0");
}

TEST(a_2d_block_has_its_form_and_offsets)
{
	assert_message("load_block2d.ugm.d16v.a64 (1|M0) r27:8 [r37:1+(0x10,-0x8)]",
		       "global_load d16x1.a64 vnni (16,-8)");
	assert_message("send.ugm (1|M0) r48 r1 null:0 0x8000 0x02888403",
		       "global_load d32x1.a64 transposed (8,0)");
	assert_message("send.ugm (1|M0) r30 r12 null:0 0x0 0x03080283",
		       "global_load d16x1.a64 vnni (0,0)");
	assert_message("sendg.ugm (1|M0) r4 r12:1 null:0 0x8A03",
		       "global_load d16x1.a64 vnni (0,0)");
	assert_message("sendgx.ugm (1|M0) r8 r3:1 null:0 0x299403",
		       "global_load d32x1.a64 transposed (0,0)");
	assert_message("sendgx.ugm (1|M0) null r1:1 r26:4 0x2000048807",
		       "global_store d16x1.a64 plain (0,8)");
}

TEST(a_load_into_null_is_a_prefetch)
{
	assert_message("load_block2d.ugm.d16.a64.ca.ca (1|M0) null:0 [r69:1]",
		       "prefetch d16x1.a64 plain (0,0)");
	assert_message("sendgx.ugm (1|M0) null r3:1 null:0 0x8298803",
		       "prefetch d16x1.a64 plain (32,0)");
	assert_message("send.ugm (1|M0) null r3 null:0 0x0 0x0200E780", "prefetch d64x32t.a64");
	assert_message("load.ugm.d32.a64.ca.ca (16|M0) null:0 [r208:2]", "prefetch d32x1.a64");
	assert_message("atomic_iinc.ugm.d32.a64 (32|M0) null:0 [r15:4] null:0", "atomic d32x1.a64");
}

TEST(scratch_is_known_on_every_gpu)
{
	assert_message("send.dc0 (16|M0) r73 r0 null:0 0x0 0x024C3008",
		       "scratch d32x64t.a32 0*A+256");
	assert_message("store.ugm.d32x64t.a32 (1|M0) ss[a0.2][r3:1-0xFC00] r113:4",
		       "scratch d32x64t.a32 1*A-64512");
	assert_message("send.ugm (1|M0) r6 r5 null:0 0x80400000:a0.2 0x4220E500",
		       "scratch d32x32t.a32 1*A-65408");
	assert_message("sendg.ugm (1|M0) r244 r3:1 null:0 s0.56 0xCC0000D700",
		       "scratch d32x32t.a32 1*A+26112");
	assert_message("send(32) g124UD g122UD nullUD 0x44200500 a0.1<0>UD ugm MsgDesc:",
		       "scratch d32x1.a32");
	assert_message("load.ugm.d32.a32 (32|M0) r24:2 bss[a0.2][r22:2]", "global_load d32x1.a32");
}

TEST(arguments_are_told_from_other_blocks)
{
	assert_class("(W) send.ugm (1|M0) r1 r63 null:0 0xFF000000 0x6229E500", "arguments");
	assert_class("(W) send.ugm (1) r27 r40 null:0 0x00000000 0x62108500", "global_load");
	assert_class("send(1) g2UD g37UD nullUD 0x0240f500 0x00000000 ugm MsgDesc:", "arguments");
	assert_class("(W) sendg.ugm (1|M0) r1 r127:1 null:0 s0.16 0x281680", "arguments");
	assert_class("(W) sendg.ugm (1|M0) r3 r2:1 null:0 s0.24 0x289680", "arguments");
	assert_class("(W) sendgx.ugm (1|M0) r1 r127:1 null:0 s0.16 0x91700", "arguments");
	assert_class("(W) sendg.ugm (1|M0) r5 r6:1 null:0 s0.16 0x291400", "global_load");
}

TEST(other_units_are_not_global_memory)
{
	assert_class("send(32) g5UD g3UD nullUD 0x04200500 0x00000000 slm MsgDesc:", "local_load");
	assert_class("send.urb (16) null r1 r3:8 0x00000200 0x02024504", "output");
	assert_class("send.urb (16) r3 r1 null:0 0x00000000 0x02423500", "input");
	assert_class("send.pixi (16|M0) r3 r1 null:0 0x0 0x02200000", "input");
	assert_class("send.rta (16|M0) r5 r127 r126:1 0x0 0x02100100", "ray_tracing");
	assert_class("sendc.render (16) null r124 null:0 0x00000000 0x08031000 {EOT}", "output");
	assert_class("sendc.rc (32|M0) null r120 null:0 0x0 0x10031100 {EOT}", "output");
	assert_class("sendg.smpl (32|M0) r55 r50:4 null:0 s0.16 s0.24 0x798", "sampler");
	assert_class("sendg.slm (1|M0) null r0:1 null:0 0x1F", "fence");
	assert_class("sendg.gtwy (1|M0) null r0:1 null:0 0x84", "barrier");
	assert_class("send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}", "other");
	assert_class("send.dc1 (1|M0) null r2 r20:1 0x0 0x040487FF", "atomic");
}

TEST(images_have_coordinates_in_place_of_addresses)
{
	static const char *const texts[] = {
		"send.dc1 (16|M0) null r5 r82:5 0x0 0x02035002",
		"store_quad.tgm.d32.xyzw.a32 (32|M0) bss[a0.2][r84:4] r76:8",
		"sendg.tgm (32|M0) null r25:4 r10:8 s0.32 0x786",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(texts); i++) {
		assert_message(texts[i], "global_store");
		assert_int_equal(parse(texts[i]).message.memory, EUSTALL_MEMORY_TYPED);
	}
}

TEST(a_fragment_still_has_its_class)
{
	static const char *const cases[][2] = {
		{ "load.ugm", "global_load" },
		{ "load.ugm r22", "global_load" },
		{ "store.slm", "local_store" },
		{ "atomic_fadd", "atomic" },
		{ "send.smpl", "sampler" },
		{ "send.ugm (16|M0) r4", "other" },
		{ "dpas", "matrix" },
		{ "math", "math" },
		{ "sync.bar", "barrier" },
		{ "mad", "arithmetic" },
		{ "goto", "other" },
		{ "", "other" },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cases); i++) {
		assert_class(cases[i][0], cases[i][1]);
		assert_false(parse_part(cases[i][0]).is_complete);
	}
}

TEST(what_no_gpu_has_is_not_complete)
{
	static const char *const texts[] = {
		"mov (64|M0) r1:d r2:d",
		"mov (32|M16) r1:d r2:d",
		"mov (1|M0) r512:d r2:d",
		"mov (1|M0) r1.16:d r2:d",
		"mov (1|M0) r1:x r2:d",
		"mov (1|M0) r1:d r2:d {$32}",
		"mov (1|M0) r1:d 1.5:d",
		"(f8.0) mov (1|M0) r1:d 0:d",
		"math.cbrt (1|M0) r1:f r2:f",
		"bfn.(s0&) (1) r1 r2 r3 r4",
		"jmpi L64",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(texts); i++)
		if (parse_part(texts[i]).is_complete)
			fail_msg("%s", texts[i]);
}

TEST(only_xe3p_converts_in_the_integer_pipe)
{
	const char *conversion = "mov (16|M0) r8.0<1>:f r2.0<1;1,0>:d";
	assert_int_equal(parse(conversion).pipes, EUSTALL_PIPE_FLOAT);
	struct eustall_instruction instruction;
	eustall_instruction_parse(conversion, EUSTALL_CONVERTS_IN_INTEGER_PIPE, &instruction);
	assert_int_equal(instruction.pipes, EUSTALL_PIPE_INTEGER);
	eustall_instruction_parse("mov (16) r8:f r2:f", EUSTALL_CONVERTS_IN_INTEGER_PIPE,
				  &instruction);
	assert_int_equal(instruction.pipes, EUSTALL_PIPE_FLOAT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_opcode_is_found_by_its_name),
		cmocka_unit_test(the_three_syntaxes_give_one_instruction),
		cmocka_unit_test(mesa_leaves_out_the_usual_and_counts_a0_and_flags_in_bytes),
		cmocka_unit_test(immediates_keep_their_bits),
		cmocka_unit_test(a_truth_table_is_a_number_or_an_expression),
		cmocka_unit_test(functions_have_one_name_for_all_printers),
		cmocka_unit_test(a_sync_waits_for_a_list_a_mask_or_everything),
		cmocka_unit_test(branches_have_targets_or_a_register),
		cmocka_unit_test(a_write_is_partial_with_a_stride_or_a_predicate),
		cmocka_unit_test(registers_that_are_not_named_count_too),
		cmocka_unit_test(an_indirect_operand_names_its_addresses),
		cmocka_unit_test(the_operands_of_a_product_are_whole_matrices),
		cmocka_unit_test(a_message_has_its_payloads_its_result_and_its_descriptors),
		cmocka_unit_test(a_load_reads_alike_in_every_form),
		cmocka_unit_test(a_2d_block_has_its_form_and_offsets),
		cmocka_unit_test(a_load_into_null_is_a_prefetch),
		cmocka_unit_test(scratch_is_known_on_every_gpu),
		cmocka_unit_test(arguments_are_told_from_other_blocks),
		cmocka_unit_test(other_units_are_not_global_memory),
		cmocka_unit_test(images_have_coordinates_in_place_of_addresses),
		cmocka_unit_test(a_fragment_still_has_its_class),
		cmocka_unit_test(what_no_gpu_has_is_not_complete),
		cmocka_unit_test(only_xe3p_converts_in_the_integer_pipe),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
