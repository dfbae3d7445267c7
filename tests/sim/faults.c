/*
 * A preloaded library that makes one program's allocations or writes fail.
 *
 * It is driven through a shared file mapping that tests/cli/faults.py fills in and reads back.
 */
#include "interpose.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

ALLOW_ASAN_BEHIND_US

enum kind {
	FAIL_ALLOCATION = 1,
	FAIL_WRITE,
	FILL_DISK,
	BLOCK_WRITE
};

struct fault {
	/* @at counts calls from 1, or for FILL_DISK is the room in bytes. */
	uint64_t kind, at, lasting, error, block_ms;
	uint64_t seen, fired;
	char program[64];
};

extern bool eustall_sim_is_inside(void) __attribute__((weak));
extern void lsan_ignore_object(const void *memory) __asm__("__lsan_ignore_object")
	__attribute__((weak));

static struct fault *fault;
static pid_t victim;
static __thread __attribute__((tls_model("initial-exec"))) bool spared;
static struct stat standard_output;
static ssize_t (*stdio_write)(FILE *, const void *, ssize_t);

static bool is_armed(enum kind kind)
{
	return fault && fault->kind == kind && !spared &&
	       !(eustall_sim_is_inside && eustall_sim_is_inside()) && getpid() == victim;
}

static bool fire(void)
{
	__atomic_add_fetch(&fault->fired, 1, __ATOMIC_RELAXED);
	errno = (int)fault->error;
	return true;
}

static bool is_due(enum kind kind)
{
	if (!is_armed(kind))
		return false;
	uint64_t call = __atomic_add_fetch(&fault->seen, 1, __ATOMIC_RELAXED);
	return (call == fault->at || (fault->lasting && call > fault->at)) && fire();
}

/* libdw 0.188 uses each unit's table of abbreviations without checking that it got one. */
static bool is_unchecked(size_t size, const void *caller)
{
	Dl_info library;
	return size == 672 && dladdr(caller, &library) && strstr(library.dli_fname, "/libdw");
}

/* A sanitizer's runtime asks this for each new thread, and dies if it fails. */
INTERPOSE int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
	spared = true;
	int code = NEXT(pthread_getattr_np)(thread, attributes);
	spared = false;
	return code;
}

/* libdrm does not check its allocations here: it crashes, or leaves a device out. */
INTERPOSE int drmGetDevices2(uint32_t flags, void *devices, int room);
int drmGetDevices2(uint32_t flags, void *devices, int room)
{
	spared = true;
	int count = NEXT(drmGetDevices2)(flags, devices, room);
	spared = false;
	return count;
}

INTERPOSE void *malloc(size_t size)
{
	if (!fault || !is_unchecked(size, __builtin_return_address(0)))
		return is_due(FAIL_ALLOCATION) ? NULL : NEXT(malloc)(size);
	void *table = NEXT(malloc)(size);
	/* libdw also leaks it if its next allocation fails. */
	if (lsan_ignore_object)
		lsan_ignore_object(table);
	return table;
}

INTERPOSE void *calloc(size_t count, size_t size)
{
	return is_due(FAIL_ALLOCATION) ? NULL : NEXT(calloc)(count, size);
}

INTERPOSE void *realloc(void *memory, size_t size)
{
	return size && is_due(FAIL_ALLOCATION) ? NULL : NEXT(realloc)(memory, size);
}

INTERPOSE void *aligned_alloc(size_t alignment, size_t size)
{
	return is_due(FAIL_ALLOCATION) ? NULL : NEXT(aligned_alloc)(alignment, size);
}

INTERPOSE int posix_memalign(void **memory, size_t alignment, size_t size)
{
	return is_due(FAIL_ALLOCATION) ? ENOMEM : NEXT(posix_memalign)(memory, alignment, size);
}

/* Messages must still get out, and pipes between threads do not fail in real life. */
static bool is_output(int fd)
{
	struct stat status;
	if (!fault || fd == STDERR_FILENO || fstat(fd, &status))
		return false;
	return S_ISREG(status.st_mode) ||
	       (status.st_dev == standard_output.st_dev && status.st_ino == standard_output.st_ino);
}

static bool operation_fails(void)
{
	if (is_due(BLOCK_WRITE)) {
		struct timespec left = { .tv_sec = (time_t)(fault->block_ms / 1000),
					 .tv_nsec = (long)(fault->block_ms % 1000 * 1000000) };
		while (nanosleep(&left, &left))
			continue;
	}
	return is_due(FAIL_WRITE);
}

