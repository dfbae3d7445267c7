/*
 * A file of GPU code: a module's ELF, or a Mesa shader dump.
 *
 * Different modules may be used from different threads. Only out-of-memory errors say
 * nothing about the file.
 */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"
#include "symbols/asm_directory.h"

struct eustall_module;

/** The driver's ELF or a compiler's zebin. The bytes are copied; `name` is for errors. */
struct eustall_error *eustall_module_open_elf(const void *bytes, size_t size, const char *name,
					      struct eustall_module **ret);

/** The same without the sections' identities, which take half of the time. */
struct eustall_error *eustall_module_reopen_elf(const void *bytes, size_t size, const char *name,
						struct eustall_module **ret);

/** One section for each shader. Of shaders that overlap, all are kept. */
struct eustall_error *eustall_module_open_mesa(const char *text, size_t size, const char *name,
					       struct eustall_module **ret);

/** For an ELF: the sections whose name starts with ".text.", in section order. */
const struct eustall_code_section *eustall_module_sections(const struct eustall_module *module,
							   size_t *count_ret);

/** False for a compiler's zebin, whose sections all claim address 0. */
bool eustall_module_has_addresses(const struct eustall_module *module);

/** Move the module so that its first kernel is at `address`, the rest as the driver puts them. */
void eustall_module_place(struct eustall_module *module, uint64_t address);

void eustall_module_close(struct eustall_module *module);
EUSTALL_DEFINE_AUTO(struct eustall_module, eustall_module_close)

/** Where instruction text comes from: libiga64, opened at first use, and IGC's dumps. */
struct eustall_disassembler;

/** @param asm_directory May be NULL. */
struct eustall_error *eustall_disassembler_create(const char *asm_directory,
						  struct eustall_disassembler **ret);
void eustall_disassembler_destroy(struct eustall_disassembler *disassembler);
EUSTALL_DEFINE_AUTO(struct eustall_disassembler, eustall_disassembler_destroy)
/** NULL if none were given. Asking for them counts as needing them. */
const struct eustall_asm_directory *
eustall_disassembler_dumps(struct eustall_disassembler *disassembler);
bool eustall_disassembler_has_unused_dumps(const struct eustall_disassembler *disassembler);

/** Instructions that travelled in a trace, for when the library cannot decode the code. */
struct eustall_recorded_text {
	/** Gives the text of each instruction as a string, or nothing. Valid until the next call.
	 */
	struct eustall_error *(*find)(void *context, const struct eustall_digest *code,
				      struct eustall_cursor *ret);
	void *context;
};

/**
 * Names, lines and instructions. What is missing or broken becomes a hint, not an error.
 *
 * @param disassembler NULL to do without the text.
 * @param recorded May be NULL.
 */
struct eustall_error *eustall_module_describe(struct eustall_module *module, size_t section,
					      struct eustall_disassembler *disassembler,
					      const struct eustall_recorded_text *recorded,
					      struct eustall_listing **ret);

/** See symbols/starts.h. The caller frees the result, also after a failure. */
struct eustall_error *eustall_module_starts(struct eustall_module *module, size_t section,
					    uint8_t **ret);

/** Only the names, the properties and where instructions start, which take little time. */
struct eustall_error *eustall_module_outline(struct eustall_module *module, size_t section,
					     struct eustall_listing **ret);
struct eustall_error *eustall_module_add_lines(struct eustall_module *module, size_t section,
					       struct eustall_listing *outline);
/** Only a replay needs it, so no other listing has it. Any listing will do, even an empty one. */
struct eustall_error *eustall_module_add_payload(struct eustall_module *module, size_t section,
						 struct eustall_listing *outline);
