#include "judge/source_tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/source_text.h"

typedef EUSTALL_ARRAY(char *) path_array;

struct eustall_source_tree {
	int fd;
	const struct eustall_intern *names;
	/** For each name. */
	path_array *files;
	/** The queue of the search. The top is "". */
	path_array directories;
	size_t entries;
};

EUSTALL_DEFINE_AUTO(DIR, closedir)

bool eustall_is_source_name(const char *name)
{
	// clang-format off
	static const char *const extensions[] = {
		"cl", "clcpp", "clh", "c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx",
		"h++", "inl", "inc", "ipp", "tpp", "tcc", "cu", "cuh", "hip", "sycl", "f", "for",
		"f77", "f90", "f95", "f03", "f08", "ftn", "fpp", "py", "jl", "rs", "ispc", "isph",
		"cm", "glsl", "hlsl", "wgsl", "slang", "comp", "vert", "frag", "geom", "ll",
		"mlir", "ttir", "ttgir",
	};
	// clang-format on
	const char *dot = strrchr(name, '.');
	for (size_t i = 0; dot && name[0] != '.' && i < EUSTALL_ARRAY_SIZE(extensions); i++)
		if (strcasecmp(dot + 1, extensions[i]) == 0)
			return true;
	return false;
}

/* One step at a time, so that a directory swapped for a link after the search leads nowhere. */
static int open_beneath(const struct eustall_source_tree *tree, const char *path, int flags)
{
	int fd = openat(tree->fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	while (fd >= 0 && *path) {
		char name[NAME_MAX + 1];
		size_t length = strcspn(path, "/");
		snprintf(name, sizeof(name), "%.*s", (int)length, path);
		path += length + (path[length] == '/');
		int parent = fd;
		fd = openat(parent, name,
			    O_RDONLY | O_NOFOLLOW | O_CLOEXEC | (*path ? O_DIRECTORY : flags));
		int code = errno;
		close(parent);
		errno = code;
	}
	return fd;
}

static struct eustall_error *add_path(path_array *paths, const char *directory, const char *name)
{
	EUSTALL_TRY(EUSTALL_RESERVE(paths, 1));
	if (asprintf(&paths->items[paths->count], "%s%s%s", directory, *directory ? "/" : "",
		     name) < 0)
		return eustall_error_nomem();
	paths->count++;
	return NULL;
}

static void free_paths(path_array *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		free(paths->items[i]);
	free(paths->items);
}

static int entry_type(DIR *directory, const struct dirent *entry)
{
	struct stat status;
	if (entry->d_type == DT_UNKNOWN &&
	    fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
		return IFTODT(status.st_mode);
	return entry->d_type;
}

/* A directory that cannot be read is passed over. */
static struct eustall_error *search_directory(struct eustall_source_tree *tree, const char *path)
{
	int fd = open_beneath(tree, path, O_DIRECTORY);
	if (fd < 0)
		return NULL;
	DIR *directory EUSTALL_AUTO(closedir) = fdopendir(fd);
	if (!directory) {
		close(fd);
		return eustall_error_nomem();
	}
	for (struct dirent *entry;
	     eustall_source_tree_is_whole(tree) && (entry = readdir(directory)); tree->entries++) {
		const char *name = entry->d_name;
		int type = name[0] == '.' ? DT_UNKNOWN : entry_type(directory, entry);
		uint32_t id = eustall_intern_find(tree->names, name, strlen(name) + 1);
		if (type == DT_DIR && strlen(path) < PATH_MAX)
			EUSTALL_TRY(add_path(&tree->directories, path, name));
		else if (type == DT_REG && id != EUSTALL_NOT_FOUND && eustall_is_source_name(name))
			EUSTALL_TRY(add_path(&tree->files[id], path, name));
	}
	return NULL;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

struct eustall_error *eustall_source_tree_search(const char *directory,
						 const struct eustall_intern *names,
						 struct eustall_source_tree **ret)
{
	struct eustall_source_tree *tree EUSTALL_AUTO(eustall_source_tree_destroy) =
		calloc(1, sizeof(*tree));
	if (!tree)
		return eustall_error_nomem();
	tree->names = names;
	tree->fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (tree->fd < 0)
		return eustall_error_os(errno, "cannot open the source directory %s", directory);
	tree->files = calloc(eustall_intern_count(names) + 1, sizeof(*tree->files));
	if (!tree->files)
		return eustall_error_nomem();

	EUSTALL_TRY(add_path(&tree->directories, "", ""));
	for (size_t i = 0; i < tree->directories.count && eustall_source_tree_is_whole(tree); i++)
		EUSTALL_TRY(search_directory(tree, tree->directories.items[i]));
	for (uint32_t id = 0; id < eustall_intern_count(names); id++)
		EUSTALL_SORT(&tree->files[id], compare_paths);
	*ret = EUSTALL_TAKE(tree);
	return NULL;
}

void eustall_source_tree_destroy(struct eustall_source_tree *tree)
{
	if (!tree)
		return;
	for (uint32_t id = 0; tree->files && id < eustall_intern_count(tree->names); id++)
		free_paths(&tree->files[id]);
	free(tree->files);
	free_paths(&tree->directories);
	if (tree->fd >= 0)
		close(tree->fd);
	free(tree);
}

bool eustall_source_tree_is_whole(const struct eustall_source_tree *tree)
{
	return tree->entries < EUSTALL_MAX_SOURCE_ENTRIES;
}

const char *const *eustall_source_tree_find(const struct eustall_source_tree *tree,
					    const char *name, size_t *count_ret)
{
	uint32_t id = eustall_intern_find(tree->names, name, strlen(name) + 1);
	*count_ret = id == EUSTALL_NOT_FOUND ? 0 : tree->files[id].count;
	return *count_ret ? (const char *const *)tree->files[id].items : NULL;
}

struct eustall_error *eustall_source_tree_read(const struct eustall_source_tree *tree,
					       const char *path, struct eustall_buffer *buffer,
					       int64_t *changed_ns_ret)
{
	/* Without O_NONBLOCK, a file swapped for a pipe would never open. */
	int fd EUSTALL_AUTO(close) = open_beneath(tree, path, O_NONBLOCK);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return eustall_error_os(errno, "cannot open %s", path);
	*changed_ns_ret = eustall_changed_ns(&status);
	return eustall_read_rest(fd, path, EUSTALL_MAX_SOURCE_BYTES, buffer);
}
