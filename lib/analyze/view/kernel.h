/*
 * The one view of a kernel that every report reads: its instructions with their source positions
 * and samples, what each does, its loops, and what its stalls wait for. The addresses of one kind
 * that have no kernel have such a view too, with samples alone.
 */
#pragma once

#include "base/bytes.h"
#include "isa/program.h"
#include "store/code.h"
#include "store/detail.h"
#include "view/names.h"
#include "view/origin.h"
#include "view/summary.h"

/** In place of a class, where there is no instruction or no text. */
#define EUSTALL_UNKNOWN_CLASS EUSTALL_CLASS_COUNT

/** A position in the source. The line and the column are 0 if unknown. */
struct eustall_view_frame {
	const struct eustall_view_function *function;
	const struct eustall_view_file *file;
	uint32_t line, column;
};

/** In place of the depth of a site. Saved databases have these numbers. */
enum {
	/** A library added it around the user's code, so it counts for the kernel's first line. */
	EUSTALL_SITE_AT_START = -1,
	/** The line table is not to be trusted here, so it has no line. */
	EUSTALL_NO_SITE = -2,
};

/** An instruction, or an offset or a bare address that has samples. */
struct eustall_view_place {
	/** EUSTALL_NULL for a bare address. */
	int64_t offset;
	int64_t samples;
	/* Where the view keeps these. Read them with the functions below. */
	uint32_t counts, text, operation, first_frame;
	/** Its own position and the calls through which it was inlined. At least 1. */
	uint16_t frame_count;
	/** The frame that is its site, or one of the above. */
	int16_t site_depth;
	/** 0 if unknown. */
	uint8_t size_bytes;
	enum eustall_class class;
	bool is_instruction, is_sampled;
	/** Only in a kernel that is summarized. */
	enum eustall_mix mix;
	enum eustall_purpose purpose;
};

/** It has no offset, text or class, and the first of a view's frames, which is all unknown. */
extern const struct eustall_view_place eustall_unknown_place;

struct eustall_view_loop {
	/** The end is the offset of the instruction that branches back. */
	int64_t start_offset, end_offset;
	/** Of its last instruction that has a line. */
	struct eustall_view_frame site;
	/** 1 for an outermost loop. */
	uint32_t depth;
	/** A library added it around the user's code. */
	bool in_library;
	/** A barrier or a fence, so that others can change memory between its turns. */
	bool has_barrier;
	/** It, or a loop around it, has a prefetch. */
	bool prefetches;
	bool is_sampled;
	/** With those of its inner loops. */
	int64_t samples;
	/** Without those of the hot loops in it. */
	int64_t own_samples;
	struct eustall_loop_run run;
	struct eustall_summary summary;
};

/** What an instruction does, unless that is plain arithmetic or waiting. */
struct eustall_view_operation {
	/** The innermost, or NULL. */
	const struct eustall_view_loop *loop;
	/** Of loads that are in flight together, the offset of the first; else EUSTALL_NULL. */
	int64_t flight;
	/** It runs for lanes that are switched off, too. */
	bool ignores_mask;
	/** It is known to be a spill or a reload. Only in a kernel that is summarized. */
	bool is_spill;
	/** The rest is for loads, stores, prefetches and atomics. */
	bool has_access;
	/** One address serves the thread, as in a 1D or a 2D block. */
	bool is_block;
	/** It loads the bounds, strides or address of an array, and none of its elements. */
	bool reads_descriptor;
	/** That is a descriptor of Vulkan, and not of Fortran. */
	bool reads_descriptor_set;
	/** Nothing tells it from the accesses that Mesa adds to trace rays. */
	bool may_serve_rays;
	/** Its address comes from such loads, and from no others. */
	bool follows_descriptor;
	/** The column of its site may be that of another access. */
	bool shares_column;
	enum eustall_feed feeds;
	struct eustall_access access;
	struct eustall_rectangle block;
};

/** One place may be waiting for another. Both are indexes. */
struct eustall_view_wait {
	uint32_t waiter, cause;
	/** The part of the waiter's stalls that goes to this cause. */
	int64_t stalls;
	/** Among the candidates, by how often each one's path ran. */
	uint16_t weight;
	/** How many causes this waiter has for this reason, and which of them this is, from 0. */
	uint16_t candidates, position;
	/** sbid or dist_acc. */
	enum eustall_reason reason : 8;
	/** It waits only until the cause has read its sources. */
	bool for_sources;
};

