#pragma once

#include "import/import.h"
#include "load/loader.h"

struct eustall_error *eustall_load_imported(const struct eustall_loader *loader, const char *path,
					    int fd, const struct eustall_imported *imported);
