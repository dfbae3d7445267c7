/* Which line of an edited file each of its earlier lines became. */
#pragma once

#include "judge/source.h"

/** Zero-initialise. Lines count from 1, and the entry for a line that was removed is 0. */
struct eustall_line_map {
	EUSTALL_ARRAY(uint32_t) later_lines;
	/** The file was edited, and there are no `later_lines` because a text is not at hand. */
	bool is_lost;
};

struct eustall_error *eustall_line_map_build(const struct eustall_source *earlier,
					     const struct eustall_source *later,
					     struct eustall_line_map *map);

/** An empty map leaves every line where it is. */
static inline uint32_t eustall_line_map_follow(const struct eustall_line_map *map, uint32_t line)
{
	if (!map->later_lines.count)
		return line;
	return line < map->later_lines.count ? map->later_lines.items[line] : 0;
}
