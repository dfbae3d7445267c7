/*
 * Puts into the trace the GPU code and the launches that the hook library sees in each process.
 *
 * Use it from one thread at a time. Nothing that a process sends is trusted, and nothing that it
 * sends makes a call fail: what cannot be used becomes a notice.
 */
#pragma once

#include "collect/embedder.h"
#include "collect/frame_names.h"
#include "collect/listings.h"
#include "collect/notice.h"
#include "trace/writer.h"

struct eustall_collector_options {
	/**
	 * For how long after its unloading code still goes into a new piece. If this is 0, there
	 * must be no pieces, and no code is kept in memory.
	 */
	int64_t linger_ns;
	eustall_module_reducer *reduce;
	bool embeds_source;
	/** Without it, no instructions are stored. */
	eustall_kernel_disassembler *disassemble;
	bool observes_launches;
	bool times_launches;
	/** Without it, no arguments are stored. They also need instructions and launches. */
	eustall_payload_judge *judge_payload;
	/** Without it, launches have no stacks. */
	eustall_call_namer *name_call;
};

struct eustall_collector;

/** Call it before there is a second thread. */
struct eustall_error *eustall_collector_create(const struct eustall_collector_options *options,
					       struct eustall_collector **ret);

/** What eustall_hook_environment() needs. Whoever knows it can add code to the trace. */
const char *eustall_collector_address(const struct eustall_collector *collector);

/**
 * Store what has arrived, and end the loads of processes that are gone. Never waits for them.
 *
 * @param origin_ns CLOCK_MONOTONIC at the trace's time 0.
 */
struct eustall_error *eustall_collector_drain(struct eustall_collector *collector,
					      struct eustall_writer *writer, int64_t origin_ns);

/** The time in the trace of the latest launch that may have gone to this GPU, or 0. */
int64_t eustall_collector_last_launch_ns(const struct eustall_collector *collector,
					 const char *pci_address);

/** Drain, and then count launches afresh, because sampling has just been paused or resumed. */
struct eustall_error *eustall_collector_note_pause(struct eustall_collector *collector,
						   struct eustall_writer *writer,
						   int64_t origin_ns);

/** Give a new piece all code that is loaded or lingers, with its original times. */
struct eustall_error *eustall_collector_begin_piece(struct eustall_collector *collector,
						    struct eustall_writer *writer,
						    int64_t origin_ns);

/** Must be given the records of every read, to know which kernels to disassemble. */
void eustall_collector_see_records(struct eustall_collector *collector, enum eustall_layout layout,
				   const uint8_t *records, size_t count);

/**
 * Write all launches, and tell whether the piece has the instructions of its sampled kernels and
 * the names of its frames. It waits for them at most until `deadline_ns`, on CLOCK_MONOTONIC.
 */
struct eustall_error *eustall_collector_complete(struct eustall_collector *collector, bool is_last,
						 int64_t deadline_ns, bool *ret);

/** Whether some sampled kernels have no instructions in the trace. */
bool eustall_collector_lacks_instructions(const struct eustall_collector *collector);
/** Whether some native frames of stacks have no names in the trace. */
bool eustall_collector_lacks_frame_names(const struct eustall_collector *collector);

/** Bit N is set if notice N has come up in this run. */
uint32_t eustall_collector_notices(const struct eustall_collector *collector);

void eustall_collector_destroy(struct eustall_collector *collector);
EUSTALL_DEFINE_AUTO(struct eustall_collector, eustall_collector_destroy)
