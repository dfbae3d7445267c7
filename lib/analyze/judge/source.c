#include "judge/source.h"

#include <errno.h>
#include <string.h>

#include "judge/phrase.h"
#include "judge/source_tree.h"
#include "store/code.h"

struct entry {
	struct eustall_source source;
	struct eustall_buffer text;
};

struct eustall_sources {
	struct eustall_store *store;
	const char *directory;
	/** File ids, numbered as `entries`. */
	struct eustall_intern ids;
	EUSTALL_ARRAY(struct entry *) entries;
	struct eustall_intern names;
	/** NULL until a file is needed that the store has no text for. */
	struct eustall_source_tree *tree;
};

struct eustall_error *eustall_sources_create(struct eustall_store *store, const char *directory,
					     struct eustall_sources **ret)
{
	*ret = malloc(sizeof(**ret));
	if (!*ret)
		return eustall_error_nomem();
	**ret = (struct eustall_sources){ store, directory ? directory : "." };
	return NULL;
}

static void entry_destroy(struct entry *entry)
{
	free(entry->source.lines.items);
	free(entry->source.found_path);
	free(entry->source.problem);
	eustall_buffer_deinit(&entry->text);
	free(entry);
}
EUSTALL_DEFINE_AUTO(struct entry, entry_destroy)

void eustall_sources_destroy(struct eustall_sources *sources)
{
	if (!sources)
		return;
	for (size_t i = 0; i < sources->entries.count; i++)
		entry_destroy(sources->entries.items[i]);
	free(sources->entries.items);
	eustall_source_tree_destroy(sources->tree);
	eustall_intern_deinit(&sources->names);
	eustall_intern_deinit(&sources->ids);
	free(sources);
}

