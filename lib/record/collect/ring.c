#include "collect/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>

/* Anything but ordinary memory that cannot shrink could block a read or fault in the mapping. */
static bool is_sealed_memory(int fd)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct statfs filesystem;
	return seals >= 0 && (seals & F_SEAL_SHRINK) && fstatfs(fd, &filesystem) == 0 &&
	       filesystem.f_type == TMPFS_MAGIC;
}

static bool map_ring(int received, struct eustall_ring *ret)
{
	struct stat status;
	if (!is_sealed_memory(received) || fstat(received, &status) < 0)
		return false;
	off_t capacity = status.st_size - EUSTALL_RING_GRANULE_BYTES;
	if (capacity <= 0 || capacity > EUSTALL_RING_MAX_BYTES ||
	    capacity % EUSTALL_RING_GRANULE_BYTES)
		return false;

	/* The received descriptor shares the process's lock; one opened anew can test for it. */
	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", received);
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return false;
	void *header = mmap(NULL, sizeof(*ret->header), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (header == MAP_FAILED) {
		close(fd);
		return false;
	}
	off_t launch_bytes = (off_t)eustall_launch_area_bytes(status.st_size);
	void *launches = launch_bytes ? mmap(NULL, sizeof(*ret->launches), PROT_READ | PROT_WRITE,
					     MAP_SHARED, fd, status.st_size - launch_bytes)
				      : MAP_FAILED;
	*ret = (struct eustall_ring){ fd, header, capacity - launch_bytes,
				      launches == MAP_FAILED ? NULL : launches };
	return true;
}

/* Takes as long wherever the first difference is. */
static bool knows_token(const struct eustall_hook_hello *hello, const char *token)
{
	unsigned difference = 0;
	for (size_t i = 0; i < sizeof(hello->token); i++)
		difference |= (unsigned char)(hello->token[i] ^ token[i]);
	return difference == 0;
}

enum eustall_hello_result eustall_ring_receive(int connection, const char *token,
					       struct eustall_ring *ret)
{
	struct eustall_hook_hello hello;
	/* Without padding there is room for one descriptor only; the kernel closes any others. */
	_Alignas(struct cmsghdr) char control[CMSG_LEN(sizeof(int))];
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &hello, sizeof(hello) },
		.msg_iovlen = 1,
		.msg_control = control,
		.msg_controllen = sizeof(control),
	};
	ssize_t size = recvmsg(connection, &message, MSG_CMSG_CLOEXEC);
	if (size < 0)
		return errno == EAGAIN ? EUSTALL_HELLO_PENDING : EUSTALL_HELLO_REFUSED;

	int received EUSTALL_AUTO(close) = -1;
	const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
	if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == sizeof(control))
		memcpy(&received, CMSG_DATA(rights), sizeof(received));
	if (size != sizeof(hello) || !knows_token(&hello, token))
		return EUSTALL_HELLO_REFUSED;
	return hello.version == EUSTALL_HOOK_VERSION && map_ring(received, ret)
		       ? EUSTALL_HELLO_ACCEPTED
		       : EUSTALL_HELLO_FAILED;
}

bool eustall_ring_is_orphaned(const struct eustall_ring *ring)
{
	return flock(ring->fd, LOCK_SH | LOCK_NB) == 0;
}

static off_t file_offset(const struct eustall_ring *ring, uint64_t position)
{
	return (off_t)(EUSTALL_RING_GRANULE_BYTES + position % ring->capacity);
}

/* How much of `size` bytes at `position` lies before the point where the ring wraps. */
static uint64_t before_wrap(const struct eustall_ring *ring, uint64_t position, uint64_t size)
{
	return EUSTALL_MIN(size, ring->capacity - position % ring->capacity);
}

bool eustall_ring_read(struct eustall_ring *ring, uint64_t end, void *data, uint64_t size)
{
	uint64_t unread = end - ring->position;
	if (unread > ring->capacity || size > unread)
		return false;
	for (uint64_t done = 0; data && done < size;) {
		uint64_t position = ring->position + done;
		ssize_t got = pread(ring->fd, (char *)data + done,
				    before_wrap(ring, position, size - done),
				    file_offset(ring, position));
		if (got <= 0)
			return false;
		done += got;
	}
	ring->position += size;
	return true;
}

void eustall_ring_free_pages(struct eustall_ring *ring)
{
	uint64_t end = ring->position - ring->position % EUSTALL_RING_GRANULE_BYTES;
	while (ring->freed < end) {
		uint64_t size = before_wrap(ring, ring->freed, end - ring->freed);
		fallocate(ring->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  file_offset(ring, ring->freed), (off_t)size);
		ring->freed += size;
	}
	ring->header->freed = ring->freed;
}

void eustall_ring_deinit(struct eustall_ring *ring)
{
	if (!ring->header)
		return;
	munmap(ring->header, sizeof(*ring->header));
	if (ring->launches)
		munmap(ring->launches, sizeof(*ring->launches));
	close(ring->fd);
	ring->header = NULL;
}
