/* Commands from a named pipe, one to a line, each answered on an optional second pipe. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

#define EUSTALL_CONTROL_WORD_BYTES 64

struct eustall_control;

/** Never blocks. @param pipes "CTL" or "CTL,ACK": both must exist. */
struct eustall_error *eustall_control_open(const char *pipes, struct eustall_control **ret);

int eustall_control_fd(const struct eustall_control *control);

/** The next word that has arrived, cut to fit. Returns false if there is none yet. */
bool eustall_control_next(struct eustall_control *control, char word[EUSTALL_CONTROL_WORD_BYTES]);

/** An answer that nobody makes room for is dropped. */
void eustall_control_answer(struct eustall_control *control, const char *line);

void eustall_control_close(struct eustall_control *control);
EUSTALL_DEFINE_AUTO(struct eustall_control, eustall_control_close)
