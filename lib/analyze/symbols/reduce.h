/*
 * Makes of a module an ELF file with only what this folder reads, for a trace that people pass on.
 *
 * The file is written anew from what was understood, so nothing unknown can travel in it. Its
 * kernels have the same identities and listings. Whatever comes to read more of a module must have
 * that kept here, and listed in eustall-trace(5).
 */
#pragma once

#include "elf/reduced.h"
#include "gpu/payload_map.h"

eustall_module_reducer eustall_reduce_module;

/** eustall_program_needed_payload(), for code and the text of each instruction as a string. */
struct eustall_error *eustall_judge_payload(const uint8_t *code, size_t size,
					    struct eustall_cursor texts,
					    const struct eustall_payload_map *map, bool *is_needed);
