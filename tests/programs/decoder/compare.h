/* Holds one of our instructions against what libiga64 finds in its bytes. */
#pragma once

#include <cjson/cJSON.h>

#include "isa/instruction.h"
#include "view.h"

struct subject {
	uint32_t offset;
	const char *text;
	struct eustall_instruction instruction;
	/** Gets an object for each value that is not the expected one. */
	cJSON *disagreements;
};

void expect(const struct subject *subject, const char *what, int64_t ours, int64_t expected);

/** We know each opcode of the view's GPU, whether or not the kernel uses it. */
void compare_opcode_table(const struct view *view, cJSON *disagreements);

/* These take a view whose offset is the subject's. */
void compare_instruction(const struct subject *subject, const struct view *view);
void compare_message(const struct subject *subject, const struct view *view);
void compare_footprint(const struct subject *subject, const struct view *view);
