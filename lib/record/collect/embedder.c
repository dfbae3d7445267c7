#include "collect/embedder.h"

#include "collect/notice.h"

static bool has_room(const struct eustall_embedder *embedder, size_t size)
{
	return size <= EUSTALL_MAX_SOURCE_FILE_BYTES &&
	       embedder->total_bytes + size <= EUSTALL_MAX_SOURCE_TOTAL_BYTES;
}

/* Leaves `file` empty if there is no such text file. */
static struct eustall_error *read_source(const struct eustall_embedder *embedder, const char *path,
					 struct eustall_embedded_file *file)
{
	struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(eustall_inspect_source_text(embedder->inspector, path,
						EUSTALL_MAX_SOURCE_FILE_BYTES, &text));
	if (text.size && has_room(embedder, text.size))
		*file = (struct eustall_embedded_file){ .text = EUSTALL_TAKE(text.data),
							.size = text.size };
	return NULL;
}

/* A module's only file, if it is gone, was a temporary copy of the program's text. */
static bool may_be_program_text(const struct eustall_module_code *code, const char *path,
				bool is_only_file)
{
	return eustall_source_is_program_text(code, path) ||
	       (is_only_file && !strstr(code->program_text, "#line"));
}

static struct eustall_error *fetch(const struct eustall_embedder *embedder,
				   const struct eustall_module_code *code, const char *path,
				   bool is_only_file, struct eustall_embedded_file *file)
{
	if (!eustall_source_is_program_text(code, path))
		EUSTALL_TRY(read_source(embedder, eustall_source_place(code, path).path, file));

	size_t size = strlen(code->program_text);
	if (file->text || !may_be_program_text(code, path, is_only_file) || !size ||
	    !has_room(embedder, size))
		return NULL;
	file->text = (uint8_t *)strdup(code->program_text);
	file->size = size;
	file->is_program_text = true;
	return file->text ? NULL : eustall_error_nomem();
}

static bool clashes(const struct eustall_embedded_file *file,
		    const struct eustall_module_code *code)
{
	return file->is_program_text && (file->size != strlen(code->program_text) ||
					 memcmp(file->text, code->program_text, file->size) != 0);
}

static struct eustall_error *embed_file(struct eustall_embedder *embedder,
					const struct eustall_module_code *code, const char *path,
					bool is_only_file, struct eustall_writer *writer,
					uint32_t *notices)
{
	uint32_t id = eustall_intern_find(&embedder->paths, path, strlen(path));
	if (id == EUSTALL_NOT_FOUND) {
		struct eustall_embedded_file fetched = { 0 };
		EUSTALL_TRY(EUSTALL_RESERVE(&embedder->files, 1));
		EUSTALL_TRY(fetch(embedder, code, path, is_only_file, &fetched));
		if (!fetched.text) {
			*notices |= 1 << EUSTALL_NOTICE_SOURCE_MISSING;
			return NULL;
		}
		embedder->files.items[embedder->files.count++] = fetched;
		embedder->total_bytes += fetched.size + strlen(path);
		EUSTALL_TRY(eustall_intern_add(&embedder->paths, path, strlen(path), &id));
	}

	struct eustall_embedded_file *file = &embedder->files.items[id];
	/* Either text would be wrong for one of the programs, so none replaces the first. */
	if (file->size && may_be_program_text(code, path, is_only_file) && clashes(file, code)) {
		*notices |= 1 << EUSTALL_NOTICE_SOURCE_CLASH;
		file->size = 0;
		file->is_in_piece = false;
	}
	if (file->is_in_piece)
		return NULL;
	file->is_in_piece = true;
	return eustall_writer_add_source(writer, path, file->text, file->size);
}

struct eustall_error *eustall_embedder_add(struct eustall_embedder *embedder,
					   const struct eustall_module_code *code,
					   struct eustall_writer *writer, uint32_t *notices)
{
	size_t count = 0;
	for (struct eustall_source_file file = { 0 }; eustall_next_source(code, &file);)
		count++;
	for (struct eustall_source_file file = { 0 }; eustall_next_source(code, &file);)
		EUSTALL_TRY(embed_file(embedder, code, file.path, count == 1, writer, notices));
	return NULL;
}

void eustall_embedder_begin_piece(struct eustall_embedder *embedder)
{
	for (size_t i = 0; i < embedder->files.count; i++)
		embedder->files.items[i].is_in_piece = false;
}

void eustall_embedder_deinit(struct eustall_embedder *embedder)
{
	for (size_t i = 0; i < embedder->files.count; i++)
		free(embedder->files.items[i].text);
	free(embedder->files.items);
	eustall_intern_deinit(&embedder->paths);
}
