#include "load/sources.h"

#include "base/source_text.h"

struct eustall_error *eustall_digest_lists_add(struct eustall_digest_lists *digests,
					       const struct eustall_trace *trace, size_t module,
					       uint32_t *ret)
{
	const struct eustall_chunk *chunk =
		eustall_trace_source_digests(trace, &trace->modules.items[module]);
	if (chunk && chunk != digests->last_chunk) {
		struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
		bool intact;
		EUSTALL_TRY(eustall_trace_fetch(trace, chunk, &content, &intact));
		EUSTALL_TRY(eustall_intern_add(&digests->lists, content.data, content.size + 1,
					       &digests->last_list));
		digests->last_chunk = chunk;
	}
	*ret = chunk ? digests->last_list : EUSTALL_NOT_FOUND;
	return NULL;
}

/* Empty if there is none. */
static const char *find_digest(const struct eustall_intern *lists, uint32_t list, const char *path)
{
	if (list == EUSTALL_NOT_FOUND)
		return "";
	size_t start = list ? lists->ends.items[list - 1] : 0;
	struct eustall_cursor files = { eustall_intern_key(lists, list),
					lists->ends.items[list] - start };
	while (eustall_cursor_left(&files)) {
		bool is_found = strcmp(eustall_cursor_string(&files), path) == 0;
		const char *digest = eustall_cursor_string(&files);
		if (is_found)
			return digest;
	}
	return "";
}

/* A trace has one text for a path, which need not be the one of each module that names it. */
static struct eustall_error *find_text(const struct eustall_profile *profile,
				       struct eustall_buffer *content,
				       struct eustall_file_row *file)
{
	size_t path_bytes = strlen(file->path) + 1;
	uint32_t source = eustall_intern_find(&profile->source_paths, file->path, path_bytes);
	bool intact = false;
	if (source != EUSTALL_NOT_FOUND)
		EUSTALL_TRY(eustall_trace_fetch(
			profile->trace, profile->source_chunks.items[source], content, &intact));
	if (!intact)
		return NULL;
	const char *text = (const char *)content->data + path_bytes;
	struct eustall_digest digest = { "" };
	if (*file->digest)
		EUSTALL_TRY(eustall_source_digest(text, &digest));
	if (strcmp(digest.hex, file->digest) == 0)
		file->text = text;
	return NULL;
}

struct eustall_error *eustall_choose_source(struct eustall_store *store,
					    const struct eustall_source_offers *offers,
					    const char *path, int64_t *file)
{
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (size_t left = offers->more_count + 1; left-- > 0;) {
		struct eustall_file_row version = {
			.path = path,
			.digest = find_digest(&offers->digests->lists,
					      left ? offers->more_lists[left - 1] : offers->list,
					      path),
		};
		if (!left && offers->profile && offers->profile->source_chunks.count)
			EUSTALL_TRY(find_text(offers->profile, &content, &version));
		if (version.text || *version.digest)
			*file = eustall_store_better_file(
				store, *file, eustall_store_add_version(store, &version));
	}
	return NULL;
}

struct eustall_error *eustall_load_sources(struct eustall_store *store, int64_t kernel,
					   const struct eustall_source_offers *offers)
{
	if (!(offers->profile && offers->profile->source_chunks.count) &&
	    offers->list == EUSTALL_NOT_FOUND && !offers->more_count)
		return NULL;
	EUSTALL_FOR_EACH(named, eustall_select_listing_files(store, kernel)) {
		int64_t file = named->id;
		EUSTALL_TRY(eustall_choose_source(store, offers, named->path, &file));
		eustall_store_offer_source(store, kernel, file);
	}
	return eustall_store_check(store);
}
