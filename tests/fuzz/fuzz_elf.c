/* A module's ELF: relocations, symbols, names, .ze_info and DWARF. */
#include "fuzz.h"

#include "describe.h"
#include "symbols/reduce.h"

/* What the recorder writes, the analysis must be able to open. */
static void reduce(const uint8_t *data, size_t size)
{
	struct eustall_reduced_module reduced EUSTALL_CLEANUP(
		eustall_reduced_module_deinit) = { 0 };
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_reduce_module(data, size, true, &reduced);
	const struct eustall_buffer *elf = &reduced.parts[EUSTALL_REDUCED_ELF];
	struct eustall_module *module EUSTALL_AUTO(eustall_module_close) = NULL;
	if (!error && eustall_module_open_elf(elf->data, elf->size, "reduced", &module))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct eustall_module *module EUSTALL_AUTO(eustall_module_close) = NULL;
	eustall_error_destroy(eustall_module_open_elf(data, size, "input", &module));
	if (module)
		describe_all(module);
	reduce(data, size);
	return 0;
}
