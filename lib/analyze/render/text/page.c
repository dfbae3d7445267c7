#include "render/text/page.h"

#include <limits.h>
#include <string.h>

#define DEFAULT_COLUMNS 100
#define MIN_COLUMNS 60
#define MAX_COLUMNS 160

struct eustall_page eustall_page_start(struct eustall_run_view *run,
				       const struct eustall_report_options *options, FILE *out)
{
	int columns = options->columns ? options->columns : DEFAULT_COLUMNS;
	return (struct eustall_page){ run, run ? run->store : NULL, options, out,
				      EUSTALL_MIN(EUSTALL_MAX(columns, MIN_COLUMNS), MAX_COLUMNS) };
}

struct eustall_error *eustall_page_finish(struct eustall_page *page)
{
	return page->out_of_memory ? eustall_error_nomem() : eustall_store_check(page->store);
}

void eustall_page_move(struct eustall_page *page, int column)
{
	page->next_column = EUSTALL_MAX(page->column, column);
}

static void begin_text(struct eustall_page *page, enum eustall_style style)
{
	static const char *const codes[] = {
		[EUSTALL_STYLE_BOLD] = "1",  [EUSTALL_STYLE_FAINT] = "2",
		[EUSTALL_STYLE_GOOD] = "32", [EUSTALL_STYLE_WARNING] = "1;33",
		[EUSTALL_STYLE_HOT] = "31",  [EUSTALL_STYLE_ACCENT] = "36",
	};
	for (; page->column < page->next_column; page->column++)
		fputc(' ', page->out);
	if (page->options->colour && style != EUSTALL_STYLE_PLAIN)
		fprintf(page->out, "\033[%sm", codes[style]);
}

static void end_text(struct eustall_page *page, enum eustall_style style, int columns)
{
	if (page->options->colour && style != EUSTALL_STYLE_PLAIN)
		fputs("\033[0m", page->out);
	page->column += columns;
	page->next_column = page->column;
}

void eustall_page_put_cut(struct eustall_page *page, enum eustall_style style, const char *text,
			  int columns)
{
	if (!*text)
		return;
	begin_text(page, style);
	end_text(page, style, eustall_text_print_cut(page->out, text, columns));
}

void eustall_page_put(struct eustall_page *page, enum eustall_style style, const char *text)
{
	eustall_page_put_cut(page, style, text, INT_MAX);
}

void eustall_page_put_right(struct eustall_page *page, enum eustall_style style, const char *text,
			    int end_column)
{
	eustall_page_move(page, end_column - eustall_text_columns(text));
	eustall_page_put(page, style, text);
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

void eustall_page_wrap(struct eustall_page *page, enum eustall_style style, const char *text)
{
	int indent = page->next_column;
	int columns = page->columns - indent;
	do {
		eustall_page_move(page, indent);
		eustall_page_put(page, style, take_words(&text, columns).text);
		eustall_page_end_line(page);
	} while (*text);
}

void eustall_page_bar(struct eustall_page *page, enum eustall_style style, double share,
		      int columns)
{
	int length = (int)(EUSTALL_MIN(EUSTALL_MAX(share, 0), 1) * columns + 0.5);
	if (!length)
		return;
	begin_text(page, style);
	/* What goes to a file or a pipe stays ASCII. */
	for (int i = 0; i < length; i++)
		fputs(page->options->colour ? "\u2586" : "#", page->out);
	end_text(page, style, length);
}

void eustall_page_end_line(struct eustall_page *page)
{
	fputc('\n', page->out);
	page->lines++;
	page->column = page->next_column = 0;
}

void eustall_page_heading(struct eustall_page *page, const char *title, const char *remark)
{
	if (page->lines)
		eustall_page_end_line(page);
	page->heading_line = page->lines;
	eustall_page_put(page, EUSTALL_STYLE_BOLD, title);
	eustall_page_move(page, page->column + 2);
	eustall_page_put(page, EUSTALL_STYLE_PLAIN, remark);
	eustall_page_end_line(page);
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