struct eustall_view_stalls {
	int64_t all;
	/** From waits with several possible causes, and from those where these lie on several
	 * lines. */
	int64_t shared, shared_by_lines;
	/** They wait until the cause has read its sources, and the others for its result. */
	int64_t for_sources;
};

/** The stalls of one reason that wait for one place. */
struct eustall_view_cause {
	/** EUSTALL_NO_INDEX for those whose cause is not known. */
	uint32_t place;
	enum eustall_reason reason;
	struct eustall_view_stalls stalls;
};

struct eustall_kernel_view {
	enum eustall_location_kind kind;
	/** For bare addresses, only the kind and the sums are set. */
	struct eustall_kernel_total_row kernel;
	/** Where its name and its label stand in the alphabet, among the kernels of the detail. */
	uint32_t name_rank, label_rank;
	/**
	 * If not, it has only what rankings show: the sampled places, their waits, the places that
	 * they may wait for, and the operations of causes.
	 */
	bool is_whole;
	/** Some instruction has been disassembled. */
	bool has_text;
	/** Of its first instruction that has a line in the user's own code. */
	struct eustall_view_frame first_site;
	/** If the kernel was not replayed, this has the reason. */
	struct eustall_work work;
	/** From its start to its end. */
	struct eustall_summary body;
	enum eustall_kernel_origin origin;

	/** In the order of their offsets, or of their recordings and addresses. */
	EUSTALL_ARRAY(struct eustall_view_place) places;
	/** In the order of their starts. */
	EUSTALL_ARRAY(struct eustall_view_loop) loops;
	/** By waiter, then sbid before dist_acc, and then by cause. */
	EUSTALL_ARRAY(struct eustall_view_wait) waits;
	/** By place, the unknown last, and then sbid before dist_acc. They add up to those stalls.
	 */
	EUSTALL_ARRAY(struct eustall_view_cause) causes;

	/* What places refer to. The counts are the store's. */
	EUSTALL_ARRAY(struct eustall_view_frame) frames;
	EUSTALL_ARRAY(struct eustall_view_operation) operations;
	struct eustall_buffer own_texts, counts;
	/** Its own, or if it is not whole, those that the run's kernels share. */
	const struct eustall_buffer *texts;
};

/** NULL without a disassembler. */
static inline const char *eustall_view_text(const struct eustall_kernel_view *view,
					    const struct eustall_view_place *place)
{
	return place->text == EUSTALL_NO_INDEX ? NULL
					       : (const char *)view->texts->data + place->text;
}

/** Innermost first, as the line table has them. Their lines may be wrong. */
static inline const struct eustall_view_frame *
eustall_view_frames(const struct eustall_kernel_view *view, const struct eustall_view_place *place)
{
	return &view->frames.items[place->first_frame];
}

/** Its innermost position outside libraries. Reports speak of this one. */
static inline struct eustall_view_frame eustall_view_site(const struct eustall_kernel_view *view,
							  const struct eustall_view_place *place)
{
	const struct eustall_view_frame *frames = eustall_view_frames(view, place);
	if (place->site_depth >= 0)
		return frames[place->site_depth];
	if (place->site_depth == EUSTALL_NO_SITE)
		return (struct eustall_view_frame){ frames->function, &eustall_unknown_file };
	return (struct eustall_view_frame){ frames->function, view->first_site.file,
					    view->first_site.line };
}

/** Its innermost position, even in a library. */
static inline struct eustall_view_frame
eustall_view_position(const struct eustall_kernel_view *view,
		      const struct eustall_view_place *place)
{
	return place->site_depth == EUSTALL_NO_SITE ? eustall_view_site(view, place)
						    : *eustall_view_frames(view, place);
}

static inline bool eustall_view_in_library(const struct eustall_kernel_view *view,
					   const struct eustall_view_place *place)
{
	return place->site_depth == EUSTALL_SITE_AT_START ||
	       eustall_view_site(view, place).file->is_library;
}

