#include "collect/identity.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct eustall_identity identity EUSTALL_CLEANUP(eustall_identity_deinit) = { 0 };
	eustall_error_destroy(eustall_identify(data, size, &identity));
	return 0;
}
