/* Tells the spills and reloads of registers from other uses of scratch, by their addresses. */
#pragma once

#include "isa/replay/slice.h"

/** Fill in what the slice has on spills, which is zeroed. The registers must have been counted. */
struct eustall_error *eustall_find_spills(struct eustall_slice *slice);
