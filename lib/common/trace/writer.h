/*
 * Writes a trace, only ever appending. Use it from one thread; any call may compress and write.
 *
 * After an error the file is a readable trace that was cut short, and only destroy may be called.
 */
#pragma once

#include "base/bytes.h"
#include "trace/launch.h"
#include "trace/trace.h"

struct eustall_writer;

/**
 * Write the header at once.
 *
 * @param fd Stays the caller's to sync and close.
 * @param name For errors. Must outlive the writer.
 */
struct eustall_error *eustall_writer_create(int fd, const char *name, const struct eustall_run *run,
					    struct eustall_writer **ret);

struct eustall_error *eustall_writer_add_read(struct eustall_writer *writer, uint32_t stream,
					      const struct eustall_read *read,
					      const uint8_t *records);
struct eustall_error *eustall_writer_add_event(struct eustall_writer *writer,
					       const struct eustall_event *event);
struct eustall_error *eustall_writer_add_module(struct eustall_writer *writer, uint32_t id,
						const void *elf, size_t size);
struct eustall_error *eustall_writer_add_load(struct eustall_writer *writer,
					      const struct eustall_load *load);
struct eustall_error *eustall_writer_add_definition(struct eustall_writer *writer,
						    const struct eustall_definition *definition);
struct eustall_error *eustall_writer_add_launches(struct eustall_writer *writer,
						  const struct eustall_launches *launches);
/** @param path As the debug information names the file. */
struct eustall_error *eustall_writer_add_source(struct eustall_writer *writer, const char *path,
						const void *text, size_t size);
/** @param content For each of the module's files its path and its digest, as strings. */
struct eustall_error *eustall_writer_add_source_digests(struct eustall_writer *writer,
							uint32_t module,
							const struct eustall_buffer *content);
/** A chunk that eustall_chunk_pack() made elsewhere. Anything but one of this type is left out. */
struct eustall_error *eustall_writer_add_packed(struct eustall_writer *writer, uint32_t type,
						uint8_t *packed, size_t size);

/** Write all that was added, and mark the trace as holding every read up to `until_ns`. */
struct eustall_error *eustall_writer_flush(struct eustall_writer *writer, int64_t until_ns);

/** Flush, and write the end marker with `run` as the closing snapshot of the same streams. */
struct eustall_error *eustall_writer_finish(struct eustall_writer *writer, int64_t end_ns,
					    const struct eustall_run *run);

uint64_t eustall_writer_size_bytes(const struct eustall_writer *writer);

void eustall_writer_destroy(struct eustall_writer *writer);
EUSTALL_DEFINE_AUTO(struct eustall_writer, eustall_writer_destroy)
