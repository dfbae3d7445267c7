/* Small programs for the passes. Instruction n lies at offset n, so targets read as indexes. */
#pragma once

#include "unit.h"

#include <stdio.h>

#include "isa/program.h"

#define JUMP(to) "(W) jmpi <+0x" #to ">"
#define JUMP_IF(to) "(W&f0.0) jmpi <+0x" #to ">"
#define CALL(to) "call (16|M0) r4.0 <+0x" #to ">"
#define RETURN "ret (16|M0) r4.0"
#define CALL_UNKNOWN "calla (16|M0) r127.0 r127.0"
#define END "(W) send.gtwy (1|M0) null r112 null:0 0x0 0x02000010 {EOT}"

/* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): macros and long lines join literals. */
#define TEXTS(...) ((const char *[]){ __VA_ARGS__, NULL })

/** Zero-initialise. */
struct source {
	EUSTALL_ARRAY(struct eustall_code_line) lines;
	struct eustall_parsed_code code;
	struct eustall_blocks blocks;
	struct eustall_indirections indirections;
	struct eustall_uses uses;
};

static inline void source_deinit(struct source *source)
{
	for (size_t i = 0; i < source->lines.count; i++)
		free((char *)source->lines.items[i].text);
	free(source->lines.items);
	eustall_parsed_code_deinit(&source->code);
	eustall_blocks_deinit(&source->blocks);
	eustall_indirections_deinit(&source->indirections);
	eustall_uses_deinit(&source->uses);
}

#define SOURCE(name) struct source name EUSTALL_CLEANUP(source_deinit) = { 0 }

EUSTALL_PRINTF(2, 3) static inline void add_line(struct source *source, const char *format, ...)
{
	char text[200];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	assert_ok(EUSTALL_RESERVE(&source->lines, 1));
	uint32_t index = (uint32_t)source->lines.count++;
	source->lines.items[index] = (struct eustall_code_line){ index, strdup(text) };
}

static inline void add_lines(struct source *source, const char *const *texts)
{
	for (; *texts; texts++)
		add_line(source, "%s", *texts);
}

/** Run the passes that the others build on. */
static inline void prepare(struct source *source)
{
	assert_ok(eustall_parse_code(source->lines.items, source->lines.count, &source->code));
	assert_ok(eustall_find_blocks(&source->code, &source->blocks));
	assert_ok(eustall_find_indirections(&source->code, &source->blocks, &source->indirections));
	assert_ok(eustall_find_uses(&source->code, &source->indirections, &source->uses));
}

static inline struct eustall_program *program_of(const struct source *source, bool is_whole)
{
	struct eustall_program *program = NULL;
	assert_ok(eustall_program_create(source->lines.items, source->lines.count, is_whole,
					 &program));
	return program;
}

/** Results as words with spaces between them. Zero-initialise. */
struct words {
	char text[1024];
};

EUSTALL_PRINTF(2, 3) static inline void add_word(struct words *words, const char *format, ...)
{
	size_t size = strlen(words->text);
	assert_true(size + 2 < sizeof(words->text));
	if (size)
		words->text[size++] = ' ';
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(words->text + size, sizeof(words->text) - size, format, arguments);
	va_end(arguments);
}

#define RANDOM_PROGRAMS 3000
#define RANDOM_COUNT 20

/** A random program's flow, kept apart from its text so that a test can work out the truth. */
struct flow {
	unsigned seed;
	/** For each instruction, a bit for each that can follow it. */
	uint32_t next[RANDOM_COUNT];
};

static inline uint32_t below(struct flow *flow, uint32_t limit)
{
	return ((uint32_t)rand_r(&flow->seed) >> 8) % limit;
}

/** One time in three, add a jump to anywhere. If not, the caller adds another instruction. */
static inline bool may_jump(struct source *source, struct flow *flow)
{
	uint32_t index = (uint32_t)source->lines.count;
	flow->next[index] = index + 1 < RANDOM_COUNT ? 2U << index : 0;
	if (below(flow, 3))
		return false;
	uint32_t target = below(flow, RANDOM_COUNT);
	bool is_conditional = below(flow, 4);
	add_line(source, "(W%s) jmpi <+0x%x>", is_conditional ? "&f0.0" : "", target);
	flow->next[index] = (is_conditional ? flow->next[index] : 0) | 1U << target;
	return true;
}

/** The instructions that can run after those of `from`, with only those of `through` between. */
static inline uint32_t reached(const struct flow *flow, uint32_t from, uint32_t through)
{
	uint32_t found = 0;
	for (int round = 0; round < RANDOM_COUNT; round++)
		for (uint32_t i = 0; i < RANDOM_COUNT; i++)
			if ((from | (found & through)) >> i & 1)
				found |= flow->next[i];
	return found;
}
