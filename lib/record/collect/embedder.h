/* The source files of modules, for a trace that is to carry them. */
#pragma once

#include "base/intern.h"
#include "collect/inspector.h"
#include "collect/source_files.h"
#include "trace/writer.h"

#define EUSTALL_MAX_SOURCE_FILE_BYTES (16 << 20)
#define EUSTALL_MAX_SOURCE_TOTAL_BYTES (256 << 20)

struct eustall_embedded_file {
	uint8_t *text;
	size_t size;
	/** It was not read from a file. */
	bool is_program_text;
	bool is_in_piece;
};

/** Zero-initialise but for the inspector. A file is read once, so all pieces have the same text. */
struct eustall_embedder {
	struct eustall_inspector *inspector;
	struct eustall_intern paths;
	EUSTALL_ARRAY(struct eustall_embedded_file) files;
	size_t total_bytes;
};

/** Write those of the module's files that this piece lacks. Sets bits in `notices`. */
struct eustall_error *eustall_embedder_add(struct eustall_embedder *embedder,
					   const struct eustall_module_code *code,
					   struct eustall_writer *writer, uint32_t *notices);
void eustall_embedder_begin_piece(struct eustall_embedder *embedder);
void eustall_embedder_deinit(struct eustall_embedder *embedder);
