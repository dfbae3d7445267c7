#include "judge/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/source_text.h"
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

static struct eustall_error *set_changed(struct entry *entry, const char *path, const char *how)
{
	entry->source.has_changed = true;
	return set_problem(entry, eustall_phrase("%s %s", eustall_phrase_path(path).text, how));
}

/* The files beneath the directory that have the name of a file of the store. */
struct candidates {
	const char *wanted;
	const char *const *paths;
	size_t count;
	/** The first of those whose path fits best. */
	const char *best;
};

/* A file that cannot be read gives the entry a problem. */
static struct eustall_error *read_candidate(struct eustall_sources *sources, const char *path,
					    struct entry *entry, struct eustall_buffer *text,
					    int64_t *changed_ns_ret)
{
	text->size = 0;
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_source_tree_read(sources->tree, path, text, changed_ns_ret);
	if (eustall_error_is_nomem(error))
		return EUSTALL_TAKE(error);
	if (error)
		return set_problem(entry, eustall_phrase("No source: %s.", error->message));
	return memchr(text->data, '\0', text->size)
		       ? set_problem(entry, eustall_phrase("No source: %s is not text.", path))
		       : NULL;
}

static struct eustall_error *set_found(const struct eustall_sources *sources, const char *path,
				       struct entry *entry)
{
	char *found;
	if (asprintf(&found, "%s/%s", sources->directory, path) < 0)
		return eustall_error_nomem();
	entry->source.found_path = found;
	return NULL;
}

/* Any candidate will do. The best is tried first, and only its problem is told. */
static struct eustall_error *find_by_digest(struct eustall_sources *sources,
					    const struct candidates *candidates,
					    struct entry *entry)
{
	char *problem EUSTALL_AUTO(free) = NULL;
	for (size_t i = 0; i <= candidates->count; i++) {
		const char *path = i ? candidates->paths[i - 1] : candidates->best;
		if (i && path == candidates->best)
			continue;
		struct eustall_digest digest = { "" };
		EUSTALL_TRY(read_candidate(sources, path, entry, &entry->text, &(int64_t){ 0 }));
		if (!entry->source.problem)
			EUSTALL_TRY(eustall_source_digest((const char *)entry->text.data, &digest));
		if (strcmp(digest.hex, entry->source.digest.hex) == 0)
			return set_found(sources, path, entry);
		if (i)
			free(EUSTALL_TAKE(entry->source.problem));
		else
			problem = EUSTALL_TAKE(entry->source.problem);
	}
	return problem ? set_problem(entry, eustall_phrase("%s", problem))
		       : set_changed(entry, candidates->best,
				     "has changed since it was compiled, so it is not quoted.");
}

/* Only the candidates that fit best will do. Copies of one file are no ambiguity. */
static struct eustall_error *find_by_age(struct eustall_sources *sources,
					 const struct candidates *candidates, struct entry *entry)
{
	const char *best = candidates->best;
	int64_t oldest_ns = 0, changed_ns = 0;
	EUSTALL_TRY(read_candidate(sources, best, entry, &entry->text, &oldest_ns));
	struct eustall_buffer copy EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (size_t i = 0; i < candidates->count && !entry->source.problem; i++) {
		const char *path = candidates->paths[i];
		if (path == best ||
		    match_score(candidates->wanted, path) < match_score(candidates->wanted, best))
			continue;
		EUSTALL_TRY(read_candidate(sources, path, entry, &copy, &changed_ns));
		if (!entry->source.problem &&
		    strcmp((const char *)copy.data, (const char *)entry->text.data) != 0)
			return set_problem(entry,
					   eustall_phrase("The source is ambiguous: %s and %s fit "
							  "equally well. Narrow --source-dir.",
							  best, path));
		oldest_ns = EUSTALL_MIN(oldest_ns, changed_ns);
	}
	if (entry->source.problem)
		return NULL;
	return oldest_ns > eustall_store_earliest_run_ns(sources->store)
		       ? set_changed(
				 entry, best,
				 "is newer than the recording and may have changed, so it is not quoted.")
		       : set_found(sources, best, entry);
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

	struct candidates candidates = { path };
	candidates.paths =
		eustall_source_tree_find(sources->tree, last_component(path), &candidates.count);
	for (size_t i = 0; i < candidates.count; i++)
		if (!i ||
		    match_score(path, candidates.paths[i]) > match_score(path, candidates.best))
			candidates.best = candidates.paths[i];
	if (candidates.best)
		return *entry->source.digest.hex ? find_by_digest(sources, &candidates, entry)
						 : find_by_age(sources, &candidates, entry);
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
	struct eustall_chars rest = eustall_source_start((const char *)entry->text.data);
	while (eustall_chars_size(rest)) {
		struct eustall_chars line = eustall_source_line(&rest);
		EUSTALL_TRY(EUSTALL_APPEND(&entry->source.lines, line.start));
		*(char *)line.end = '\0';
	}
	return NULL;
}

static struct eustall_error *load(struct eustall_sources *sources, int64_t file_id,
				  struct entry *entry)
{
	struct eustall_digest *digest = &entry->source.digest;
	EUSTALL_ROWS(file) = eustall_select_file(sources->store, file_id);
	if (!eustall_rows_next(file)) {
		EUSTALL_TRY(set_problem(entry, eustall_phrase("The source file is unknown.")));
	} else if (strcmp(file->digest, EUSTALL_OUTDATED_SOURCE) == 0) {
		EUSTALL_TRY(set_changed(
			entry, last_component(file->path),
			"seems to have changed after it was compiled, so it is not quoted. "
			"Build and record again."));
	} else if (!file->text) {
		snprintf(digest->hex, sizeof(digest->hex), "%s", file->digest);
		EUSTALL_TRY(read_from_directory(sources, file->path, entry));
	} else {
		snprintf(digest->hex, sizeof(digest->hex), "%s", file->digest);
		eustall_buffer_put(&entry->text, file->text, strlen(file->text) + 1);
		EUSTALL_TRY(eustall_buffer_check(&entry->text));
	}
	EUSTALL_TRY(eustall_store_check(sources->store));
	if (!entry->text.data)
		return NULL;
	entry->source.language = eustall_origin_of_path(file->path);
	return split_lines(entry);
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
