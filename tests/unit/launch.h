/* Small kernels of 16 lanes with a payload, as IGC lays one out, and their launches. */
#pragma once

#include "code.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): these macros join literals. */

/*
 * The payload has the pointers a and b, the numbers n and m, and then the group's size. They come
 * to r2. After this, r10 has the local id and r11 the global one, and the next instruction is 0x7.
 */
#define START                                                                                     \
	"(W) mov (8|M0) r2.0<1>:ud r1.0<1;1,0>:ud", "(W) mov (1|M0) r127.0<1>:ud r0.4<0;1,0>:uw", \
		"(W) load.ugm.d32x32t.a32.ca.ca (1|M0) r4:2 bti[255][r127:1]",                    \
		"mov (16|M0) r10.0<1>:d r4.0<1;1,0>:uw",                                          \
		"(W) mul (1|M0) r3.0<1>:d r0.1<0;1,0>:d r2.6<0;1,0>:d",                           \
		"add (16|M0) r11.0<1>:d r10.0<1;1,0>:d r3.0<0;1,0>:d", "nop"
#define LOCAL_ID "r10.0<1;1,0>:d"
#define ROW_ID "r5.0<1;1,0>:uw"
#define GLOBAL_ID "r11.0<1;1,0>:d"
#define N "r2.4<0;1,0>:d"
#define M "r2.5<0;1,0>:d"
/* A register with a number for each lane, as a target and as a source. */
#define TO(number) " (16|M0) r" #number ".0<1>:d "
#define OF(number) "r" #number ".0<1;1,0>:d"
#define IF(condition) "cmp (16|M0) (" #condition ")f0.0 null<1>:d "
#define GOTO(to) "(f0.0) goto (16|M0) <+0x" #to "> <+0x" #to ">"
#define ELSE_GOTO(to) "(~f0.0) goto (16|M0) <+0x" #to "> <+0x" #to ">"
/* Each is three instructions. r30 gets a[index], and b[index] gets r30. */
#define ADDRESS(pointer, index)                 \
	"shl (16|M0) r20.0<1>:q " index " 2:w", \
		"add (16|M0) r20.0<1>:q r20.0<1;1,0>:q r2." #pointer "<0;1,0>:q"
#define READ(index) ADDRESS(0, index), "load.ugm.d32.a64 (16|M0) r30:1 [r20:2]"
#define WRITE(index) ADDRESS(1, index), "store.ugm.d32.a64 (16|M0) [r20:2] r30:1"

/* NOLINTEND(bugprone-suspicious-missing-comma) */

static struct eustall_parameter parameters[] = {
	{ 0, 8, EUSTALL_PARAMETER_POINTER },	 { 8, 8, EUSTALL_PARAMETER_POINTER },
	{ 16, 4, EUSTALL_PARAMETER_VALUE },	 { 20, 4, EUSTALL_PARAMETER_VALUE },
	{ 24, 4, EUSTALL_PARAMETER_GROUP_SIZE },
};
static const struct eustall_payload_layout layout = { parameters, 5, 32 };

/** What is 0 is 64 work-items in one row, one group, or one launch. */
struct launch {
	double launches;
	uint32_t n, m;
	uint32_t width, height, groups, last_width, picks;
	uint8_t misalignment;
	bool lacks_arguments;
};

#define LAUNCHES(...)                     \
	(struct launch[]){ __VA_ARGS__ }, \
		sizeof((struct launch[]){ __VA_ARGS__ }) / sizeof(struct launch)

struct replayed {
	struct source source;
	struct eustall_program *program;
	/** In the order of the code. */
	struct eustall_access accesses[8];
	const struct eustall_loop_run *loops;
	struct eustall_work work;
};

static inline void replayed_deinit(struct replayed *replayed)
{
	eustall_program_destroy(replayed->program);
	source_deinit(&replayed->source);
}

static inline struct replayed replay(const char *const *texts, const struct launch *launches,
				     size_t count)
{
	struct payload {
		uint8_t bytes[24];
		enum eustall_byte_state states[24];
	} payloads[256] = { 0 };
	struct eustall_launch_sample samples[256];
	for (size_t i = 0; i < count; i++) {
		const struct launch *launch = &launches[i];
		payloads[i].bytes[0] = launch->misalignment;
		memcpy(&payloads[i].bytes[16], &launch->n, 4);
		memcpy(&payloads[i].bytes[20], &launch->m, 4);
		memset(payloads[i].states, EUSTALL_BYTE_POINTER, 16);
		memset(&payloads[i].states[16], EUSTALL_BYTE_KNOWN, 8);
		samples[i] = (struct eustall_launch_sample){
			{ { launch->width ?: 64, launch->height ?: 1, 1 },
			  { launch->groups ?: 1, 1, 1 },
			  0,
			  { launch->last_width } },
			launch->launches > 0 ? launch->launches : 1,
			!launch->lacks_arguments,
			launch->lacks_arguments ? 0 : 24,
			payloads[i].bytes,
			payloads[i].states,
			launch->picks,
		};
	}
	struct replayed replayed = { 0 };
	add_lines(&replayed.source, texts);
	replayed.program = program_of(&replayed.source, true);
	const struct eustall_replay *found;
	assert_ok(eustall_program_replay(
		replayed.program,
		&(struct eustall_kernel_launches){ layout, 16, { 0 }, samples, (uint32_t)count },
		EUSTALL_THOROUGH_STEPS, &found));
	const struct eustall_instruction *code = eustall_program_instructions(replayed.program);
	for (uint32_t i = 0, accesses = 0; i < replayed.source.lines.count; i++) {
		assert_true(code[i].is_complete);
		if (eustall_is_access(&code[i]))
			replayed.accesses[accesses++] = found->accesses[i];
	}
	replayed.loops = found->loops;
	replayed.work = found->work;
	return replayed;
}

#define REPLAY(name, ...) \
	struct replayed name EUSTALL_CLEANUP(replayed_deinit) = replay(__VA_ARGS__)
