#include "symbols/asm_directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/limits.h"
#include "symbols/igc_dump.h"
#include "symbols/zebin.h"

struct dump {
	uint32_t path;
	uint32_t name;
	/** The one before it with the same name, or EUSTALL_NO_INDEX. */
	uint32_t namesake;
	off_t offset;
	size_t size_bytes;
};

struct eustall_asm_directory {
	struct eustall_intern paths;
	struct eustall_intern names;
	/** For each name, the last of its dumps. */
	EUSTALL_ARRAY(uint32_t) last_dumps;
	EUSTALL_ARRAY(struct dump) dumps;
};

static struct eustall_error *add_dump(struct eustall_asm_directory *directory,
				      struct eustall_chars name, struct dump dump)
{
	char *symbol EUSTALL_AUTO(free) = strndup(name.start, eustall_chars_size(name));
	if (!symbol)
		return eustall_error_nomem();
	EUSTALL_TRY(eustall_intern_add(&directory->names, symbol, strlen(symbol) + 1, &dump.name));
	uint32_t id = dump.name;
	if (id == directory->last_dumps.count)
		EUSTALL_TRY(EUSTALL_APPEND(&directory->last_dumps, EUSTALL_NO_INDEX));
	dump.namesake = directory->last_dumps.items[id];
	directory->last_dumps.items[id] = (uint32_t)directory->dumps.count;
	return EUSTALL_APPEND(&directory->dumps, dump);
}

static struct eustall_error *add_file(struct eustall_asm_directory *directory, const char *path)
{
	struct eustall_buffer file EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(eustall_read_file(path, EUSTALL_MAX_MODULE_BYTES, &file));
	struct dump dump;
	EUSTALL_TRY(eustall_intern_add(&directory->paths, path, strlen(path) + 1, &dump.path));

	const char *start = (const char *)file.data;
	struct eustall_chars rest = { start, start + file.size };
	struct eustall_chars name;
	struct eustall_chars text;
	while (eustall_igc_dump_next(&rest, &name, &text)) {
		dump.offset = text.start - start;
		dump.size_bytes = eustall_chars_size(text);
		EUSTALL_TRY(add_dump(directory, name, dump));
	}
	return NULL;
}

EUSTALL_DEFINE_AUTO(DIR, closedir)

static struct eustall_error *add_tree(struct eustall_asm_directory *directory, const char *path,
				      bool is_root);

/* Links to files are followed, but not links to folders, which could form a loop. */
static struct eustall_error *add_entry(struct eustall_asm_directory *directory, const char *folder,
				       const char *name)
{
	char *path EUSTALL_AUTO(free) = NULL;
	if (asprintf(&path, "%s/%s", folder, name) < 0) {
		path = NULL;
		return eustall_error_nomem();
	}
	struct stat status;
	if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return add_tree(directory, path, false);
	const char *extension = strrchr(name, '.');
	if (extension && strcasecmp(extension, ".asm") == 0 && stat(path, &status) == 0 &&
	    S_ISREG(status.st_mode))
		return add_file(directory, path);
	return NULL;
}

static struct eustall_error *add_tree(struct eustall_asm_directory *directory, const char *path,
				      bool is_root)
{
	DIR *folder EUSTALL_AUTO(closedir) = opendir(path);
	/* Beside the dumps there may be folders of other users. */
	if (!folder && !is_root && errno == EACCES)
		return NULL;
	for (struct dirent *entry; folder && (errno = 0, entry = readdir(folder));) {
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			EUSTALL_TRY(add_entry(directory, path, entry->d_name));
	}
	return errno ? eustall_error_os(errno, "cannot read the folder %s", path) : NULL;
}

struct eustall_error *eustall_asm_directory_open(const char *path,
						 struct eustall_asm_directory **ret)
{
	struct eustall_asm_directory *directory EUSTALL_AUTO(eustall_asm_directory_close) =
		calloc(1, sizeof(*directory));
	if (!directory)
		return eustall_error_nomem();
	EUSTALL_TRY(add_tree(directory, path, true));
	if (!directory->dumps.count)
		return eustall_error_new("%s has no .asm file with a //.kernel line in ASCII or "
					 "UTF-8; the compiler writes them when it runs with "
					 "IGC_ShaderDumpEnable=1 and IGC_DumpToCustomDir=FOLDER",
					 path);
	*ret = EUSTALL_TAKE(directory);
	return NULL;
}

void eustall_asm_directory_close(struct eustall_asm_directory *directory)
{
	if (!directory)
		return;
	eustall_intern_deinit(&directory->paths);
	eustall_intern_deinit(&directory->names);
	free(directory->last_dumps.items);
	free(directory->dumps.items);
	free(directory);
}

