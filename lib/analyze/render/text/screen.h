/* Text laid out for a terminal. Whatever is printed through here is made safe for one. */
#pragma once

#include "base/bytes.h"
#include "judge/phrase.h"
#include "render/report.h"

enum eustall_style {
	EUSTALL_STYLE_PLAIN,
	EUSTALL_STYLE_BOLD,
	EUSTALL_STYLE_FAINT,
	EUSTALL_STYLE_GOOD,
	EUSTALL_STYLE_WARNING,
	EUSTALL_STYLE_HOT,
	EUSTALL_STYLE_ACCENT,
};

struct eustall_screen {
	/** Both are NULL for a comparison. */
	struct eustall_run_view *run;
	struct eustall_store *store;
	const struct eustall_report_options *options;
	FILE *out;
	int columns;
	/** Ended so far. */
	int lines;
	/** The number of the last heading's line, counting from 0. */
	int heading_line;
	/** Used of the present line. */
	int column;
	/** Where the next text starts. Spaces wait for it, so that no line ends in them. */
	int next_column;
	/** Whether a listing has left instructions out. */
	bool has_gaps;
	bool out_of_memory;
};

struct eustall_screen eustall_screen_start(struct eustall_run_view *run,
					   const struct eustall_report_options *options, FILE *out);
/** The first failure of the screen or of its store. */
struct eustall_error *eustall_screen_finish(struct eustall_screen *screen);

/** Continue at this column, or where the line has got to if that is further. */
void eustall_screen_move(struct eustall_screen *screen, int column);
/** Cut with "..." to at most `columns`. */
void eustall_screen_put_cut(struct eustall_screen *screen, enum eustall_style style,
			    const char *text, int columns);
void eustall_screen_put(struct eustall_screen *screen, enum eustall_style style, const char *text);
/** So that it ends at `end_column`. */
void eustall_screen_put_right(struct eustall_screen *screen, enum eustall_style style,
			      const char *text, int end_column);
/** Break it at spaces, starting further lines below its start, and end the last. */
void eustall_screen_wrap(struct eustall_screen *screen, enum eustall_style style, const char *text);
/** A bar that is `columns` long for a share of 1. */
void eustall_screen_bar(struct eustall_screen *screen, enum eustall_style style, double share,
			int columns);
void eustall_screen_end_line(struct eustall_screen *screen);

/** Set off from what precedes it. `remark` follows on the same line, and may be empty. */
void eustall_screen_heading(struct eustall_screen *screen, const char *title, const char *remark);

/** An instruction or a source line, without its indentation and padding. NULL is empty. */
struct eustall_phrase eustall_phrase_code(const char *text);
