/* The functions of the C library through which a program reaches the simulated machine. */
#include "interpose.h"
#include "paths.h"
#include "render.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
 */

ALLOW_ASAN_BEHIND_US

#define REDIRECT(path) sim_redirect(path, (char[PATH_MAX]){ "" })

static long with_errno(long result)
{
	if (result >= 0)
		return result;
	errno = (int)-result;
	return -1;
}

static struct sim_gpu *gpu_at(int directory, const char *real_path, int flags)
{
	struct stat status;
	int saved = errno;
	bool found = sim_is_watching() &&
		     syscall(SYS_newfstatat, directory, real_path, &status, flags) == 0;
	errno = saved;
	return found ? sim_node_gpu(&status) : NULL;
}

static int node_errno(int directory, const char *real_path)
{
	const struct sim_gpu *gpu = gpu_at(directory, real_path, 0);
	return gpu ? gpu->node_errno : 0;
}

static int open_redirected(int directory, const char *path, int flags, mode_t mode)
{
	path = REDIRECT(path);
	int error = node_errno(directory, path);
	return error ? (int)with_errno(-error) : NEXT(openat)(directory, path, flags, mode);
}

static mode_t take_mode(int flags, va_list arguments)
{
	bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
	return has_mode ? va_arg(arguments, mode_t) : 0;
}

INTERPOSE int openat(int directory, const char *path, int flags, ...)
{
	va_list arguments;
	va_start(arguments, flags);
	mode_t mode = take_mode(flags, arguments);
	va_end(arguments);
	return open_redirected(directory, path, flags, mode);
}

INTERPOSE int open(const char *path, int flags, ...)
{
	va_list arguments;
	va_start(arguments, flags);
	mode_t mode = take_mode(flags, arguments);
	va_end(arguments);

	/* Not through openat, which ThreadSanitizer does not follow. */
	path = REDIRECT(path);
	int error = node_errno(AT_FDCWD, path);
	return error ? (int)with_errno(-error) : NEXT(open)(path, flags, mode);
}

INTERPOSE FILE *fopen(const char *path, const char *mode)
{
	return NEXT(fopen)(REDIRECT(path), mode);
}

INTERPOSE int faccessat(int directory, const char *path, int mode, int flags)
{
	path = REDIRECT(path);
	int error = mode == F_OK ? 0 : node_errno(directory, path);
	return error ? (int)with_errno(-error) : NEXT(faccessat)(directory, path, mode, flags);
}

INTERPOSE int access(const char *path, int mode)
{
	return faccessat(AT_FDCWD, path, mode, 0);
}

static int disguise_node(int result, struct stat *status)
{
	if (result == 0 && sim_node_gpu(status)) {
		status->st_mode = S_IFCHR | 0660;
		status->st_rdev = makedev(SIM_DRM_MAJOR, (unsigned)status->st_size % 256);
		status->st_size = 0;
	}
	return result;
}

INTERPOSE int fstatat(int directory, const char *path, struct stat *status, int flags)
{
	return disguise_node(NEXT(fstatat)(directory, REDIRECT(path), status, flags), status);
}

INTERPOSE int stat(const char *path, struct stat *status)
{
	return fstatat(AT_FDCWD, path, status, 0);
}

