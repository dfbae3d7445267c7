#include "load/listings.h"

/* With the store's ids for its functions, and after those for its files. */
struct numbered_listing {
	const struct eustall_listing *listing;
	int64_t *ids;
};

static void numbered_listing_deinit(struct numbered_listing *numbered)
{
	free(numbered->ids);
}

static int64_t *file_ids(const struct numbered_listing *numbered)
{
	return numbered->ids + numbered->listing->functions.count;
}

static struct eustall_error *number_names(struct eustall_store *store,
					  struct numbered_listing *numbered)
{
	const struct eustall_listing *listing = numbered->listing;
	numbered->ids =
		calloc(listing->functions.count + listing->files.count + 1, sizeof(int64_t));
	if (!numbered->ids)
		return eustall_error_nomem();
	for (size_t i = 0; i < listing->functions.count; i++)
		numbered->ids[i] =
			eustall_store_add_function(store, listing->functions.items[i].name,
						   listing->functions.items[i].short_name);
	for (size_t i = 0; i < listing->files.count; i++)
		file_ids(numbered)[i] =
			eustall_store_add_file(store, listing->files.items[i], NULL);
	return NULL;
}

static int64_t id_of(const int64_t *ids, uint32_t index)
{
	return index == EUSTALL_NO_INDEX ? EUSTALL_NULL : ids[index];
}

static struct eustall_error *visit_positions(const struct numbered_listing *numbered,
					     eustall_position_visitor *visit, void *context)
{
	const struct eustall_listing *listing = numbered->listing;
	EUSTALL_FOR_EACH_ITEM(instruction, &listing->instructions) {
		for (uint32_t depth = 0; depth < EUSTALL_MAX(instruction->frame_count, 1);
		     depth++) {
			struct eustall_frame frame = { EUSTALL_NO_INDEX, EUSTALL_NO_INDEX };
			if (instruction->frame_count)
				frame = listing->frames.items[instruction->first_frame + depth];
			EUSTALL_TRY(visit(
				context,
				&(struct eustall_position_row){
					.offset = instruction->offset,
					.depth = depth,
					.size_bytes = instruction->size_bytes,
					.text = instruction->text,
					.function = id_of(numbered->ids, frame.function),
					.file = id_of(file_ids(numbered), frame.file),
					.line = eustall_value_if(frame.line, frame.line),
					.column = eustall_value_if(frame.column, frame.column),
				}));
		}
	}
	return NULL;
}

struct stored_kernel {
	struct eustall_store *store;
	int64_t id;
};

static struct eustall_error *store_position(void *context, const struct eustall_position_row *row)
{
	const struct stored_kernel *kernel = context;
	if (row->depth)
		eustall_store_add_inlined_call(
			kernel->store, &(struct eustall_inlined_call_row){
					       kernel->id, row->offset, row->depth, row->function,
					       row->file, row->line, row->column });
	else
		eustall_store_add_instruction(
			kernel->store, &(struct eustall_instruction_row){
					       kernel->id, row->offset, row->size_bytes, row->text,
					       row->function, row->file, row->line, row->column });
	return NULL;
}

void eustall_load_hints(struct eustall_store *store, int64_t kernel,
			const struct eustall_listing *listing)
{
	EUSTALL_FOR_EACH_ITEM(hint, &listing->hints)
		eustall_store_add_notice(store,
					 &(struct eustall_notice_row){ "", hint->kind, EUSTALL_NULL,
								       kernel, hint->detail });
}

void eustall_load_payload(struct eustall_store *store, int64_t kernel,
			  const struct eustall_payload_layout *layout)
{
	for (uint32_t i = 0; i < layout->count; i++) {
		const struct eustall_parameter *part = &layout->parameters[i];
		eustall_store_add_payload_part(
			store, &(struct eustall_payload_part_row){ kernel, part->offset,
								   part->bytes, part->kind });
	}
}

static unsigned quality_of(const struct eustall_listing *listing)
{
	unsigned quality = listing->instructions.count ? EUSTALL_LISTING_HAS_INSTRUCTIONS : 0;
	EUSTALL_FOR_EACH_ITEM(instruction, &listing->instructions) {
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
	if (!eustall_store_begin_listing(store, kernel, quality_of(listing)))
		return NULL;
	struct numbered_listing numbered EUSTALL_CLEANUP(numbered_listing_deinit) = { listing };
	EUSTALL_TRY(number_names(store, &numbered));
	EUSTALL_TRY(visit_positions(&numbered, store_position,
				    &(struct stored_kernel){ store, kernel }));
	eustall_load_hints(store, kernel, listing);
	eustall_store_end_listing(store, kernel);
	return eustall_store_check(store);
}

struct eustall_error *eustall_visit_listing(struct eustall_store *store,
					    const struct eustall_listing *listing,
					    const struct eustall_source_offers *offers,
					    eustall_position_visitor *visit, void *context)
{
	struct numbered_listing numbered EUSTALL_CLEANUP(numbered_listing_deinit) = { listing };
	EUSTALL_TRY(number_names(store, &numbered));
	for (size_t i = 0; i < listing->files.count; i++)
		EUSTALL_TRY(eustall_choose_source(store, offers, listing->files.items[i],
						  &file_ids(&numbered)[i]));
	return visit_positions(&numbered, visit, context);
}

#define COPY_QUANTITY(name, ...) \
	.name = eustall_value_if(listing->quantities.name >= 0, listing->quantities.name),

int64_t eustall_load_outline(struct eustall_store *store, const struct eustall_digest *identity,
			     const struct eustall_listing *listing, const char *title)
{
	struct eustall_kernel_row row = { .identity = identity->hex,
					  .has_code = true,
					  .symbol = listing->symbol,
					  .name = listing->kernel.name,
					  .short_name = listing->kernel.short_name,
					  .title = title,
					  EUSTALL_QUANTITIES(COPY_QUANTITY) };
	return eustall_store_add_kernel(store, &row);
}
