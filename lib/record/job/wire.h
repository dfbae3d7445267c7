/* Between host and guest. A guest sends its rank's number as a uint32_t, and gets one reply. */
#pragma once

#include "job/job.h"

struct eustall_job_reply {
	bool is_recording;
	/** The host cannot see the guest's process, and watches the connection instead. */
	bool keep_connection;
	struct eustall_invitation invitation;
};

/** Takes over `listener`, also on failure. */
struct eustall_error *eustall_host_create(int listener, const struct eustall_rank *rank,
					  struct eustall_host **ret);
