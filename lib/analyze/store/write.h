/*
 * The one way into a store, for traces, other tools' profiles and databases alike. Failures are
 * remembered by the store, and an id is then of no use but does no harm.
 */
#pragma once

#include "base/bytes.h"
#include "store/store.h"

/** All writing happens between these. Without `keep`, the store is left as it was before. */
void eustall_store_begin_input(struct eustall_store *store);
void eustall_store_end_input(struct eustall_store *store, bool keep);

/**
 * Add the contents of another eustall database of any version, which is neither changed nor
 * trusted. If that database is at fault, the store is left as it was and can go on being used.
 */
struct eustall_error *eustall_store_merge(struct eustall_store *store, int fd, const char *name);

/** Where a trace comes from, and what decides among inputs that cover the same. */
struct eustall_origin {
	/** The file that was given, which can be a database. It dates a trace that has no time. */
	const char *input;
	int fd;
	/** Of the recording. The second may be NULL; see schema/tables.sql. */
	const char *identity;
	const char *former_identity;
	/** Of the database, or 0. */
	int64_t version;
	/** Of two damaged copies, the one with more counts. */
	int64_t fullness;
	bool counts_suspect;
};

/**
 * Add a trace, and fill in its id and recording. The id is EUSTALL_NULL if a copy that is as good
 * is there already. Other inputs that hold the same piece of a recording are dealt with by sealing.
 */
struct eustall_error *eustall_store_add_trace(struct eustall_store *store,
					      const struct eustall_origin *origin,
					      struct eustall_trace_row *trace);

/**
 * These give the row's id. A kernel, function or file that is there already is only found, and a
 * kernel gains the quantities that it lacked.
 */
int64_t eustall_store_add_stream(struct eustall_store *store,
				 const struct eustall_stream_row *stream);
int64_t eustall_store_add_kernel(struct eustall_store *store,
				 const struct eustall_kernel_row *kernel);
int64_t eustall_store_add_function(struct eustall_store *store, const char *name,
				   const char *short_name);
int64_t eustall_store_add_launched_kernel(struct eustall_store *store,
					  const struct eustall_launched_kernel_row *kernel);
int64_t eustall_store_add_call_stack(struct eustall_store *store,
				     const struct eustall_call_stack_row *stack);
int64_t eustall_store_add_launch(struct eustall_store *store,
				 const struct eustall_launch_row *launch);
/** @param text As in store/arguments.h. NULL, for unknown ones, gives 0. */
uint32_t eustall_store_add_arguments(struct eustall_store *store, const char *text);
/** So many equal picks of the launch that was added last, with an id from that function. */
void eustall_store_add_pick(struct eustall_store *store, uint32_t arguments, int64_t launches,
			    int64_t picks);
/** @param text May be NULL. */
int64_t eustall_store_add_file(struct eustall_store *store, const char *path, const char *text);
/** The same, by its path and either its text or its digest. */
int64_t eustall_store_add_version(struct eustall_store *store, const struct eustall_file_row *file);
/** @param is_misaligned Whether it lies inside an instruction. */
int64_t eustall_store_add_location(struct eustall_store *store,
				   const struct eustall_location_row *location, bool is_misaligned);

/** EUSTALL_NULL if it is not there. */
int64_t eustall_store_find_launched_kernel(struct eustall_store *store, const char *identity);
int64_t eustall_store_find_kernel(struct eustall_store *store, const char *identity);

/*
 * A kernel that is known only by name joins the first build of that name that it does not
 * contradict. So if there is one, offer its instructions before adding it. The store sets its
 * identity.
 */
bool eustall_store_has_build(struct eustall_store *store, const char *symbol);
void eustall_store_offer_instruction(struct eustall_store *store,
				     const struct eustall_instruction_row *row);
int64_t eustall_store_add_build(struct eustall_store *store,
				const struct eustall_kernel_row *kernel);

/** Whether --kernel can mean it, once the store is sealed and it has its label. */
bool eustall_store_kernel_may_match(struct eustall_store *store, int64_t kernel, const char *glob);
/** One that is there already stays as it is. */
void eustall_store_add_instruction(struct eustall_store *store,
				   const struct eustall_instruction_row *instruction);
/** The same, for a kernel that is known only by name: what two inputs disagree on is unknown. */
void eustall_store_merge_instruction(struct eustall_store *store,
				     const struct eustall_instruction_row *row);

/** Only the kernel, the offset and the site are read. */
void eustall_store_set_site(struct eustall_store *store, const struct eustall_instruction_row *row);
void eustall_store_remove_waits(struct eustall_store *store, int64_t kernel);

/** Counts for one location and stream add up. */
void eustall_store_add_samples(struct eustall_store *store, const struct eustall_sample_row *row);
/**
 * The same, all at once, for a stream that has none yet.
 *
 * @param packed Counts under their location's id less 1, with `total` samples. It is left empty.
 */
void eustall_store_take_samples(struct eustall_store *store, int64_t stream,
				struct eustall_buffer *packed, int64_t total);
