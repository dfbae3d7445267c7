/*
 * Makes of a module an ELF file with only what this folder reads, for a trace that people pass on.
 *
 * The file is written anew from what was understood, so nothing unknown can travel in it. Its
 * kernels have the same identities and listings. Whatever comes to read more of a module must have
 * that kept here, and listed in eustall-trace(5).
 */
#pragma once

#include "elf/reduced.h"

eustall_module_reducer eustall_reduce_module;
