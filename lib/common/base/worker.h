/*
 * A child process for libraries that bad input can crash or keep busy for ever.
 *
 * It is forked at the first request at the latest, and again after each that it did not survive.
 * A death need not be the request's fault, so each gets a second child, except at its CPU limit.
 */
#pragma once

#include <sys/types.h>

#include "base/bytes.h"

/** Runs in the child. Marking `reply` as failed reports a lack of memory. */
typedef void eustall_worker_function(void *context, struct eustall_cursor *request,
				     struct eustall_buffer *reply);

/** Set the first three, and zero the rest. For one thread at a time. */
struct eustall_worker {
	eustall_worker_function *serve;
	void *context;
	/** May be NULL. It runs first in each child, which ends if it fails. */
	struct eustall_error *(*prepare)(void);
	pid_t pid;
	int socket;
	/** Set it to have the next request go to a new child. */
	bool is_outdated;
	bool is_second_try;
};

enum eustall_worker_outcome {
	EUSTALL_WORKER_ANSWERED,
	/** It ran out of CPU time or memory, or died at both tries. */
	EUSTALL_WORKER_FAILED,
	/** Send the request again. */
	EUSTALL_WORKER_DIED,
};

/** Forking is cheapest and safest before there is much memory or a second thread. */
struct eustall_error *eustall_worker_start(struct eustall_worker *worker);

/**
 * @param cpu_limit_ms Of the child's own time, so that a busy machine changes no result.
 * @param[out] answered_ret False for EUSTALL_WORKER_FAILED.
 */
struct eustall_error *eustall_worker_ask(struct eustall_worker *worker,
					 const struct eustall_buffer *request,
					 uint32_t cpu_limit_ms, struct eustall_buffer *reply,
					 bool *answered_ret);

/* The same in steps, for a caller that must not wait. There is one request at a time. */
struct eustall_error *eustall_worker_send(struct eustall_worker *worker,
					  const struct eustall_buffer *request,
					  uint32_t cpu_limit_ms);
/** Whether the reply has come, or never will. */
bool eustall_worker_is_ready(const struct eustall_worker *worker, int timeout_ms);
/** Without an answer, an empty `reply` stays empty. A lack of memory leaves it failed. */
enum eustall_worker_outcome eustall_worker_receive(struct eustall_worker *worker,
						   struct eustall_buffer *reply);

void eustall_worker_deinit(struct eustall_worker *worker);