/** Promise that this input gives no location twice. If it is the first, none is then looked for. */
void eustall_store_expect_distinct_locations(struct eustall_store *store);

/** Of several listings of one kernel, the one with the highest sum of these stays. */
enum eustall_listing_quality {
	EUSTALL_LISTING_HAS_INSTRUCTIONS = 1,
	EUSTALL_LISTING_HAS_LINES = 2,
	EUSTALL_LISTING_HAS_TEXT = 4,
};

unsigned eustall_store_listing_quality(struct eustall_store *store, int64_t kernel);

/**
 * Whether a listing is better than the stored one. If so, that is removed with its notices: add the
 * new one's instructions, calls and notices, and then end it. Source text is carried over.
 */
bool eustall_store_begin_listing(struct eustall_store *store, int64_t kernel, unsigned quality);
void eustall_store_end_listing(struct eustall_store *store, int64_t kernel);

/** A kernel's payload layout comes whole from the first input that has one. */
bool eustall_store_has_payload(struct eustall_store *store, int64_t kernel);

/** The paths of a kernel's listing. */
const struct eustall_file_row *eustall_select_listing_files(struct eustall_store *store,
							    int64_t kernel);
/** Of two files with one path, the one that tells more about the text. */
int64_t eustall_store_better_file(struct eustall_store *store, int64_t file, int64_t other);
/** Let a file take the place of one that has its path, if it tells more about the text. */
void eustall_store_offer_source(struct eustall_store *store, int64_t kernel, int64_t file);

/** Makes the listings of kernels that were added without, once it is known that they are needed. */
struct eustall_lister {
	/** Add it to the store. */
	struct eustall_error *(*store)(void *context, int64_t kernel);
	/** Hand it to a visitor, which is far cheaper, unless the store has some of it already. */
	struct eustall_error *(*list)(void *context, int64_t kernel, bool needs_text,
				      eustall_position_visitor *visit, void *visitor_context,
				      bool *ret_was_visited);
	/** Add only its payload layout to the store. */
	struct eustall_error *(*store_payload)(void *context, int64_t kernel);
	bool (*is_library)(void *context, const char *path);
	/** Called once, when each kernel that the reports need has been listed. */
	void (*conclude)(void *context);
	/** Called with the store's end. */
	void (*destroy)(void *context);
	void *context;
};

void eustall_store_set_lister(struct eustall_store *store, struct eustall_lister lister);

/** List an input among the unreadable ones. */
void eustall_store_leave_out(struct eustall_store *store, const char *path,
			     const struct eustall_error *why);
/** With their directories, which reports do not show. */
const struct eustall_unreadable_input_row *
eustall_select_unreadable_files(struct eustall_store *store);
/** An input that a database remembers as unreadable has now been read. */
void eustall_store_forget_unreadable(struct eustall_store *store,
				     const struct eustall_unreadable_input_row *input);

/** Use the functions below. A row whose key is there already is left out if `may_repeat`. */
void eustall_store_insert(struct eustall_store *store, const char *table,
			  const struct eustall_row_type *type, const void *row, bool may_repeat);

#define EUSTALL_DEFINE_ADD(name, table, may_repeat)                                           \
	static inline void eustall_store_add_##name(struct eustall_store *store,              \
						    const struct eustall_##name##_row *row)   \
	{                                                                                     \
		eustall_store_insert(store, table, eustall_##name##_type(), row, may_repeat); \
	}

// clang-format off
EUSTALL_DEFINE_ADD(argument, "arguments", false)
EUSTALL_DEFINE_ADD(topology_slice, "topology_slices", false)
EUSTALL_DEFINE_ADD(topology_subslice, "topology_subslices", false)
EUSTALL_DEFINE_ADD(xe_core, "xe_core_samples", false)
EUSTALL_DEFINE_ADD(window, "windows", false)
EUSTALL_DEFINE_ADD(event, "events", false)
EUSTALL_DEFINE_ADD(notice, "owned_notices", false)
EUSTALL_DEFINE_ADD(unreadable_input, "unreadable_inputs", true)
EUSTALL_DEFINE_ADD(payload_part, "payload_parts", true)
EUSTALL_DEFINE_ADD(operation, "operations", false)
EUSTALL_DEFINE_ADD(loop, "loops", false)
EUSTALL_DEFINE_ADD(work, "work", false)
EUSTALL_DEFINE_ADD(inlined_call, "inlined_calls", true)
EUSTALL_DEFINE_ADD(wait, "waits", true)
EUSTALL_DEFINE_ADD(candidate, "candidates", false)
EUSTALL_DEFINE_ADD(launch_time, "launch_times", false)
EUSTALL_DEFINE_ADD(range, "ranges", false)
EUSTALL_DEFINE_ADD(unlaunched, "unlaunched_samples", false)
EUSTALL_DEFINE_ADD(timeline, "timeline", false)
EUSTALL_DEFINE_ADD(slice_sample, "slice_samples", false)
// clang-format on