/** It lies inside an instruction, which is what a wrong base address gives. */
static inline bool eustall_view_is_misaligned(const struct eustall_kernel_view *view,
					      const struct eustall_view_place *place)
{
	return view->kernel.has_code && !place->is_instruction;
}

/** The lowest at which it was sampled, or EUSTALL_NULL. */
static inline int64_t eustall_view_address(const struct eustall_kernel_view *view,
					   const struct eustall_view_place *place)
{
	return place->is_sampled ? eustall_detail_head(&view->counts, place->counts)->address
				 : EUSTALL_NULL;
}

/** The store's id. Only a bare address has one. */
static inline int64_t eustall_view_recording(const struct eustall_kernel_view *view,
					     const struct eustall_view_place *place)
{
	return view->kind == EUSTALL_LOCATION_CODE
		       ? EUSTALL_NULL
		       : eustall_detail_head(&view->counts, place->counts)->within;
}

/** Never NULL. Arithmetic has one without a loop, a flight or an access. */
const struct eustall_view_operation *eustall_view_operation(const struct eustall_kernel_view *view,
							    const struct eustall_view_place *place);

/** Its site, for quoting it. That has no column where the column may be another access's. */
struct eustall_view_frame eustall_view_access_site(const struct eustall_kernel_view *view,
						   const struct eustall_view_place *place);

/** Without samples, no reason is known. */
struct eustall_sums eustall_view_sums(const struct eustall_kernel_view *view,
				      const struct eustall_view_place *place);

struct eustall_sums eustall_view_loop_sums(const struct eustall_kernel_view *view,
					   const struct eustall_view_loop *loop);

/** It has a tenth of the kernel's samples. */
bool eustall_view_is_busy_loop(const struct eustall_kernel_view *view,
			       const struct eustall_view_loop *loop);
/** Its own samples alone are as many. Reports summarize these loops. */
bool eustall_view_is_hot_loop(const struct eustall_kernel_view *view,
			      const struct eustall_view_loop *loop);
/** In the order of their own samples, the most first. There are at most ten. */
const struct eustall_view_loop *eustall_view_next_hot_loop(const struct eustall_kernel_view *view,
							   const struct eustall_view_loop *after);

/** NULL if no loop is hot. The body then stands for it. */
static inline const struct eustall_view_loop *
eustall_view_hottest_loop(const struct eustall_kernel_view *view)
{
	return eustall_view_next_hot_loop(view, NULL);
}

/** No loop is hot, or the code outside the hot ones has more samples than any of them. */
bool eustall_view_has_hot_body(const struct eustall_kernel_view *view);

/** Gives eustall_unknown_place for an unknown cause. */
const struct eustall_view_place *eustall_view_cause_place(const struct eustall_kernel_view *view,
							  const struct eustall_view_cause *cause);

/** The index of the first place at or after `offset`; the count if there is none. */
uint32_t eustall_view_seek(const struct eustall_kernel_view *view, int64_t offset);
/** The index of the first wait of this place or a later one; the count if there is none. */
uint32_t eustall_view_seek_waits(const struct eustall_kernel_view *view, uint32_t place);

/** As in the table `operations`, whose columns have the names of JSON's keys. */
struct eustall_operation_row eustall_view_describe(const struct eustall_kernel_view *view,
						   const struct eustall_view_place *place);

/** As in the table `loops`. The columns that are no part of a summary are null. */
struct eustall_loop_row eustall_view_describe_summary(const struct eustall_summary *summary);

/** As in the table `work`. */
struct eustall_work_row eustall_view_describe_work(const struct eustall_kernel_view *view);

/** NULL for EUSTALL_UNKNOWN_CLASS. */
static inline const char *eustall_view_class_name(enum eustall_class class)
{
	return class == EUSTALL_UNKNOWN_CLASS ? NULL : eustall_class_name(class);
}

/** A float would print with digits that mean nothing. */
static inline double eustall_view_mean(float mean)
{
	return round((double)mean * 100) / 100;
}

static inline int64_t eustall_unless_zero(int64_t number)
{
	return eustall_value_if(number, number);
}

static inline void eustall_view_stalls_add(struct eustall_view_stalls *total,
					   struct eustall_view_stalls more)
{
	total->all += more.all;
	total->shared += more.shared;
	total->shared_by_lines += more.shared_by_lines;
	total->for_sources += more.for_sources;
}
