/* The recorder's end of one process's ring; see hook/protocol.h. */
#pragma once

#include "base/bytes.h"
#include "hook/protocol.h"

struct eustall_ring {
	int fd;
	struct eustall_ring_header *header;
	uint64_t capacity;
	/** May be NULL. */
	struct eustall_launch_area *launches;
	/* Our own copies: the process can write to the header. */
	uint64_t position;
	uint64_t freed;
};

enum eustall_hello_result {
	EUSTALL_HELLO_ACCEPTED,
	EUSTALL_HELLO_PENDING,
	EUSTALL_HELLO_REFUSED,
	/** It has the token, but its ring cannot be used. */
	EUSTALL_HELLO_FAILED,
};

/** Take the ring from a connection, if it comes with the right token. */
enum eustall_hello_result eustall_ring_receive(int connection, const char *token,
					       struct eustall_ring *ret);

/** Whether the process has died or called exec. It has then written all that it ever will. */
bool eustall_ring_is_orphaned(const struct eustall_ring *ring);

/** Copy the next bytes, which must come before position `end`. NULL skips them. */
bool eustall_ring_read(struct eustall_ring *ring, uint64_t end, void *data, uint64_t size);

/** Give back the memory of what has been read. */
void eustall_ring_free_pages(struct eustall_ring *ring);

void eustall_ring_deinit(struct eustall_ring *ring);
