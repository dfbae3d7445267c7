#include "load/listings.h"

/* A listing being stored, with the database's ids for its functions and files. */
struct stored_listing {
	struct eustall_store *store;
	const struct eustall_listing *listing;
	int64_t kernel;
	int64_t *function_ids;
	int64_t *file_ids;
};

static int64_t id_of(const int64_t *ids, uint32_t index)
{
	return index == EUSTALL_NO_INDEX ? EUSTALL_NULL : ids[index];
}

static void add_instruction(const struct stored_listing *stored,
			    const struct eustall_listed_instruction *instruction)
{
	for (uint32_t depth = 0; depth < EUSTALL_MAX(instruction->frame_count, 1); depth++) {
		struct eustall_frame frame = { EUSTALL_NO_INDEX, EUSTALL_NO_INDEX };
		if (instruction->frame_count)
			frame = stored->listing->frames.items[instruction->first_frame + depth];
		struct eustall_inlined_call_row call = {
			.kernel = stored->kernel,
			.offset = instruction->offset,
			.depth = depth,
			.function = id_of(stored->function_ids, frame.function),
			.file = id_of(stored->file_ids, frame.file),
			.line = eustall_value_if(frame.line, frame.line),
			.column = eustall_value_if(frame.column, frame.column),
		};
		struct eustall_instruction_row innermost = {
			.kernel = call.kernel,
			.offset = call.offset,
			.size_bytes = instruction->size_bytes,
			.text = instruction->text,
			.function = call.function,
			.file = call.file,
			.line = call.line,
			.column = call.column,
		};
		if (depth)
			eustall_store_add_inlined_call(stored->store, &call);
		else
			eustall_store_add_instruction(stored->store, &innermost);
	}
}

static void add_wait(const struct stored_listing *stored, const struct eustall_listed_wait *wait)
{
	enum eustall_reason reason =
		wait->kind == EUSTALL_WAIT_TOKEN ? EUSTALL_REASON_SBID : EUSTALL_REASON_DIST_ACC;
	eustall_store_add_wait(stored->store,
			       &(struct eustall_wait_row){ stored->kernel, wait->offset,
							   eustall_reasons[reason].name,
							   wait->cause_offset });
}

static unsigned quality_of(const struct eustall_listing *listing)
{
	unsigned quality = listing->instructions.count ? EUSTALL_LISTING_HAS_INSTRUCTIONS : 0;
	for (size_t i = 0; i < listing->instructions.count; i++) {
		const struct eustall_listed_instruction *instruction =
			&listing->instructions.items[i];
		if (instruction->text)
			quality |= EUSTALL_LISTING_HAS_TEXT;
		if (instruction->frame_count &&
		    listing->frames.items[instruction->first_frame].line)
			quality |= EUSTALL_LISTING_HAS_LINES;
	}
	return quality;
}

struct eustall_error *eustall_load_listing(struct eustall_store *store, int64_t kernel,
					   const struct eustall_listing *listing)
{
	int64_t *ids EUSTALL_AUTO(free) =
		calloc(listing->functions.count + listing->files.count + 1, sizeof(*ids));
	if (!ids)
		return eustall_error_nomem();
	if (!eustall_store_begin_listing(store, kernel, quality_of(listing)))
		return NULL;
	struct stored_listing stored = { store, listing, kernel, ids,
					 ids + listing->functions.count };
	for (size_t i = 0; i < listing->functions.count; i++)
		stored.function_ids[i] =
			eustall_store_add_function(store, listing->functions.items[i].name,
						   listing->functions.items[i].short_name);
	for (size_t i = 0; i < listing->files.count; i++)
		stored.file_ids[i] = eustall_store_add_file(store, listing->files.items[i], NULL);
	for (size_t i = 0; i < listing->instructions.count; i++)
		add_instruction(&stored, &listing->instructions.items[i]);
	for (size_t i = 0; i < listing->waits.count; i++)
		add_wait(&stored, &listing->waits.items[i]);
	for (size_t i = 0; i < listing->hints.count; i++)
		eustall_store_add_notice(
			store, &(struct eustall_notice_row){ "", listing->hints.items[i].kind,
							     EUSTALL_NULL, kernel,
							     listing->hints.items[i].detail });
	eustall_store_end_listing(store, kernel);
	return eustall_store_check(store);
}
