#include "collect/build_time.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/source_text.h"
#include "collect/source_files.h"

#define MAX_MAPS_BYTES (64 << 20)
#define MAX_BINARIES 2048
#define MAX_SEARCHED_BYTES (256 << 20)

struct binary {
	const char *path;
	struct stat status;
};

void eustall_list_binaries(uint32_t pid, struct eustall_buffer *list)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%u/maps", pid);
	struct eustall_buffer maps EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_read_file(path, MAX_MAPS_BYTES, &maps);
	for (char *rest = error ? NULL : (char *)maps.data, *line; (line = strsep(&rest, "\n"));)
		if (strstr(line, " r-xp ") && strchr(line, '/'))
			eustall_buffer_put_string(list, strchr(line, '/'));
	/* Unlike its path, this leads to a program that has been rebuilt since it started. */
	snprintf(path, sizeof(path), "/proc/%u/exe", pid);
	if (!error && maps.size)
		eustall_buffer_put_string(list, path);
	eustall_buffer_put_string(list, "");
}

static int compare_ages(const void *left, const void *right)
{
	const struct binary *a = left, *b = right;
	return EUSTALL_COMPARE(eustall_changed_ns(&b->status), eustall_changed_ns(&a->status));
}

static bool names(const struct binary *binary, const char *symbol)
{
	int fd EUSTALL_AUTO(close) = open(binary->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	size_t size = (size_t)binary->status.st_size;
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return false;
	bool is_found = memmem(bytes, size, symbol, strlen(symbol));
	munmap(bytes, size);
	return is_found;
}

bool eustall_was_built_before(struct eustall_cursor list, const char *symbol, int64_t unix_ns)
{
	struct binary binaries[MAX_BINARIES];
	size_t count = 0;
	for (struct binary next; *(next.path = eustall_cursor_string(&list));) {
		if (!eustall_source_look(next.path, SIZE_MAX, &next.status))
			continue;
		if (eustall_changed_ns(&next.status) >= unix_ns || count == MAX_BINARIES)
			return false;
		binaries[count++] = next;
	}
	/* One's own code is the likeliest to be new. */
	qsort(binaries, count, sizeof(*binaries), compare_ages);
	size_t searched_bytes = 0;
	for (size_t i = 0; i < count && searched_bytes < MAX_SEARCHED_BYTES; i++) {
		if (names(&binaries[i], symbol))
			return true;
		searched_bytes += (size_t)binaries[i].status.st_size;
	}
	return false;
}
