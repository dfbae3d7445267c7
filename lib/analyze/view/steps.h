/* The steps that make a kernel's view, in their order, for the files of this folder. */
#pragma once

#include "base/intern.h"
#include "isa/weights.h"
#include "view/kernel.h"

/** A view that is being made. It starts with its kind and its kernel. */
struct eustall_view_draft {
	struct eustall_kernel_view *view;
	/** Why it is not to be replayed, or else for which launches it is. */
	enum eustall_obstacle obstacle;
	/** It is one of the busiest. */
	bool is_first;
	/** Some report can show its summaries. */
	bool is_summarized;
	struct eustall_kernel_launches launches;
	/** Its code has told resources that the store lacks. */
	bool has_new_resources;

	/** For each place, the first place of its block, or EUSTALL_NO_INDEX. free() it. */
	uint32_t *blocks;
};

void eustall_kernel_view_destroy(struct eustall_kernel_view *view);

/** Free the result also after a failure. */
struct eustall_error *eustall_view_read_launches(struct eustall_store *store,
						 const struct eustall_kernel_total_row *kernel,
						 struct eustall_kernel_launches *ret);
void eustall_view_free_launches(struct eustall_kernel_launches *launches);

/** Only the instructions and their sites, with which eustall_view_read() starts. */
struct eustall_error *eustall_view_read_listing(struct eustall_kernel_view *view,
						struct eustall_store *store,
						struct eustall_view_names *names, bool with_text);
void eustall_view_find_sites(struct eustall_kernel_view *view);
/** Take away the sites that its compiler gets wrong. The arrays go by instruction. */
void eustall_view_distrust_lines(struct eustall_kernel_view *view,
				 const struct eustall_instruction *code,
				 const struct eustall_role *roles, const uint32_t *places,
				 uint32_t count);
/** Whether a reader would miss the samples whose lines are not trusted. */
bool eustall_view_lacks_many_sites(const struct eustall_kernel_view *view);
/** The name of the file in its label, if that hands all stores to a functor. Else NULL. */
const char *eustall_view_wrapper_file(const struct eustall_kernel_view *view);
/** Once its operations are known. */
struct eustall_error *eustall_view_distrust_columns(struct eustall_kernel_view *view);
/** From its names and its listing. */
enum eustall_kernel_origin eustall_view_find_origin(const struct eustall_kernel_view *view,
						    struct eustall_store *store);
/** Whether the files of its listing alone show an origin that misplaces instructions. */
bool eustall_view_lines_may_mislead(const struct eustall_kernel_view *view);
/** Its places and their sites, and the waits that another tool gave. Only this needs the store. */
struct eustall_error *eustall_view_read(struct eustall_view_draft *draft,
					struct eustall_store *store,
					struct eustall_view_names *names);
/** What the passes of isa/ find: classes, operations, loops and waits. */
struct eustall_error *eustall_view_explain(struct eustall_view_draft *draft);
/**
 * A part of that: the summaries of its loops and its body.
 *
 * @param active,runs As for eustall_find_weights().
 */
struct eustall_error *eustall_view_summarize(struct eustall_kernel_view *view,
					     struct eustall_program *program,
					     const uint64_t *active,
					     const struct eustall_loop_run *runs);
/** Weigh the waits, and move their stalls to the causes. */
struct eustall_error *eustall_view_blame(struct eustall_view_draft *draft);

/** Put a whole view into the tables that are there for users of SQL. */
void eustall_view_save(const struct eustall_kernel_view *view, struct eustall_store *store);
/** Keep only what rankings show, so that memory follows the samples and not the code. */
struct eustall_error *eustall_view_trim(struct eustall_kernel_view *view,
					struct eustall_intern *texts);
