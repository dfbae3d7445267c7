#include "collect/compiled_source.h"

#include <stdio.h>

#include "base/limits.h"
#include "base/source_text.h"
#include "collect/build_time.h"
#include "collect/source_files.h"

/* From libiberty, which does not install this header. */
void *md5_buffer(const char *bytes, size_t size, void *ret);

static struct eustall_digest md5_of(const struct eustall_buffer *text)
{
	_Alignas(uint32_t) uint8_t bytes[16];
	md5_buffer((const char *)text->data, text->size, bytes);
	struct eustall_digest md5;
	for (size_t i = 0; i < sizeof(bytes); i++)
		snprintf(md5.hex + 2 * i, 3, "%02x", bytes[i]);
	return md5;
}

static struct eustall_error *sum_file(struct eustall_read_files *files, const char *place,
				      const struct stat *status, bool wants_md5,
				      struct eustall_file_sums *ret)
{
	const int64_t version[] = {
		(int64_t)status->st_dev, (int64_t)status->st_ino, status->st_size,
		status->st_ctim.tv_sec,	 status->st_ctim.tv_nsec, wants_md5,
	};
	uint32_t number = eustall_intern_find(&files->versions, version, sizeof(version));
	if (number != EUSTALL_NOT_FOUND) {
		*ret = files->sums.items[number];
		return NULL;
	}
	struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(eustall_source_read(place, status, &text));
	if (text.size)
		EUSTALL_TRY(eustall_source_digest((const char *)text.data, &ret->digest));
	if (wants_md5)
		ret->md5 = md5_of(&text);
	EUSTALL_TRY(EUSTALL_RESERVE(&files->sums, 1));
	EUSTALL_TRY(eustall_intern_add(&files->versions, version, sizeof(version), &number));
	files->sums.items[files->sums.count++] = *ret;
	return NULL;
}

static bool is_too_new(struct eustall_module_origin *origin, int64_t changed_ns)
{
	/* A time in the future is by the clock of a file server, and tells nothing. */
	if (changed_ns > eustall_clock_ns(CLOCK_REALTIME))
		return false;
	if (changed_ns > origin->received_unix_ns ||
	    (origin->too_late_ns && changed_ns >= origin->too_late_ns))
		return true;
	if (!*origin->built_in_kernel || changed_ns <= origin->in_time_ns)
		return false;
	bool is_late =
		eustall_was_built_before(origin->binaries, origin->built_in_kernel, changed_ns);
	*(is_late ? &origin->too_late_ns : &origin->in_time_ns) = changed_ns;
	return is_late;
}

struct eustall_digest eustall_compiled_digest(struct eustall_read_files *files,
					      struct eustall_module_origin *origin,
					      const char *place, const char *checksum)
{
	struct eustall_file_sums sums = { 0 };
	struct stat status;
	if (eustall_source_look(place, EUSTALL_MAX_SOURCE_BYTES, &status))
		eustall_error_destroy(sum_file(files, place, &status, *checksum, &sums));
	if (!*sums.digest.hex)
		return sums.digest;
	bool is_outdated = *checksum ? strcmp(checksum, sums.md5.hex) != 0
				     : is_too_new(origin, eustall_changed_ns(&status));
	return is_outdated ? (struct eustall_digest){ EUSTALL_OUTDATED_SOURCE } : sums.digest;
}