/* @param text_ret The caller frees it, also after a failure. */
static struct eustall_error *fetch(const struct eustall_asm_directory *directory,
				   const struct dump *dump, char **text_ret,
				   struct eustall_chars *ret)
{
	const char *path = eustall_intern_key(&directory->paths, dump->path);
	int fd EUSTALL_AUTO(close) = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return eustall_error_os(errno, "cannot open %s", path);
	char *text = *text_ret = malloc(dump->size_bytes + 1);
	if (!text)
		return eustall_error_nomem();
	size_t size;
	EUSTALL_TRY(eustall_read_up_to(fd, path, dump->offset, text, dump->size_bytes, &size));
	*ret = (struct eustall_chars){ text, text + size };
	return NULL;
}

/* Leaves `texts` empty unless the dump fits the code. */
static struct eustall_error *read_dump(const struct eustall_asm_directory *directory,
				       const struct dump *dump, const uint8_t *code,
				       const struct eustall_listing *listing,
				       struct eustall_buffer *texts)
{
	char *memory EUSTALL_AUTO(free) = NULL;
	struct eustall_chars text = { 0 };
	EUSTALL_TRY(fetch(directory, dump, &memory, &text));
	return eustall_igc_dump_read(text, code, listing, texts);
}

struct eustall_error *eustall_asm_directory_decode(const struct eustall_asm_directory *directory,
						   const uint8_t *code,
						   struct eustall_listing *listing,
						   enum eustall_dump_match *ret)
{
	uint32_t name = eustall_intern_find(&directory->names, listing->symbol,
					    strlen(listing->symbol) + 1);
	*ret = name == EUSTALL_NOT_FOUND ? EUSTALL_DUMP_NONE : EUSTALL_DUMP_STALE;
	if (name == EUSTALL_NOT_FOUND)
		return NULL;

	struct eustall_buffer found EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (uint32_t i = directory->last_dumps.items[name]; i != EUSTALL_NO_INDEX;
	     i = directory->dumps.items[i].namesake) {
		struct eustall_buffer other EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
		EUSTALL_TRY(read_dump(directory, &directory->dumps.items[i], code, listing,
				      found.size ? &other : &found));
		if (other.size &&
		    (other.size != found.size || memcmp(other.data, found.data, found.size) != 0)) {
			*ret = EUSTALL_DUMP_AMBIGUOUS;
			return NULL;
		}
	}

	struct eustall_cursor texts = { .data = found.data, .size = found.size };
	for (size_t i = 0; eustall_cursor_left(&texts); i++) {
		*ret = EUSTALL_DUMP_MATCHED;
		listing->instructions.items[i].text = strdup(eustall_cursor_string(&texts));
		if (!listing->instructions.items[i].text)
			return eustall_error_nomem();
	}
	return NULL;
}

size_t eustall_asm_directory_count(const struct eustall_asm_directory *directory)
{
	return directory->dumps.count;
}

const char *eustall_asm_directory_symbol(const struct eustall_asm_directory *directory, size_t dump)
{
	return eustall_intern_key(&directory->names, directory->dumps.items[dump].name);
}

struct eustall_error *eustall_asm_directory_list(const struct eustall_asm_directory *directory,
						 size_t dump, struct eustall_listing **ret)
{
	char *memory EUSTALL_AUTO(free) = NULL;
	struct eustall_chars text = { 0 };
	struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(fetch(directory, &directory->dumps.items[dump], &memory, &text));
	EUSTALL_TRY(eustall_listing_create(&listing));
	EUSTALL_TRY(eustall_listing_name(listing, eustall_asm_directory_symbol(directory, dump)));
	EUSTALL_TRY(eustall_igc_dump_list(text, listing));
	*ret = EUSTALL_TAKE(listing);
	return NULL;
}

/* Beside MODULE_simd16_entry_0001.asm, the compiler writes MODULE.zeinfo. */
struct eustall_error *
eustall_asm_directory_add_payload(const struct eustall_asm_directory *directory, size_t dump,
				  struct eustall_listing *listing)
{
	const char *dump_path =
		eustall_intern_key(&directory->paths, directory->dumps.items[dump].path);
	const char *end = strstr(basename(dump_path), "_simd");
	if (!end)
		return NULL;
	char *path EUSTALL_AUTO(free) = NULL;
	if (asprintf(&path, "%.*s.zeinfo", (int)(end - dump_path), dump_path) < 0) {
		path = NULL;
		return eustall_error_nomem();
	}
	struct stat status;
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(eustall_read_file(path, EUSTALL_MAX_MODULE_BYTES, &text));
	return eustall_ze_info_add_payload(&text, listing);
}