static const char *last_component(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

static struct eustall_error *search(struct eustall_sources *sources)
{
	EUSTALL_FOR_EACH(file, eustall_select_files_without_text(sources->store)) {
		const char *name = last_component(file->path);
		uint32_t id;
		EUSTALL_TRY(eustall_intern_add(&sources->names, name, strlen(name) + 1, &id));
	}
	EUSTALL_TRY(eustall_store_check(sources->store));
	return eustall_source_tree_search(sources->directory, &sources->names, &sources->tree);
}

/* Steps back over the component before `*end`, passing over "." and doubled slashes. */
static size_t previous_component(const char *start, const char **end)
{
	for (;;) {
		while (*end > start && (*end)[-1] == '/')
			--*end;
		size_t length = 0;
		for (; *end > start && (*end)[-1] != '/'; --*end)
			length++;
		if (length != 1 || **end != '.')
			return length;
	}
}

/* Two for each component that the ends share, and one if that is all of the candidate. */
static int match_score(const char *wanted, const char *candidate)
{
	const char *wanted_end = wanted + strlen(wanted);
	const char *candidate_end = candidate + strlen(candidate);
	for (int score = 0;; score += 2) {
		size_t length = previous_component(candidate, &candidate_end);
		if (!length)
			return score + 1;
		if (previous_component(wanted, &wanted_end) != length ||
		    memcmp(wanted_end, candidate_end, length) != 0)
			return score;
	}
}

static struct eustall_error *set_problem(struct entry *entry, struct eustall_phrase problem)
{
	eustall_buffer_deinit(&entry->text);
	entry->text = (struct eustall_buffer){ 0 };
	entry->source.problem = strdup(problem.text);
	return entry->source.problem ? NULL : eustall_error_nomem();
}

/* Reads the candidates that have this score. Copies of one file are no ambiguity. */
static struct eustall_error *read_best(struct eustall_sources *sources, const char *path,
				       int best_score, struct entry *entry)
{
	size_t count;
	const char *const *candidates =
		eustall_source_tree_find(sources->tree, last_component(path), &count);
	const char *first = NULL;
	for (size_t i = 0; i < count; i++) {
		if (match_score(path, candidates[i]) < best_score)
			continue;
		struct eustall_buffer copy EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
		struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
			eustall_source_tree_read(sources->tree, candidates[i],
						 first ? &copy : &entry->text);
		if (eustall_error_is_nomem(error))
			return EUSTALL_TAKE(error);
		if (error)
			return set_problem(entry, eustall_phrase("No source: %s.", error->message));
		if (!first)
			first = candidates[i];
		else if (copy.size != entry->text.size ||
			 memcmp(copy.data, entry->text.data, copy.size) != 0)
			return set_problem(entry,
					   eustall_phrase("The source is ambiguous: %s and %s fit "
							  "equally well. Narrow --source-dir.",
							  first, candidates[i]));
	}
	if (entry->text.size && memchr(entry->text.data, '\0', entry->text.size))
		return set_problem(entry, eustall_phrase("No source: %s is not text.", first));
	char *found;
	if (asprintf(&found, "%s/%s", sources->directory, first) < 0)
		return eustall_error_nomem();
	entry->source.found_path = found;
	return NULL;
}

static struct eustall_error *read_from_directory(struct eustall_sources *sources, const char *path,
						 struct entry *entry)
{
	struct eustall_phrase name = eustall_phrase_name(last_component(path));
	if (!eustall_is_source_name(last_component(path)))
		return set_problem(entry, eustall_phrase("%s is not named like a source file, so "
							 "it is not read.",
							 name.text));
	if (!sources->tree)
		EUSTALL_TRY(search(sources));

	size_t count;
	const char *const *candidates =
		eustall_source_tree_find(sources->tree, last_component(path), &count);
	int best_score = 0;
	for (size_t i = 0; i < count; i++) {
		int score = match_score(path, candidates[i]);
		best_score = EUSTALL_MAX(best_score, score);
	}
	if (count)
		return read_best(sources, path, best_score, entry);
	return set_problem(
		entry,
		eustall_phrase("%s was not found beneath %s%s. Give --source-dir, or record with "
			       "--embed-source.",
			       name.text,
			       strcmp(sources->directory, ".") != 0 ? sources->directory
								    : "the current directory",
			       eustall_source_tree_is_whole(sources->tree)
				       ? ""
				       : ", which is too large to search in full"));
}

/* The text ends with a NUL, and gets one in place of each line ending. */
static struct eustall_error *split_lines(struct entry *entry)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	char *line = (char *)entry->text.data;
	if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
		line += strlen(byte_order_mark);
	while (*line) {
		EUSTALL_TRY(EUSTALL_APPEND(&entry->source.lines, line));
		char *end = line + strcspn(line, "\r\n");
		line = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
		*end = '\0';
	}
	return NULL;
}

static struct eustall_error *load(struct eustall_sources *sources, int64_t file_id,
				  struct entry *entry)
{
	EUSTALL_ROWS(file) = eustall_select_file(sources->store, file_id);
	if (!eustall_rows_next(file)) {
		EUSTALL_TRY(set_problem(entry, eustall_phrase("The source file is unknown.")));
	} else if (!file->text) {
		EUSTALL_TRY(read_from_directory(sources, file->path, entry));
	} else {
		eustall_buffer_put(&entry->text, file->text, strlen(file->text) + 1);
		EUSTALL_TRY(eustall_buffer_check(&entry->text));
	}
	EUSTALL_TRY(eustall_store_check(sources->store));
	return entry->text.data ? split_lines(entry) : NULL;
}

struct eustall_error *eustall_sources_get(struct eustall_sources *sources, int64_t file_id,
					  const struct eustall_source **ret)
{
	uint32_t index = eustall_intern_find(&sources->ids, &file_id, sizeof(file_id));
	if (index == EUSTALL_NOT_FOUND) {
		struct entry *entry EUSTALL_AUTO(entry_destroy) = calloc(1, sizeof(*entry));
		if (!entry)
			return eustall_error_nomem();
		EUSTALL_TRY(load(sources, file_id, entry));
		EUSTALL_TRY(EUSTALL_RESERVE(&sources->entries, 1));
		EUSTALL_TRY(eustall_intern_add(&sources->ids, &file_id, sizeof(file_id), &index));
		sources->entries.items[sources->entries.count++] = EUSTALL_TAKE(entry);
	}
	*ret = &sources->entries.items[index]->source;
	return NULL;
}
