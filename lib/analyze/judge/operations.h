/* The words for what an instruction is, and for what its code shows of it. */
#pragma once

#include "judge/phrase.h"
#include "view/kernel.h"

struct eustall_class_words {
	enum eustall_class class;
	const char *noun, *plural;
	/** The share of a kernel's samples from which it gets a finding. */
	double notable;
};

/** In the order in which reports list them. */
extern const struct eustall_class_words eustall_classes[EUSTALL_CLASS_COUNT];

/** An unknown class gets those of "other". */
const struct eustall_class_words *eustall_class_words(enum eustall_class class);

/** Whether it asks for the same addresses on every turn, when nothing can have changed there. */
bool eustall_is_repeated(const struct eustall_view_operation *operation);

/** Whether it touches many more cache lines than would hold its bytes. */
enum eustall_answer eustall_is_spread(const struct eustall_access *access);

/** Whether each turn of its loop takes the elements after those of the last. */
bool eustall_walks_along(const struct eustall_access *access);

/** Whether groups of neighbouring lanes each read parts of one record. */
bool eustall_shares_records(const struct eustall_access *access);

/** What follows "is unknown, because". Empty for no obstacle. */
struct eustall_phrase eustall_phrase_obstacle(const struct eustall_kernel_view *view,
					      enum eustall_obstacle obstacle);

/** "is contiguous", "has a stride of 24 bytes between lanes". Empty unless it is an access. */
struct eustall_phrase eustall_phrase_access(const struct eustall_kernel_view *view,
					    enum eustall_class class,
					    const struct eustall_view_operation *operation);
/** The same for a column of a table: "global_load, stride 24". */
struct eustall_phrase eustall_phrase_operation(enum eustall_class class,
					       const struct eustall_view_operation *operation);

/** "only 64 of a work-group's 216 work-items run `what`". Empty unless many are left out. */
struct eustall_phrase eustall_phrase_items(unsigned active_items, unsigned group_items,
					   const char *what);
/** "128 turns each time; only 64 of ...". Empty if there is nothing to tell. */
struct eustall_phrase eustall_phrase_loop_run(const struct eustall_kernel_view *view,
					      const struct eustall_loop_run *run);

/** "k.cl:12", or without a line "+0x2d0" */
struct eustall_phrase eustall_phrase_site(struct eustall_view_frame site, int64_t offset);
