/* Tells the user's own source from that of compilers and libraries. */
#pragma once

#include <stdbool.h>

bool eustall_path_is_library(const char *path);
