/* The text in which a database has a launch's arguments. */
#include "fuzz.h"
#include "store/arguments.h"

struct payload {
	uint8_t bytes[EUSTALL_MAX_PAYLOAD_BYTES];
	enum eustall_byte_state states[EUSTALL_MAX_PAYLOAD_BYTES];
};

/* What can be read is written so that it reads the same. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text EUSTALL_AUTO(free) = strndup((const char *)data, size);
	struct payload first = { 0 }, second = { 0 };
	int length = text ? eustall_arguments_from_text(text, first.bytes, first.states) : -1;
	if (length < 0)
		return 0;
	struct eustall_buffer again EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_arguments_to_text(
		&(struct eustall_arguments){ (uint32_t)length, first.bytes, first.states }, &again);
	if (eustall_arguments_from_text((const char *)again.data, second.bytes, second.states) !=
		    length ||
	    memcmp(&first, &second, sizeof(first)) != 0)
		abort();
	return 0;
}
