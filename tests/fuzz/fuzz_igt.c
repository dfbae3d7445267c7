/* The text of IGT's xe_eu_stall. */
#include "fuzz.h"
#include "import/igt.h"

#define BATCH 3

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd EUSTALL_AUTO(close) = fuzz_file(data, size);
	struct eustall_igt *igt EUSTALL_AUTO(eustall_igt_close) = NULL;
	struct eustall_error *error = eustall_igt_open(fd, "input", &igt);
	if (igt && eustall_igt_layout(igt) >= EUSTALL_LAYOUT_COUNT)
		abort();

	uint8_t raw[BATCH * EUSTALL_RECORD_BYTES];
	for (size_t count = BATCH; igt && !error && count == BATCH;)
		error = eustall_igt_read(igt, raw, BATCH, &count);
	eustall_error_destroy(error);
	return 0;
}
