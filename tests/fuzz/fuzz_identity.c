#include "collect/bare_kernel.h"
#include "collect/identity.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct eustall_identity identity EUSTALL_CLEANUP(eustall_identity_deinit) = { 0 };
	eustall_error_destroy(eustall_identify(data, size, &identity));

	const struct eustall_bare_kernel kernel = { "k", 0x1000, "code", 4, data, size };
	struct eustall_buffer elf EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_error_destroy(eustall_bare_kernel_to_elf(&kernel, &elf));
	return 0;
}
