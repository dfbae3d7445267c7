/* Between the names and files that the program sees and the real ones. */
#pragma once

#include "sim.h"

#include <sys/stat.h>

/* Whether calls from here are to be simulated. */
bool sim_is_watching(void);
/* Returns @path, or its place in the simulated tree, written to @buffer. */
const char *sim_redirect(const char *path, char buffer[PATH_MAX]);
/* Rewrites a real path, in place, as the program should see it. */
void sim_disguise_path(char *path);
/* The GPU whose device node @status describes, or NULL. */
struct sim_gpu *sim_node_gpu(const struct stat *status);
