/* The summaries of a pair's hottest loops, or of their bodies, if that code changed. */
#include <math.h>

#include "judge/diff/code.h"
#include "judge/summary.h"

/* Turns are a mean over launches that were picked at random. */
#define TURNS_TOLERANCE 0.1

/* A loop, or with NULL the body. */
struct part {
	const struct eustall_kernel_view *view;
	const struct eustall_view_loop *loop;
};

static uint32_t first_place(struct part part)
{
	return part.loop ? eustall_view_seek(part.view, part.loop->start_offset) : 0;
}

static size_t place_count(struct part part)
{
	return part.loop
		       ? eustall_view_seek(part.view, part.loop->end_offset + 1) - first_place(part)
		       : part.view->places.count;
}

/* Their texts would not do, since an edit elsewhere gives them other registers. */
static bool do_the_same(struct part a, const struct eustall_view_place *x, struct part b,
			const struct eustall_view_place *y)
{
	const struct eustall_view_operation *p = eustall_view_operation(a.view, x),
					    *q = eustall_view_operation(b.view, y);
	return x->mix == y->mix && x->purpose == y->purpose && x->class == y->class &&
	       p->access.element_bytes == q->access.element_bytes &&
	       p->block.width == q->block.width && p->block.rows == q->block.rows &&
	       p->block.blocks == q->block.blocks && p->block.form == q->block.form;
}

static const struct eustall_summary *summary_of(struct part part)
{
	return part.loop ? &part.loop->summary : &part.view->body;
}

static bool are_twins(struct part a, struct part b)
{
	size_t count = place_count(a);
	if (count != place_count(b) || a.view->kernel.simd_width != b.view->kernel.simd_width ||
	    summary_of(a)->multiply_type != summary_of(b)->multiply_type ||
	    summary_of(a)->accumulators != summary_of(b)->accumulators)
		return false;
	if (a.loop && fabs(a.loop->run.turns - b.loop->run.turns) >
			      TURNS_TOLERANCE * fmax(a.loop->run.turns, b.loop->run.turns))
		return false;
	const struct eustall_view_place *x = a.view->places.items + first_place(a),
					*y = b.view->places.items + first_place(b);
	for (size_t i = 0; i < count; i++)
		if (!do_the_same(a, &x[i], b, &y[i]))
			return false;
	return true;
}

/* Samples alone can change a summary, and which loop is the hottest. */
static bool has_twin(struct part part, const struct eustall_kernel_view *other)
{
	if (!part.loop)
		return are_twins(part, (struct part){ other });
	EUSTALL_FOR_EACH_ITEM(loop, &other->loops)
		if (are_twins(part, (struct part){ other, loop }))
			return true;
	return false;
}

static struct eustall_phrase name_part(struct part part)
{
	return part.loop ? eustall_phrase_loop_name(part.loop) : eustall_phrase("the body");
}

struct eustall_error *eustall_diff_compare_loops(const struct eustall_code_pair *pair)
{
	struct part parts[EUSTALL_SIDES];
	struct eustall_phrase states[EUSTALL_SIDES], names[EUSTALL_SIDES], lines[EUSTALL_SIDES];
	bool has_changed = false;
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		const struct eustall_view_loop *loop = eustall_view_hottest_loop(pair->views[side]);
		parts[side] = (struct part){ pair->views[side], loop };
		if (!summary_of(parts[side])->is_known)
			return NULL;
		states[side] = eustall_phrase_summary(pair->views[side], summary_of(parts[side]),
						      loop ? &loop->run : NULL);
		has_changed |= !has_twin(parts[side], pair->views[!side]);
	}
	/* The change may be one that only the details show, or none that words can tell. */
	if (strcmp(states[EUSTALL_BEFORE].text, states[EUSTALL_AFTER].text) == 0)
		for (int side = 0; side < EUSTALL_SIDES; side++)
			states[side] = eustall_phrase_summary_details(summary_of(parts[side]));
	if (!has_changed || strcmp(states[EUSTALL_BEFORE].text, states[EUSTALL_AFTER].text) == 0)
		return NULL;

	struct eustall_code_words words = { "loop" };
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		names[side] = name_part(parts[side]);
		lines[side] =
			eustall_phrase("%s, %s: %s", side == EUSTALL_BEFORE ? "before" : "after",
				       names[side].text, states[side].text);
		words.subjects[side] = names[side].text;
		words.states[side] = states[side].text;
		words.lines[side] = lines[side].text;
	}
	return eustall_diff_add_code_change(pair, words);
}
