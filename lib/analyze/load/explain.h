/*
 * Works out what the instructions of a sealed store do: their classes, loops and patterns of
 * access, and how waits are shared. It needs only their text, so it serves every kind of input.
 */
#pragma once

#include "store/store.h"

struct eustall_error *eustall_explain(struct eustall_store *store);
