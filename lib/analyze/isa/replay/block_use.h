/* A block is either data for each lane or some values that all lanes share. */
#pragma once

#include "isa/code.h"
#include "isa/replay.h"

/** Its first reader shows which: the pattern is contiguous, uniform or unknown. */
enum eustall_pattern eustall_read_pattern(const struct eustall_parsed_code *code, uint32_t index);
/** The same, but its size decides if no reader does. */
enum eustall_pattern eustall_block_pattern(const struct eustall_parsed_code *code, uint32_t index);
