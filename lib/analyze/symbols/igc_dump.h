/* The assembly that Intel's compiler writes with IGC_ShaderDumpEnable=1. */
#pragma once

#include "symbols/assembly.h"
#include "symbols/listing.h"

/**
 * Consume the next kernel's dump from `text`, which may hold any number of them.
 *
 * @return False if there is none left.
 */
bool eustall_igc_dump_next(struct eustall_chars *text, struct eustall_chars *name_ret,
			   struct eustall_chars *dump_ret);

/**
 * Check a dump against a kernel's code and, if they agree, append the text of each of the
 * listing's instructions to `texts` with eustall_buffer_put_string().
 */
struct eustall_error *eustall_igc_dump_read(struct eustall_chars dump, const uint8_t *code,
					    const struct eustall_listing *listing,
					    struct eustall_buffer *texts);

/**
 * Whether an instruction's bytes can be what the statement says. False only if they cannot.
 *
 * @param has_short_registers Whether register numbers fit in a byte.
 */
bool eustall_encoding_agrees(const struct eustall_statement *statement, const uint8_t *bytes,
			     uint32_t size_bytes, bool has_short_registers);

/** Fill an empty listing from a dump alone: instructions, source lines, registers and SIMD width.
 */
struct eustall_error *eustall_igc_dump_list(struct eustall_chars dump,
					    struct eustall_listing *listing);
