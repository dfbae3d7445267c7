/* Which of a file's kernels with one name are the same code. */
#pragma once

#include "import/import.h"

/** Set each kernel's `build`, once all rows are there. */
struct eustall_error *eustall_find_builds(struct eustall_imported *profile);
