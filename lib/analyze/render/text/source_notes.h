/* What a listing of the source says beneath a line: its loops, calls, waits and causes. */
#pragma once

#include "judge/source.h"
#include "render/text/screen.h"
#include "view/links.h"

/** Set the first three, and zero the rest. */
struct eustall_source_notes {
	struct eustall_screen *screen;
	struct eustall_sources *sources;
	const struct eustall_kernel_view *view;

	/* All in the order of their lines. */
	EUSTALL_ARRAY(const struct eustall_view_loop *) loops;
	eustall_view_links calls, waits;
	eustall_view_holdups holdups;
	/** The samples in what a library put around the user's code. */
	int64_t wrapper_samples;
};

struct eustall_error *eustall_source_notes_collect(struct eustall_source_notes *notes);
void eustall_source_notes_deinit(struct eustall_source_notes *notes);

/** @param line As from eustall_view_whole_line(). */
struct eustall_error *eustall_source_notes_print(const struct eustall_source_notes *notes,
						 struct eustall_view_frame line, int column);
