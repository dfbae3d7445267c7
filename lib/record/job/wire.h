/*
 * Between host and guest. A guest sends a request, and gets one reply. After that the host may send
 * signals' numbers, and the guest its command's status, each as an int.
 */
#pragma once

#include "job/job.h"

struct eustall_job_request {
	uint32_t number;
	uint32_t job_wide_number;
};

struct eustall_job_reply {
	bool is_recording;
	struct eustall_invitation invitation;
};

/** Takes over `listener`, also on failure. */
struct eustall_error *eustall_host_create(int listener, const struct eustall_rank *rank,
					  struct eustall_host **ret);
