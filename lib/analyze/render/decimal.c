#include "render/decimal.h"

#include <float.h>
#include <math.h>

/* Within these, "%.15g" has no exponent, and the digits after the point fit 64 bits. */
#define SMALLEST 1e-3
#define LIMIT 1e14

// clang-format off
static const uint64_t tens[] = {
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
	1e17, 1e18, 1e19,
};
// clang-format on

/* size * 10^places, computed exactly and then rounded to even, as printf() does. */
static uint64_t scale(double size, int places)
{
	int exponent;
	uint64_t mantissa = (uint64_t)(frexp(size, &exponent) * 0x1p53);
	int shift = 53 - exponent;
	unsigned __int128 product = (unsigned __int128)mantissa * tens[places];
	unsigned __int128 below_half = ((unsigned __int128)1 << (shift - 1)) - 1;
	return (uint64_t)((product + below_half + (product >> shift & 1)) >> shift);
}

/* How many of 15 significant digits stand after the point. */
static int places_of(double size)
{
	if (size < 1)
		return size < 1e-2 ? 17 : size < 1e-1 ? 16 : 15;
	int places = 14;
	while (places > 1 && size >= (double)tens[15 - places])
		places--;
	return places;
}

static void put_fraction(struct eustall_sink *sink, double size)
{
	int places = places_of(size);
	uint64_t digits = scale(size, places);
	/* Both are exact as doubles, so this is what strtod() would read. */
	double read = (double)digits / (double)tens[places];
	if (fabs(read - size) > EUSTALL_MAX(read, size) * DBL_EPSILON)
		digits = scale(size, places += 2);
	eustall_sink_digits(sink, digits / tens[places], 1);
	digits %= tens[places];
	if (!digits)
		return;
	for (; digits % 10 == 0; digits /= 10)
		places--;
	eustall_sink_byte(sink, '.');
	eustall_sink_digits(sink, digits, places);
}

bool eustall_put_decimal(struct eustall_sink *sink, double value)
{
	double size = fabs(value);
	if (!(size >= SMALLEST && size < LIMIT) && (value != 0 || signbit(value)))
		return false;
	if (value < 0)
		eustall_sink_byte(sink, '-');
	if (size == (double)(int64_t)size)
		eustall_sink_digits(sink, (uint64_t)size, 1);
	else
		put_fraction(sink, size);
	return true;
}
