/*
 * Moves stalls from the instruction that waits to the one that it waits for. The view `blame` of
 * schema/views/causes.sql does the same for users of SQL, and a test holds the two together.
 */
#include <math.h>

#include "view/steps.h"

#define FULL_WEIGHT 10000

static const enum eustall_reason blamed_reasons[] = { EUSTALL_REASON_SBID,
						      EUSTALL_REASON_DIST_ACC };
#define BLAMED_REASONS EUSTALL_ARRAY_SIZE(blamed_reasons)

/* Of one place. */
struct account {
	/** If it is the first of one. */
	struct eustall_frequency block;
	bool is_cause[BLAMED_REASONS];
	struct eustall_view_stalls caused[BLAMED_REASONS];
};

struct blaming {
	struct eustall_kernel_view *view;
	const uint32_t *blocks;
	/** One for each place, and a last for the causes that are not known. */
	struct account *accounts;
};

/* The places of a block follow each other, though some between them may be in none. */
static struct eustall_error *measure_blocks(const struct blaming *blaming)
{
	const struct eustall_kernel_view *view = blaming->view;
	uint64_t *active EUSTALL_AUTO(free) = calloc(view->places.count + 1, sizeof(*active));
	if (!active)
		return eustall_error_nomem();
	for (size_t i = view->places.count, count = 0; i--;) {
		if (blaming->blocks[i] == EUSTALL_NO_INDEX)
			continue;
		active[count++] = eustall_view_sums(view, &view->places.items[i])
					  .counts.of[EUSTALL_REASON_ACTIVE];
		if (blaming->blocks[i] == i) {
			blaming->accounts[i].block = eustall_frequency_of(active, count);
			count = 0;
		}
	}
	return NULL;
}

/* A cause that ran more often than the wait was not waited for more often than that ran. */
static void weigh(const struct blaming *blaming, struct eustall_view_wait *waits, size_t count)
{
	struct eustall_frequency waiter = blaming->accounts[blaming->blocks[waits->waiter]].block;
	double most = waiter.samples >= EUSTALL_FEWEST_ACTIVE ? waiter.runs : INFINITY;
	double runs[EUSTALL_MAX_CAUSES], highest = 0, lowest = INFINITY, evidence = 0;
	for (size_t i = 0; i < count; i++) {
		struct eustall_frequency cause =
			blaming->accounts[blaming->blocks[waits[i].cause]].block;
		runs[i] = fmin(cause.runs, most);
		highest = fmax(highest, runs[i]);
		lowest = fmin(lowest, runs[i]);
		evidence = fmax(evidence, cause.samples);
	}
	for (size_t i = 0; evidence >= EUSTALL_FEWEST_ACTIVE && lowest < highest && i < count; i++)
		waits[i].weight = EUSTALL_MAX((uint16_t)(FULL_WEIGHT * runs[i] / highest), 1);
}

/* The remainder goes to the first ones, so that the parts add up exactly. */
static void split(struct eustall_view_wait *waits, size_t count, int64_t stalls)
{
	int64_t weight = 0, left = stalls;
	for (size_t i = 0; i < count; i++)
		weight += waits[i].weight;
	for (size_t i = 0; weight && i < count; i++) {
		waits[i].stalls = (int64_t)((__int128)stalls * waits[i].weight / weight);
		left -= waits[i].stalls;
	}
	for (size_t i = 0; i < count && (int64_t)i < left; i++)
		waits[i].stalls++;
}

static bool lie_on_one_line(const struct eustall_kernel_view *view,
			    const struct eustall_view_wait *waits, size_t count)
{
	struct eustall_view_frame first =
		eustall_view_site(view, &view->places.items[waits->cause]);
	for (size_t i = 1; i < count; i++) {
		struct eustall_view_frame site =
			eustall_view_site(view, &view->places.items[waits[i].cause]);
		if (site.file != first.file || site.line != first.line)
			return false;
	}
	return first.line && first.file->path;
}

/* For the candidates of one waiter and reason. */
static void blame_candidates(const struct blaming *blaming, size_t reason,
			     struct eustall_view_wait *waits, size_t count, int64_t stalls)
{
	for (size_t i = 0; i < count; i++) {
		waits[i].weight = 1;
		waits[i].candidates = EUSTALL_MIN(count, UINT16_MAX);
		waits[i].position = EUSTALL_MIN(i, UINT16_MAX);
	}
	if (blaming->blocks && count > 1 && count <= EUSTALL_MAX_CAUSES)
		weigh(blaming, waits, count);
	if (!stalls)
		return;
	split(waits, count, stalls);
	bool has_several_lines = count > 1 && !lie_on_one_line(blaming->view, waits, count);
	for (size_t i = 0; i < count; i++) {
		struct account *account = &blaming->accounts[waits[i].cause];
		int64_t part = waits[i].stalls;
		account->is_cause[reason] = true;
		eustall_view_stalls_add(
			&account->caused[reason],
			(struct eustall_view_stalls){ part, count > 1 ? part : 0,
						      has_several_lines ? part : 0,
						      waits[i].for_sources ? part : 0 });
	}
}

static void blame_places(const struct blaming *blaming)
{
	const struct eustall_kernel_view *view = blaming->view;
	struct eustall_view_wait *waits = view->waits.items;
	struct account *unknown = &blaming->accounts[view->places.count];
	for (size_t place = 0, end = 0; place < view->places.count; place++) {
		struct eustall_sums sums = eustall_view_sums(view, &view->places.items[place]);
		for (size_t reason = 0; reason < BLAMED_REASONS; reason++) {
			int64_t stalls = (int64_t)sums.counts.of[blamed_reasons[reason]];
			size_t first = end;
			while (end < view->waits.count && waits[end].waiter == place &&
			       waits[end].reason == blamed_reasons[reason])
				end++;
			if (end > first) {
				blame_candidates(blaming, reason, waits + first, end - first,
						 stalls);
				continue;
			}
			unknown->is_cause[reason] |= stalls > 0;
			unknown->caused[reason].all += stalls;
		}
	}
}

struct eustall_error *eustall_view_blame(struct eustall_view_draft *draft)
{
	struct eustall_kernel_view *view = draft->view;
	if (view->kind != EUSTALL_LOCATION_CODE)
		return NULL;
	struct account *accounts EUSTALL_AUTO(free) =
		calloc(view->places.count + 1, sizeof(*accounts));
	if (!accounts)
		return eustall_error_nomem();
	struct blaming blaming = { view, draft->blocks, accounts };
	if (blaming.blocks)
		EUSTALL_TRY(measure_blocks(&blaming));
	blame_places(&blaming);
	for (uint32_t i = 0; i <= view->places.count; i++) {
		for (size_t reason = 0; reason < BLAMED_REASONS; reason++) {
			struct eustall_view_cause cause = {
				i < view->places.count ? i : EUSTALL_NO_INDEX,
				blamed_reasons[reason], accounts[i].caused[reason]
			};
			if (accounts[i].is_cause[reason])
				EUSTALL_TRY(EUSTALL_APPEND(&view->causes, cause));
		}
	}
	return NULL;
}
