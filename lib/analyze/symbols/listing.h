/* What is known about a kernel's code, whichever kind of file it came from. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/digest.h"
#include "gpu/family.h"
#include "gpu/payload_map.h"
#include "gpu/quantities.h"
#include "isa/code.h"

/** Enough to tell which addresses belong to a kernel; cheap to get. */
struct eustall_code_section {
	/** Equal for the same code wherever it is loaded, and for its file before loading. */
	struct eustall_digest identity;
	/** NULL in a dump. Owned by the module. */
	const char *symbol;
	/** As in the file, with all 64 bits. */
	uint64_t address;
	uint64_t size_bytes;
	/** With relocations undone. NULL if only its text is known. */
	const uint8_t *code;
	bool is_shader;
};

struct eustall_function {
	/** Demangled. */
	char *name;
	/** For display. */
	char *short_name;
};

struct eustall_frame {
	/** Indexes into the listing's functions and files, or EUSTALL_NO_INDEX. */
	uint32_t function;
	uint32_t file;
	/** 0 if unknown. In an outer frame, the line of the inlined call. */
	uint32_t line;
	uint32_t column;
	/** The line comes before its function begins, so it is that of a call which was lost. */
	bool is_stray;
};

struct eustall_listed_instruction {
	uint32_t offset;
	uint32_t size_bytes;
	/** NULL without a disassembler. */
	char *text;
	/** A run of the listing's frames, innermost first. Instructions may share one. */
	uint32_t first_frame;
	uint32_t frame_count;
};

/** What is missing from a listing, and why. judge/notices.c has the words for each kind. */
struct eustall_hint {
	const char *kind;
	char *detail;
};

struct eustall_listing {
	/** As in the file, so perhaps mangled. */
	char *symbol;
	struct eustall_function kernel;
	/** NULL if unknown. */
	const struct eustall_family *family;
	union eustall_quantity_values quantities;
	/** Its parameters are in order of offset, and do not overlap. */
	struct eustall_payload_layout payload;
	/** One for each of them. */
	struct eustall_parameter_source *parameter_sources;
	/** In order of offset. Their boundaries are known even without a disassembler. */
	EUSTALL_ARRAY(struct eustall_listed_instruction) instructions;
	EUSTALL_ARRAY(struct eustall_frame) frames;
	EUSTALL_ARRAY(struct eustall_function) functions;
	EUSTALL_ARRAY(char *) files;
	EUSTALL_ARRAY(struct eustall_hint) hints;
};

/** An empty listing, with every number unknown. */
struct eustall_error *eustall_listing_create(struct eustall_listing **ret);
/** Frees every string and array in it. */
void eustall_listing_destroy(struct eustall_listing *listing);
EUSTALL_DEFINE_AUTO(struct eustall_listing, eustall_listing_destroy)

/** Demangle and shorten a symbol, or shorten a name that is already demangled. */
struct eustall_error *eustall_function_init(struct eustall_function *function, const char *symbol);
/** For a shader, whose name is plain text. Only a long one is changed, by losing its middle. */
struct eustall_error *eustall_function_init_plain(struct eustall_function *function,
						  const char *text);
void eustall_function_deinit(struct eustall_function *function);

/** @param kind Must last. */
struct eustall_error *eustall_listing_hint(struct eustall_listing *listing, const char *kind,
					   const char *detail);

/** Set the symbol and the kernel's names, and make the kernel function 0. */
struct eustall_error *eustall_listing_name(struct eustall_listing *listing, const char *symbol);

/** Append a function. `symbol` is plain text if the listing has a stage. */
struct eustall_error *eustall_listing_add_function(struct eustall_listing *listing,
						   const char *symbol, uint32_t *ret);

/** The index of the first instruction at or after `offset`; the count if there is none. */
size_t eustall_listing_seek(const struct eustall_listing *listing, uint64_t offset);

/**
 * Step to the instruction at or after `*offset`, passing over padding.
 *
 * @return Its size, or 0 at the end.
 */
uint32_t eustall_next_instruction(const uint8_t *code, uint32_t size_bytes, uint32_t *offset);
/** Give an empty listing the instructions of this code, without their text. */
struct eustall_error *eustall_listing_split(struct eustall_listing *listing, const uint8_t *code,
					    uint32_t size_bytes);
