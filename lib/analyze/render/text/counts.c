#include "render/text/counts.h"

#include <string.h>

/* More would push the code off the screen. */
#define REASON_COLUMNS 3
#define HOT_SHARE 0.05

struct eustall_count_columns eustall_count_columns_start(struct eustall_screen *screen,
							 const struct eustall_sums *total)
{
	struct eustall_count_columns columns = { screen, total };
	eustall_screen_put_right(screen, EUSTALL_STYLE_FAINT, "Share", EUSTALL_SHARE_END);
	unsigned left = EUSTALL_ALL_REASONS;
	for (int column = 0; column < REASON_COLUMNS; column++) {
		enum eustall_reason reason = eustall_largest_reason(&total->counts, left);
		uint64_t count = total->counts.of[reason];
		left &= ~(1U << reason);
		if (!count)
			break;
		const char *name = eustall_reasons[reason].name;
		size_t digits = strlen(eustall_format_count(count).text);
		columns.reason_ends[reason] =
			screen->column + 2 + (int)EUSTALL_MAX(digits, strlen(name));
		eustall_screen_put_right(screen, EUSTALL_STYLE_FAINT, name,
					 columns.reason_ends[reason]);
	}
	return columns;
}

enum eustall_style eustall_count_columns_style(const struct eustall_count_columns *columns,
					       int64_t samples)
{
	return (double)samples >= HOT_SHARE * (double)columns->total->samples ? EUSTALL_STYLE_HOT
									      : EUSTALL_STYLE_PLAIN;
}

struct eustall_phrase eustall_count_columns_put(const struct eustall_count_columns *columns,
						const struct eustall_sums *sums)
{
	enum eustall_style style = eustall_count_columns_style(columns, sums->samples);
	if (sums->samples)
		eustall_screen_put_right(
			columns->screen, style,
			eustall_phrase_share(sums->samples, columns->total->samples).text,
			EUSTALL_SHARE_END);
	struct eustall_phrase further = { "" };
	unsigned left = EUSTALL_ALL_REASONS;
	while (left) {
		/* In the order of the columns. */
		enum eustall_reason reason = eustall_largest_reason(&columns->total->counts, left);
		left &= ~(1U << reason);
		if (!sums->counts.of[reason])
			continue;
		struct eustall_number count = eustall_format_count(sums->counts.of[reason]);
		if (columns->reason_ends[reason])
			eustall_screen_put_right(columns->screen, style, count.text,
						 columns->reason_ends[reason]);
		else
			eustall_phrase_append(&further, "%s%s %s", *further.text ? ", " : "// ",
					      eustall_reasons[reason].name, count.text);
	}
	return further;
}
