#pragma once

#include "load/loader.h"

struct eustall_error *eustall_load_trace(const struct eustall_loader *loader,
					 struct eustall_opened_trace *opened);
