/* The instructions that ask another unit for something: loads, stores, atomics, fences and more. */
#pragma once

#include "isa/assembly.h"

#define EUSTALL_REGISTER_BYTES 64

/** What an instruction does, as far as that matters to one who waits for it. */
enum eustall_class {
	EUSTALL_CLASS_ARITHMETIC,
	EUSTALL_CLASS_GLOBAL_LOAD,
	EUSTALL_CLASS_GLOBAL_STORE,
	EUSTALL_CLASS_LOCAL_LOAD,
	EUSTALL_CLASS_LOCAL_STORE,
	EUSTALL_CLASS_ATOMIC,
	EUSTALL_CLASS_SCRATCH,
	EUSTALL_CLASS_FENCE,
	EUSTALL_CLASS_BARRIER,
	EUSTALL_CLASS_MATRIX,
	EUSTALL_CLASS_MATH,
	EUSTALL_CLASS_ARGUMENTS,
	EUSTALL_CLASS_SAMPLER,
	EUSTALL_CLASS_OTHER,
};

#define eustall_class_name eustall_text_class_name
const char *eustall_class_name(enum eustall_class class);

/** Takes the text of any printer, and also a bare mnemonic. */
enum eustall_class eustall_classify(const char *text);

/** Whether its lanes have addresses of which the program decides the pattern. */
static inline bool eustall_class_has_access(enum eustall_class class)
{
	return class >= EUSTALL_CLASS_GLOBAL_LOAD && class <= EUSTALL_CLASS_ATOMIC;
}

struct eustall_message {
	/** The registers that it writes. */
	uint32_t target, target_count;
	bool is_local;
	/** False if the rest is not known. */
	bool has_address;
	/** One address serves the whole thread. */
	bool is_block;
	/** The address register describes a rectangle. */
	bool is_rectangle;
	uint32_t address;
	uint32_t address_bytes;
	uint32_t scale;
	/** The byte of s0 at which a base address is, or -1. */
	int32_t base;
	/** A lane, or a block, has `components` values of `value_bytes`. */
	uint32_t value_bytes, components;
};

/** False for other instructions. */
bool eustall_message_parse(const struct eustall_asm_line *statement, struct eustall_message *ret);
