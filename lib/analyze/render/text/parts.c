/* Pieces that several parts of the text reports have in common. */
#include "render/text/sections.h"

void eustall_text_remark(struct eustall_screen *screen, enum eustall_style style, const char *text)
{
	eustall_screen_move(screen, 2);
	eustall_screen_wrap(screen, style, text);
}

void eustall_text_caption(struct eustall_screen *screen, const char *caption)
{
	/* The heading needs no empty line below it. */
	if (screen->lines > screen->heading_line + 1)
		eustall_screen_end_line(screen);
	eustall_text_remark(screen, EUSTALL_STYLE_PLAIN, caption);
}

void eustall_text_more(struct eustall_screen *screen, int64_t count, const char *noun)
{
	eustall_screen_move(screen, EUSTALL_MAX(screen->next_column, 2));
	eustall_screen_wrap(screen, EUSTALL_STYLE_FAINT,
			    eustall_phrase("... and %s more %s%s; --top lists more",
					   eustall_format_count((uint64_t)count).text, noun,
					   count == 1 ? "" : "s")
				    .text);
}

void eustall_text_statement(struct eustall_screen *screen,
			    const struct eustall_statement *statement)
{
	static const struct {
		const char *mark;
		enum eustall_style style;
	} looks[] = {
		[EUSTALL_SEVERITY_GOOD] = { "+", EUSTALL_STYLE_GOOD },
		[EUSTALL_SEVERITY_NOTE] = { "-", EUSTALL_STYLE_PLAIN },
		[EUSTALL_SEVERITY_WARNING] = { "!", EUSTALL_STYLE_WARNING },
	};
	eustall_screen_move(screen, 2);
	eustall_screen_put(screen, looks[statement->severity].style,
			   looks[statement->severity].mark);
	eustall_screen_move(screen, 4);
	eustall_screen_wrap(screen, EUSTALL_STYLE_PLAIN, statement->text);
}

struct eustall_phrase eustall_text_main_reason(const struct eustall_sums *sums)
{
	enum eustall_reason reason = eustall_largest_reason(&sums->counts, EUSTALL_ALL_REASONS);
	if (!sums->counts.of[reason])
		return eustall_phrase("%s", "");
	return eustall_phrase(
		"%s %d%%", eustall_reasons[reason].name,
		eustall_whole_percent((int64_t)sums->counts.of[reason], sums->samples));
}

struct eustall_phrase eustall_text_kernel_name(const char *name, enum eustall_location_kind kind)
{
	return name ? eustall_phrase_name(name)
		    : eustall_phrase("(%s code)", eustall_location_kinds[kind]);
}

void eustall_text_hints(struct eustall_screen *screen, const struct eustall_notices *notices,
			int64_t limit)
{
	int64_t count = (int64_t)notices->texts.count;
	if (count)
		eustall_screen_end_line(screen);
	for (int64_t i = 0; i < EUSTALL_MIN(count, limit); i++) {
		eustall_screen_put(screen, EUSTALL_STYLE_ACCENT, "Hint:");
		eustall_screen_move(screen, screen->column + 1);
		eustall_screen_wrap(screen, EUSTALL_STYLE_PLAIN,
				    eustall_phrase("%s", notices->texts.items[i]).text);
	}
	if (count > limit)
		eustall_text_more(screen, count - limit, "hint");
}
