#include "judge/launch_phrases.h"

#include <inttypes.h>

struct eustall_phrase eustall_phrase_launch_count(int64_t count, bool may_be_short)
{
	return eustall_phrase("%s%s", may_be_short && count != EUSTALL_NULL ? "at least " : "",
			      eustall_phrase_count(count).text);
}

struct eustall_phrase eustall_phrase_launch_times(int64_t count, bool may_be_short)
{
	return eustall_phrase("%s%s", may_be_short ? "at least " : "",
			      eustall_phrase_times(count).text);
}

static struct eustall_phrase extent(int64_t x, int64_t y, int64_t z)
{
	struct eustall_phrase text = eustall_phrase("%" PRId64, x);
	if (y > 1 || z > 1)
		eustall_phrase_append(&text, "x%" PRId64, y);
	if (z > 1)
		eustall_phrase_append(&text, "x%" PRId64, z);
	return text;
}

struct eustall_phrase eustall_phrase_geometry(const struct eustall_geometry_row *geometry)
{
	bool is_one = geometry->count_x == 1 && geometry->count_y == 1 && geometry->count_z == 1;
	struct eustall_phrase text =
		geometry->count_x == EUSTALL_NULL
			? eustall_phrase("groups")
			: eustall_phrase(
				  "%s group%s",
				  extent(geometry->count_x, geometry->count_y, geometry->count_z)
					  .text,
				  is_one ? "" : "s");
	eustall_phrase_append(
		&text, " of %s",
		geometry->size_x == EUSTALL_NULL
			? "unknown size"
			: extent(geometry->size_x, geometry->size_y, geometry->size_z).text);
	return text;
}

struct eustall_phrase eustall_phrase_call_site(const char *function, const char *file, int64_t line)
{
	struct eustall_phrase text = eustall_phrase_name(function);
	if (function && file)
		eustall_phrase_append(&text, " (%s)", eustall_phrase_line(file, line).text);
	return text;
}

struct eustall_phrase eustall_phrase_gpu_time(double time_ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;
	for (; unit + 1 < EUSTALL_ARRAY_SIZE(units) && time_ns >= 999.5; unit++)
		time_ns /= 1000;
	return eustall_phrase("%.*f %s", time_ns < 9.995 ? 2 : time_ns < 99.95, time_ns,
			      units[unit]);
}
