#include "profile/code.h"

#include <errno.h>

#include "base/file.h"
#include "base/limits.h"

struct eustall_error *eustall_code_add_kernel(struct eustall_code *code,
					      struct eustall_kernel *kernel, size_t module,
					      uint32_t *ret)
{
	EUSTALL_TRY(eustall_intern_add(&code->identities, kernel->identity.hex,
				       strlen(kernel->identity.hex), ret));
	if (*ret < code->kernels.count)
		return NULL;
	kernel->module = (uint32_t)module;
	EUSTALL_TRY(EUSTALL_APPEND(&code->kernels, *kernel));
	*kernel = (struct eustall_kernel){ 0 };
	return NULL;
}

struct eustall_error *eustall_code_add_range(struct eustall_code *code,
					     struct eustall_code_range range)
{
	range.size_bytes = (uint32_t)code->kernels.items[range.kernel].size_bytes;
	range.starts = code->kernels.items[range.kernel].starts;
	return eustall_code_map_add(&code->map, &range);
}

/* Takes the module over. */
static struct eustall_error *add_given(struct eustall_code *code, struct eustall_module *module)
{
	struct eustall_error *error = EUSTALL_APPEND(&code->given_modules, module);
	if (error) {
		eustall_module_close(module);
		return error;
	}
	size_t count;
	const struct eustall_code_section *sections = eustall_module_sections(module, &count);
	for (size_t i = 0; i < count; i++) {
		struct eustall_code_range range = { .address = sections[i].address,
						    .device = EUSTALL_ANY_DEVICE,
						    .loaded_ns = INT64_MIN,
						    .unloaded_ns = EUSTALL_NEVER_UNLOADED };
		struct eustall_kernel kernel EUSTALL_CLEANUP(eustall_kernel_deinit) = { 0 };
		EUSTALL_TRY(eustall_kernel_init(&kernel, module, i));
		EUSTALL_TRY(eustall_code_add_kernel(code, &kernel, code->given_modules.count - 1,
						    &range.kernel));
		if (eustall_module_has_addresses(module))
			EUSTALL_TRY(eustall_code_add_range(code, range));
	}
	return NULL;
}

/* A bare 1000 could be decimal or hexadecimal, and the wrong one would misname every sample. */
static struct eustall_error *parse_address(const char *text, uint64_t *ret)
{
	char *end;
	errno = 0;
	*ret = strtoull(text, &end, 16);
	bool is_marked = strncasecmp(text, "0x", 2) == 0 || strcmp(text, "0") == 0;
	if (!is_marked || *end || errno)
		return eustall_error_new("'%s' is no address; write it as in 0xffbe0000", text);
	return NULL;
}

struct eustall_error *eustall_code_add_elf_file(struct eustall_code *code, const char *argument)
{
	const char *at = access(argument, F_OK) == 0 ? NULL : strrchr(argument, '@');
	char *path EUSTALL_AUTO(free) =
		strndup(argument, at ? (size_t)(at - argument) : strlen(argument));
	if (!path)
		return eustall_error_nomem();
	uint64_t address = 0;
	if (at)
		EUSTALL_TRY(parse_address(at + 1, &address));

	struct eustall_buffer file EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct eustall_module *module EUSTALL_AUTO(eustall_module_close) = NULL;
	EUSTALL_TRY(eustall_read_file(path, EUSTALL_MAX_MODULE_BYTES, &file));
	EUSTALL_TRY(eustall_module_open_elf(file.data, file.size, path, &module));
	if (at)
		eustall_module_place(module, address);
	return add_given(code, EUSTALL_TAKE(module));
}

struct eustall_error *eustall_code_add_mesa_file(struct eustall_code *code, const char *path)
{
	struct eustall_buffer file EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct eustall_module *module;
	EUSTALL_TRY(eustall_read_file(path, EUSTALL_MAX_MODULE_BYTES, &file));
	EUSTALL_TRY(eustall_module_open_mesa((const char *)file.data, file.size, path, &module));
	return add_given(code, module);
}

void eustall_code_deinit(struct eustall_code *code)
{
	for (size_t i = 0; i < code->given_modules.count; i++)
		eustall_module_close(code->given_modules.items[i]);
	for (size_t i = 0; i < code->kernels.count; i++)
		eustall_kernel_deinit(&code->kernels.items[i]);
	free(code->given_modules.items);
	free(code->kernels.items);
	free(code->complaint);
	eustall_intern_deinit(&code->identities);
	eustall_code_map_deinit(&code->map);
}
