#include "render/text/screen.h"

#include <limits.h>
#include <string.h>

#define DEFAULT_COLUMNS 100
#define MIN_COLUMNS 60
#define MAX_COLUMNS 160

struct eustall_screen eustall_screen_start(struct eustall_run_view *run,
					   const struct eustall_report_options *options, FILE *out)
{
	int columns = options->columns ? options->columns : DEFAULT_COLUMNS;
	return (struct eustall_screen){ run, run ? run->store : NULL, options, out,
					EUSTALL_MIN(EUSTALL_MAX(columns, MIN_COLUMNS),
						    MAX_COLUMNS) };
}

struct eustall_error *eustall_screen_finish(struct eustall_screen *screen)
{
	return screen->out_of_memory ? eustall_error_nomem() : eustall_store_check(screen->store);
}

void eustall_screen_move(struct eustall_screen *screen, int column)
{
	screen->next_column = EUSTALL_MAX(screen->column, column);
}

static void begin_text(struct eustall_screen *screen, enum eustall_style style)
{
	static const char *const codes[] = {
		[EUSTALL_STYLE_BOLD] = "1",  [EUSTALL_STYLE_FAINT] = "2",
		[EUSTALL_STYLE_GOOD] = "32", [EUSTALL_STYLE_WARNING] = "1;33",
		[EUSTALL_STYLE_HOT] = "31",  [EUSTALL_STYLE_ACCENT] = "36",
	};
	for (; screen->column < screen->next_column; screen->column++)
		fputc(' ', screen->out);
	if (screen->options->colour && style != EUSTALL_STYLE_PLAIN)
		fprintf(screen->out, "\033[%sm", codes[style]);
}

static void end_text(struct eustall_screen *screen, enum eustall_style style, int columns)
{
	if (screen->options->colour && style != EUSTALL_STYLE_PLAIN)
		fputs("\033[0m", screen->out);
	screen->column += columns;
	screen->next_column = screen->column;
}

void eustall_screen_put_cut(struct eustall_screen *screen, enum eustall_style style,
			    const char *text, int columns)
{
	if (!*text)
		return;
	begin_text(screen, style);
	end_text(screen, style, eustall_text_print_cut(screen->out, text, columns));
}

void eustall_screen_put(struct eustall_screen *screen, enum eustall_style style, const char *text)
{
	eustall_screen_put_cut(screen, style, text, INT_MAX);
}

void eustall_screen_put_right(struct eustall_screen *screen, enum eustall_style style,
			      const char *text, int end_column)
{
	eustall_screen_move(screen, end_column - eustall_text_columns(text));
	eustall_screen_put(screen, style, text);
}

/* As many words as fit, and at least one. */
static struct eustall_phrase take_words(const char **text, int columns)
{
	struct eustall_phrase line = { "" };
	size_t taken = 0;
	while ((*text)[taken]) {
		size_t end = taken + 1 + strcspn(*text + taken + 1, " ");
		struct eustall_phrase longer = eustall_phrase("%.*s", (int)end, *text);
		if (taken && eustall_text_columns(longer.text) > columns)
			break;
		line = longer;
		taken = end;
	}
	*text += taken + strspn(*text + taken, " ");
	return line;
}

void eustall_screen_wrap(struct eustall_screen *screen, enum eustall_style style, const char *text)
{
	int indent = screen->next_column;
	int columns = screen->columns - indent;
	do {
		eustall_screen_move(screen, indent);
		eustall_screen_put(screen, style, take_words(&text, columns).text);
		eustall_screen_end_line(screen);
	} while (*text);
}

void eustall_screen_bar(struct eustall_screen *screen, enum eustall_style style, double share,
			int columns)
{
	int length = (int)(EUSTALL_MIN(EUSTALL_MAX(share, 0), 1) * columns + 0.5);
	if (!length)
		return;
	begin_text(screen, style);
	/* What goes to a file or a pipe stays ASCII. */
	for (int i = 0; i < length; i++)
		fputs(screen->options->colour ? "\u2586" : "#", screen->out);
	end_text(screen, style, length);
}

void eustall_screen_end_line(struct eustall_screen *screen)
{
	fputc('\n', screen->out);
	screen->lines++;
	screen->column = screen->next_column = 0;
}

void eustall_screen_heading(struct eustall_screen *screen, const char *title, const char *remark)
{
	if (screen->lines)
		eustall_screen_end_line(screen);
	screen->heading_line = screen->lines;
	eustall_screen_put(screen, EUSTALL_STYLE_BOLD, title);
	eustall_screen_move(screen, screen->column + 2);
	eustall_screen_put(screen, EUSTALL_STYLE_PLAIN, remark);
	eustall_screen_end_line(screen);
}

struct eustall_phrase eustall_phrase_code(const char *text)
{
	struct eustall_phrase phrase;
	size_t length = 0;
	text = eustall_or_empty(text);
	for (text += strspn(text, " \t"); *text && length + 2 < sizeof(phrase.text);) {
		phrase.text[length++] = *text++;
		size_t blanks = strspn(text, " \t");
		text += blanks;
		if (blanks && *text)
			phrase.text[length++] = ' ';
	}
	phrase.text[length] = '\0';
	return phrase;
}