INTERPOSE int lstat(const char *path, struct stat *status)
{
	return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

INTERPOSE int fstat(int fd, struct stat *status)
{
	return disguise_node(NEXT(fstat)(fd, status), status);
}

INTERPOSE int statx(int directory, const char *path, int flags, unsigned mask, struct statx *status)
{
	return NEXT(statx)(directory, REDIRECT(path), flags, mask, status);
}

INTERPOSE ssize_t readlinkat(int directory, const char *path, char *buffer, size_t size)
{
	if (!sim_is_watching())
		return NEXT(readlinkat)(directory, path, buffer, size);

	char target[PATH_MAX];
	ssize_t length = NEXT(readlinkat)(directory, REDIRECT(path), target, sizeof(target) - 1);
	if (length < 0)
		return length;
	target[length] = '\0';
	sim_disguise_path(target);
	size = sim_min(size, strlen(target));
	memcpy(buffer, target, size);
	return (ssize_t)size;
}

INTERPOSE ssize_t readlink(const char *path, char *buffer, size_t size)
{
	return readlinkat(AT_FDCWD, path, buffer, size);
}

INTERPOSE char *realpath(const char *path, char *buffer)
{
	char resolved[PATH_MAX];
	if (!NEXT(realpath)(REDIRECT(path), resolved))
		return NULL;
	sim_disguise_path(resolved);
	return buffer ? memcpy(buffer, resolved, strlen(resolved) + 1) : strdup(resolved);
}

INTERPOSE DIR *opendir(const char *path)
{
	return NEXT(opendir)(REDIRECT(path));
}

static int clients_listed_in(DIR *directory)
{
	struct stat listed, proc;
	if (fstat(dirfd(directory), &listed) || stat("/proc", &proc) ||
	    listed.st_dev != proc.st_dev || listed.st_ino != proc.st_ino)
		return 0;
	sim_enter();
	int count = sim_client_count();
	sim_leave();
	return count;
}

/* The scenario's clients follow the real processes in /proc. */
INTERPOSE struct dirent *readdir(DIR *directory)
{
	static __thread struct dirent client;
	static __thread int clients_given;

	struct dirent *entry = NEXT(readdir)(directory);
	if (entry || !sim_is_watching())
		return entry;

	int saved = errno;
	int count = clients_listed_in(directory);
	errno = saved;
	if (!count)
		return NULL;
	if (clients_given == count) {
		clients_given = 0;
		return NULL;
	}
	client = (struct dirent){ .d_ino = 1, .d_type = DT_DIR, .d_reclen = sizeof(client) };
	snprintf(client.d_name, sizeof(client.d_name), "%d",
		 SIM_FIRST_CLIENT_PID + clients_given++);
	return &client;
}

INTERPOSE int scandir(const char *path, struct dirent ***list, int (*filter)(const struct dirent *),
		      int (*compare)(const struct dirent **, const struct dirent **))
{
	return NEXT(scandir)(REDIRECT(path), list, filter, compare);
}

static void *glob_opendir(const char *path)
{
	return opendir(path);
}

static struct dirent *glob_readdir(void *directory)
{
	return readdir(directory);
}

static void glob_closedir(void *directory)
{
	closedir(directory);
}

INTERPOSE int glob(const char *pattern, int flags, int (*on_error)(const char *, int),
		   glob_t *found)
{
	if (sim_is_watching() && !(flags & GLOB_ALTDIRFUNC)) {
		flags |= GLOB_ALTDIRFUNC;
		found->gl_opendir = glob_opendir;
		found->gl_readdir = glob_readdir;
		found->gl_closedir = glob_closedir;
		found->gl_stat = stat;
		found->gl_lstat = lstat;
	}
	return NEXT(glob)(pattern, flags, on_error, found);
}

static struct sim_gt *stream_of(int fd)
{
	return sim_is_watching() ? sim_stream_find(fd) : NULL;
}

INTERPOSE int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;
	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);

	/* On xe, Mesa 25.0 crashes if an image that it presents has no dma-buf. So -1 is one. */
	if (_IOC_TYPE(request) == 'b' && fd == -1 && sim_is_watching())
		return (int)with_errno(sim_dma_buf_ioctl((unsigned)request, argument));

	struct sim_gt *gt = _IOC_TYPE(request) == 'i' ? stream_of(fd) : NULL;
	struct sim_gpu *gpu = _IOC_TYPE(request) == 'd' ? gpu_at(fd, "", AT_EMPTY_PATH) : NULL;
	if (!gt && !gpu)
		return NEXT(ioctl)(fd, request, argument);

	sim_enter();
	int result = gt ? sim_stream_ioctl(gt, (unsigned)request)
			: sim_drm_ioctl(gpu, fd, (unsigned)request, argument);
	sim_leave();
	return (int)with_errno(result);
}

INTERPOSE void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	struct sim_gpu *gpu = fd >= 0 && offset ? gpu_at(fd, "", AT_EMPTY_PATH) : NULL;
	if (!gpu)
		return NEXT(mmap)(address, size, protection, flags, fd, offset);

	address = NEXT(mmap)(address, size, protection, flags | MAP_ANONYMOUS, -1, 0);
	if (address == MAP_FAILED)
		return address;
	sim_enter();
	int error = sim_render_map(sim_file_of(gpu, fd), (uint64_t)offset, address, size);
	sim_leave();
	if (!error)
		return address;
	munmap(address, size);
	errno = -error;
	return MAP_FAILED;
}

INTERPOSE ssize_t read(int fd, void *buffer, size_t size)
{
	struct sim_gt *gt = stream_of(fd);
	if (!gt)
		return NEXT(read)(fd, buffer, size);

	sim_enter();
	ssize_t result = gt->stream ? sim_stream_read(gt, buffer, size) : -EBADF;
	sim_leave();
	return with_errno(result);
}

INTERPOSE int uname(struct utsname *system)
{
	int result = NEXT(uname)(system);
	if (!sim_is_watching())
		return result;
	sim_enter();
	snprintf(system->release, sizeof(system->release), "%d.%d.0-simulated", sim.kernel / 100,
		 sim.kernel % 100);
	sim_leave();
	return result;
}

INTERPOSE int close(int fd)
{
	struct sim_gt *gt = stream_of(fd);
	if (gt) {
		sim_enter();
		sim_stream_close(gt);
		sim_leave();
	}
	return NEXT(close)(fd);
}

INTERPOSE_ALIAS(open64, open);
INTERPOSE_ALIAS(openat64, openat);
INTERPOSE_ALIAS(fopen64, fopen);
INTERPOSE_ALIAS(eaccess, access);
INTERPOSE_ALIAS(euidaccess, access);
INTERPOSE_ALIAS(stat64, stat);
INTERPOSE_ALIAS(lstat64, lstat);
INTERPOSE_ALIAS(fstat64, fstat);
INTERPOSE_ALIAS(fstatat64, fstatat);
INTERPOSE_ALIAS(readdir64, readdir);
INTERPOSE_ALIAS(scandir64, scandir);
INTERPOSE_ALIAS(glob64, glob);
INTERPOSE_ALIAS(mmap64, mmap);

/* Fortified variants differ only in a last argument, or in lacking the optional one. */
INTERPOSE_ALIAS(__open_2, open);
INTERPOSE_ALIAS(__open64_2, open);
INTERPOSE_ALIAS(__openat_2, openat);
INTERPOSE_ALIAS(__openat64_2, openat);
INTERPOSE_ALIAS(__read_chk, read);
INTERPOSE_ALIAS(__readlink_chk, readlink);
INTERPOSE_ALIAS(__readlinkat_chk, readlinkat);
INTERPOSE_ALIAS(__realpath_chk, realpath);

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
 */