/* How much of a write gets through, or -1. A disk that fills takes a short write first. */
static ssize_t admit(int fd, size_t size)
{
	if (!size || !is_output(fd))
		return (ssize_t)size;
	if (operation_fails())
		return -1;
	if (!is_armed(FILL_DISK))
		return (ssize_t)size;

	uint64_t used = __atomic_fetch_add(&fault->seen, size, __ATOMIC_RELAXED);
	if (used + size <= fault->at)
		return (ssize_t)size;
	fire();
	return used < fault->at ? (ssize_t)(fault->at - used) : -1;
}

INTERPOSE ssize_t write(int fd, const void *data, size_t size)
{
	ssize_t admitted = admit(fd, size);
	return admitted < 0 ? -1 : NEXT(write)(fd, data, (size_t)admitted);
}

INTERPOSE ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
	ssize_t admitted = admit(fd, size);
	return admitted < 0 ? -1 : NEXT(pwrite)(fd, data, (size_t)admitted, offset);
}

INTERPOSE_ALIAS(pwrite64, pwrite);

/* Writing only the first piece is a short write, which every caller must expect. */
INTERPOSE ssize_t writev(int fd, const struct iovec *pieces, int count)
{
	for (int i = 0; i < count && is_output(fd); i++) {
		if (pieces[i].iov_len)
			return write(fd, pieces[i].iov_base, pieces[i].iov_len);
	}
	return NEXT(writev)(fd, pieces, count);
}

INTERPOSE int fsync(int fd)
{
	return is_output(fd) && operation_fails() ? -1 : NEXT(fsync)(fd);
}

INTERPOSE int fdatasync(int fd)
{
	return is_output(fd) && operation_fails() ? -1 : NEXT(fdatasync)(fd);
}

INTERPOSE int renameat2(int from_directory, const char *from, int to_directory, const char *to,
			unsigned flags)
{
	return operation_fails() ? -1
				 : NEXT(renameat2)(from_directory, from, to_directory, to, flags);
}

INTERPOSE int renameat(int from_directory, const char *from, int to_directory, const char *to)
{
	return renameat2(from_directory, from, to_directory, to, 0);
}

INTERPOSE int rename(const char *from, const char *to)
{
	return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

INTERPOSE int linkat(int from_directory, const char *from, int to_directory, const char *to,
		     int flags)
{
	return operation_fails() ? -1 : NEXT(linkat)(from_directory, from, to_directory, to, flags);
}

INTERPOSE int link(const char *from, const char *to)
{
	return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

static ssize_t write_for_stdio(FILE *file, const void *data, ssize_t size)
{
	ssize_t admitted = admit(file->_fileno, (size_t)size);
	ssize_t written = admitted > 0 ? stdio_write(file, data, admitted) : 0;
	if (admitted < size) {
		file->_flags |= _IO_ERR_SEEN;
		errno = (int)fault->error;
	}
	return written;
}

static _Noreturn void give_up(const char *what)
{
	fprintf(stderr, "eustall-faults: cannot %s\n", what);
	_exit(98);
}

/* glibc's streams do not call write() by name, but through this table of functions. */
static void intercept_stdio(void)
{
	enum {
		TABLE_SLOTS = 21
	};
	void **table = dlsym(RTLD_NEXT, "_IO_file_jumps");
	stdio_write = dlsym(RTLD_NEXT, "_IO_file_write");
	for (void **slot = table; table && slot < table + TABLE_SLOTS; slot++) {
		if (*slot != (void *)stdio_write)
			continue;
		char *page = (char *)slot - (uintptr_t)slot % (uintptr_t)getpagesize();
		if (mprotect(page, 1, PROT_READ | PROT_WRITE))
			break;
		*slot = (void *)write_for_stdio;
		return;
	}
	give_up("reach the writes of stdio");
}

__attribute__((constructor)) static void arm(void)
{
	const char *path = getenv("EUSTALL_FAULT");
	if (!path)
		return;
	int fd = open(path, O_RDWR | O_CLOEXEC);
	struct fault *shared =
		mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		give_up("map the file named by EUSTALL_FAULT");
	close(fd);
	if (strcmp(shared->program, program_invocation_short_name) != 0)
		return;

	if (shared->kind != FAIL_ALLOCATION)
		intercept_stdio();
	fstat(STDOUT_FILENO, &standard_output);
	victim = getpid();
	fault = shared;
}
