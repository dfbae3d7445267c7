/* Memory, time and files, for the library and for sim-submit. */
#include "sim.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	EXIT_BROKEN_SIMULATION = 98
};

void sim_die(const char *format, ...)
{
	char message[PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	fprintf(stderr, "eustall-sim: %s\n", message);
	_exit(EXIT_BROKEN_SIMULATION);
}

void *sim_alloc(size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size);
	if (!memory)
		sim_die("out of memory");
	return memory;
}

uint64_t sim_now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 * SIM_MS + (uint64_t)now.tv_nsec;
}

/* SplitMix64 */
uint64_t sim_random(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15;
	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

void sim_path(char path[PATH_MAX], const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	int length = vsnprintf(path, PATH_MAX, format, arguments);
	va_end(arguments);
	if (length >= PATH_MAX)
		sim_die("path too long: %s", path);
}

void sim_find_directory(char directory[PATH_MAX])
{
	const char *scenario = getenv("EUSTALL_SIM");
	const char *chosen = getenv("EUSTALL_SIM_DIR");
	if (!scenario)
		sim_die("EUSTALL_SIM does not name a scenario");

	char path[PATH_MAX];
	sim_path(path, chosen ? "%s/" : "%s.state/", chosen ? chosen : scenario);
	sim_make_parents(path);
	if (!realpath(path, directory))
		sim_die("cannot use %s: %s", path, strerror(errno));
}

/* Returns the text from @offset on, or NULL if there is no such file. */
char *sim_read_file(const char *path, off_t offset)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;

	off_t end = lseek(fd, 0, SEEK_END);
	size_t size = end > offset ? (size_t)(end - offset) : 0;
	char *text = sim_alloc(size + 1, 1);
	if (pread(fd, text, size, offset) < 0)
		sim_die("cannot read %s: %s", path, strerror(errno));
	close(fd);
	return text;
}

/* One write, so that the lines of several processes do not mix. */
void sim_append(const char *path, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		sim_die("cannot write %s: %s", path, strerror(errno));
	close(fd);
}

void sim_make_parents(const char *path)
{
	char parent[PATH_MAX];
	sim_path(parent, "%s", path);
	for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(parent, 0777);
		*slash = '/';
	}
}

/* A futex that all processes share, so that an idle worker can sleep until work comes. */
uint32_t *sim_map_doorbell(const char *directory)
{
	char path[PATH_MAX];
	sim_path(path, "%s/doorbell", directory);
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (fd < 0 || ftruncate(fd, sizeof(uint32_t)))
		sim_die("cannot create %s: %s", path, strerror(errno));

	void *doorbell = mmap(NULL, sizeof(uint32_t), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (doorbell == MAP_FAILED)
		sim_die("cannot map %s: %s", path, strerror(errno));
	close(fd);
	return doorbell;
}

void sim_ring_doorbell(uint32_t *doorbell)
{
	__atomic_add_fetch(doorbell, 1, __ATOMIC_SEQ_CST);
	syscall(SYS_futex, doorbell, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}
