#include "trace/scan.h"

#include "base/file.h"

#define SEARCH_BYTES 65536

static bool accept(const struct eustall_scan *scan, const uint8_t *header,
		   struct eustall_chunk *chunk)
{
	return eustall_chunk_parse_header(header, chunk) &&
	       (!scan->has_tag || chunk->tag == scan->tag) &&
	       chunk->sequence >= scan->next_sequence;
}

/* Move to the next acceptable header, or to the end of the file. */
static struct eustall_error *search(struct eustall_scan *scan, struct eustall_chunk *chunk,
				    bool *found)
{
	uint8_t bytes[SEARCH_BYTES];
	for (size_t wanted = EUSTALL_CHUNK_HEADER_BYTES;; wanted *= 2) {
		size_t size;
		wanted = EUSTALL_MIN(wanted, sizeof(bytes));
		wanted = EUSTALL_MIN(wanted, scan->size_bytes - scan->offset);
		EUSTALL_TRY(eustall_read_up_to(scan->fd, scan->name, (off_t)scan->offset, bytes,
					       wanted, &size));
		if (size < EUSTALL_CHUNK_HEADER_BYTES)
			return NULL;

		const uint8_t *last = bytes + size - EUSTALL_CHUNK_HEADER_BYTES;
		for (const uint8_t *header = eustall_chunk_find_magic(bytes, size);
		     header && header <= last;
		     header = eustall_chunk_find_magic(header + 1, bytes + size - header - 1)) {
			if (accept(scan, header, chunk)) {
				scan->offset += header - bytes;
				*found = true;
				return NULL;
			}
		}
		scan->offset += last - bytes + 1;
	}
}

/* A payload ends at the next header at the latest, so that no byte is fetched for two chunks. */
static struct eustall_error *cut_at_next_header(const struct eustall_scan *scan,
						struct eustall_chunk *chunk)
{
	struct eustall_scan ahead = *scan;
	struct eustall_chunk next;
	bool found = false;
	EUSTALL_TRY(search(&ahead, &next, &found));
	if (found && ahead.offset - scan->offset < chunk->stored_bytes)
		chunk->stored_bytes = (uint32_t)(ahead.offset - scan->offset);
	return NULL;
}

struct eustall_error *eustall_scan_next(struct eustall_scan *scan, struct eustall_chunk *chunk,
					bool *found)
{
	uint64_t expected_offset = scan->offset;
	*found = false;
	EUSTALL_TRY(search(scan, chunk, found));
	if (!*found)
		return NULL;

	scan->skipped |= scan->offset != expected_offset || chunk->sequence != scan->next_sequence;
	scan->has_tag = true;
	scan->tag = chunk->tag;
	scan->next_sequence = chunk->sequence + 1;
	chunk->offset = scan->offset;
	scan->offset += EUSTALL_CHUNK_HEADER_BYTES;

	/*
	 * If bytes were lost from the payload, its stated size would jump over intact chunks. So it
	 * is believed only if it leads to another header or to the end; otherwise the search goes
	 * on from here, and fetching the chunk tells whether it is damaged.
	 */
	uint64_t end = scan->offset + chunk->stored_bytes;
	uint8_t next[EUSTALL_TRACE_MAGIC_BYTES];
	size_t size;
	EUSTALL_TRY(
		eustall_read_up_to(scan->fd, scan->name, (off_t)end, next, sizeof(next), &size));
	if (end == scan->size_bytes ||
	    (end < scan->size_bytes && eustall_trace_has_magic(next, size))) {
		scan->offset = end;
	} else if (end > scan->size_bytes) {
		scan->skipped = true;
		chunk->type = 0;
	} else {
		return cut_at_next_header(scan, chunk);
	}
	return NULL;
}
