/* Real numbers in decimal, without the cost of printf() and strtod(). */
#pragma once

#include "render/sink.h"

/**
 * Write what cJSON would: 15 significant digits, or 17 if those read back as another number.
 *
 * @return false, with nothing written, for a value that could need an exponent.
 */
bool eustall_put_decimal(struct eustall_sink *sink, double value);
