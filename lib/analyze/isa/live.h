/* How many general registers hold a value that is still needed. */
#pragma once

#include "isa/uses.h"

/**
 * A register counts at an instruction if that uses it, or if some byte of it has been written and
 * may yet be read. Where a predicate, an index or a function's caller is open, each case counts.
 *
 * @param counts One for each instruction.
 */
struct eustall_error *eustall_count_live_registers(const struct eustall_parsed_code *code,
						   const struct eustall_blocks *blocks,
						   const struct eustall_uses *uses,
						   uint16_t *counts);
