#include "load/unused_options.h"

#include "store/code.h"
#include "store/launches.h"

static bool has_samples(struct eustall_store *store, const struct eustall_module *module)
{
	size_t count;
	const struct eustall_code_section *sections = eustall_module_sections(module, &count);
	for (size_t i = 0; i < count; i++)
		if (eustall_store_find_kernel(store, sections[i].identity.hex) != EUSTALL_NULL)
			return true;
	return false;
}

struct eustall_error *eustall_check_given_code(const struct eustall_loader *loader,
					       const struct eustall_code *code)
{
	const struct eustall_load_options *options = loader->options;
	for (size_t i = 0; i < code->given_modules.count; i++) {
		const char *path = i < options->module_count
					   ? options->modules[i]
					   : options->mesa_dumps[i - options->module_count];
		if (has_samples(loader->store, code->given_modules.items[i]))
			continue;
		bool is_placed = eustall_module_has_addresses(code->given_modules.items[i]);
		if (!is_placed && !eustall_store_has_named_kernels(loader->store))
			return eustall_error_new(
				"%s does not say where it was loaded; give the address of its first kernel, as in %s@0xffbe0000",
				path, path);
		eustall_load_notice(loader->store, EUSTALL_NULL, "unused_code", path);
	}
	return NULL;
}

static void check_parts(struct eustall_store *store, const char *kind, const char *const *parts,
			size_t count)
{
	for (size_t i = 0; i < count; i++) {
		bool is_used = false;
		EUSTALL_FOR_EACH(file, eustall_select_paths(store))
			is_used |= eustall_path_has_part(file->path, parts[i]);
		if (!is_used)
			eustall_load_notice(store, EUSTALL_NULL, kind, parts[i]);
	}
}

void eustall_check_other_options(const struct eustall_loader *loader)
{
	if (loader->options->all_frames && !eustall_store_launch_overview(loader->store)->has_calls)
		eustall_load_notice(loader->store, EUSTALL_NULL, "unused_frames", "--all-frames");
}

void eustall_check_listing_options(struct eustall_store *store,
				   const struct eustall_disassembler *disassembler,
				   const struct eustall_boundary *boundary)
{
	if (eustall_disassembler_has_unused_dumps(disassembler))
		eustall_load_notice(store, EUSTALL_NULL, "unused_dumps", "--asm-dir");
	check_parts(store, "unused_own_code", boundary->own, boundary->own_count);
	check_parts(store, "unused_library_code", boundary->library, boundary->library_count);
}
