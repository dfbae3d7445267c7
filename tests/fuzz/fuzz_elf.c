/* A module's ELF: relocations, symbols, names, .ze_info and DWARF. */
#include "fuzz.h"

#include "describe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct eustall_module *module EUSTALL_AUTO(eustall_module_close) = NULL;
	eustall_error_destroy(eustall_module_open_elf(data, size, "input", &module));
	if (module)
		describe_all(module);
	return 0;
}
