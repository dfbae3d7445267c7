#include "symbols/module.h"

#include "symbols/debug_info.h"
#include "symbols/disassembler.h"
#include "symbols/mesa.h"
#include "symbols/starts.h"

#define DEFAULT_ALIGNMENT_BYTES 64

struct eustall_module {
	/* It has either this or shaders. */
	struct eustall_zebin *zebin;
	struct eustall_shaders shaders;
	EUSTALL_ARRAY(struct eustall_code_section) sections;
	bool has_addresses;
	bool is_debug_info_open;
};

static struct eustall_error *need_debug_info(struct eustall_module *module)
{
	if (module->is_debug_info_open)
		return NULL;
	module->is_debug_info_open = true;
	return eustall_debug_info_open(module->zebin);
}

/* Covers all that a listing is made from, and nothing that depends on where the kernel lies. */
static struct eustall_error *identify(const struct eustall_zebin *zebin,
				      struct eustall_zebin_kernel *kernel,
				      struct eustall_digest *ret)
{
	struct eustall_buffer parts EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	const union eustall_quantity_values *resources = &kernel->resources;
	const int64_t numbers[] = {
		zebin->family ? (int)zebin->family->core : 0,
		resources->simd_width,
		resources->registers,
		resources->spill_bytes,
		resources->local_memory_bytes,
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(numbers); i++)
		eustall_buffer_put_le(&parts, (uint32_t)numbers[i], 4);
	/* The same instructions can serve groups of other shapes, since the GPU makes the ids. */
	const int64_t of_shader[] = { resources->stage, resources->group_x, resources->group_y,
				      resources->group_z, resources->linear_walk };
	for (size_t i = 0; resources->stage > 0 && i < EUSTALL_ARRAY_SIZE(of_shader); i++)
		eustall_buffer_put_le(&parts, (uint32_t)of_shader[i], 4);
	eustall_buffer_put_string(&parts, kernel->name);
	eustall_buffer_put_string(&parts, eustall_digest_of(kernel->code, kernel->size_bytes).hex);
	for (size_t i = 0; i < kernel->symbol_count; i++)
		eustall_buffer_put_string(&parts,
					  zebin->symbols.items[kernel->first_symbol + i].name);
	EUSTALL_TRY(eustall_debug_info_fingerprint(zebin, kernel, &parts));
	EUSTALL_TRY(eustall_buffer_check(&parts));
	*ret = eustall_digest_of(parts.data, parts.size);
	return NULL;
}

static struct eustall_error *read_elf(struct eustall_module *module, const void *bytes, size_t size)
{
	EUSTALL_TRY(eustall_zebin_open(bytes, size, &module->zebin));
	struct eustall_zebin *zebin = module->zebin;
	EUSTALL_TRY(eustall_zebin_read_resources(zebin));
	for (size_t i = 0; i < zebin->kernels.count; i++) {
		struct eustall_zebin_kernel *kernel = &zebin->kernels.items[i];
		struct eustall_code_section section = {
			.symbol = kernel->name,
			.address = kernel->address,
			.size_bytes = kernel->size_bytes,
			.code = kernel->code,
			.is_shader = kernel->resources.stage > 0,
		};
		EUSTALL_TRY(EUSTALL_APPEND(&module->sections, section));
		module->has_addresses |= section.address != 0;
	}
	return NULL;
}

static struct eustall_error *identify_kernels(struct eustall_module *module)
{
	EUSTALL_TRY(need_debug_info(module));
	for (size_t i = 0; i < module->sections.count; i++)
		EUSTALL_TRY(identify(module->zebin, &module->zebin->kernels.items[i],
				     &module->sections.items[i].identity));
	return NULL;
}

static struct eustall_error *open_elf(const void *bytes, size_t size, const char *name,
				      bool identifies, struct eustall_module **ret)
{
	struct eustall_module *module EUSTALL_AUTO(eustall_module_close) =
		calloc(1, sizeof(*module));
	if (!module)
		return eustall_error_nomem();
	struct eustall_error *error = read_elf(module, bytes, size);
	if (error)
		return eustall_error_wrap(error, "cannot read GPU code from %s", name);
	if (identifies)
		EUSTALL_TRY(identify_kernels(module));
	*ret = EUSTALL_TAKE(module);
	return NULL;
}

struct eustall_error *eustall_module_reopen_elf(const void *bytes, size_t size, const char *name,
						struct eustall_module **ret)
{
	return open_elf(bytes, size, name, false, ret);
}

struct eustall_error *eustall_module_open_elf(const void *bytes, size_t size, const char *name,
					      struct eustall_module **ret)
{
	return open_elf(bytes, size, name, true, ret);
}

struct eustall_error *eustall_module_open_mesa(const char *text, size_t size, const char *name,
					       struct eustall_module **ret)
{
	struct eustall_module *module EUSTALL_AUTO(eustall_module_close) =
		calloc(1, sizeof(*module));
	if (!module)
		return eustall_error_nomem();
	struct eustall_error *error = eustall_mesa_read((struct eustall_chars){ text, text + size },
							basename(name), &module->shaders);
	if (error)
		return eustall_error_wrap(error, "cannot read the Mesa dump %s", name);
	for (size_t i = 0; i < module->shaders.all.count; i++)
		EUSTALL_TRY(
			EUSTALL_APPEND(&module->sections, module->shaders.all.items[i].section));
	module->has_addresses = true;
	*ret = EUSTALL_TAKE(module);
	return NULL;
}

const struct eustall_code_section *eustall_module_sections(const struct eustall_module *module,
							   size_t *count_ret)
{
	*count_ret = module->sections.count;
	return module->sections.items;
}

bool eustall_module_has_addresses(const struct eustall_module *module)
{
	return module->has_addresses;
}

void eustall_module_place(struct eustall_module *module, uint64_t address)
{
	const struct eustall_family *family = module->zebin ? module->zebin->family : NULL;
	uint64_t alignment = family ? family->alignment_bytes : DEFAULT_ALIGNMENT_BYTES;
	uint64_t old_address = module->sections.count ? module->sections.items[0].address : 0;
	uint64_t offset = 0;
	for (size_t i = 0; i < module->sections.count; i++) {
		struct eustall_code_section *section = &module->sections.items[i];
		if (module->has_addresses)
			offset = section->address - old_address;
		section->address = address + offset;
		offset += (section->size_bytes + alignment - 1) / alignment * alignment;
	}
	module->has_addresses = true;
}

void eustall_module_close(struct eustall_module *module)
{
	if (!module)
		return;
	eustall_zebin_close(module->zebin);
	eustall_shaders_deinit(&module->shaders);
	free(module->sections.items);
	free(module);
}

static struct eustall_error *outline_kernel(const struct eustall_zebin *zebin,
					    const struct eustall_zebin_kernel *kernel,
					    struct eustall_listing *listing)
{
	listing->family = zebin->family;
	listing->quantities = kernel->resources;
	if (zebin->family)
		listing->quantities.max_threads_per_eu = EUSTALL_MAX(
			zebin->family->threads_per_eu, kernel->resources.threads_per_eu);

	EUSTALL_TRY(eustall_listing_name(listing, kernel->name));
	return eustall_listing_split(listing, kernel->code, kernel->size_bytes);
}

struct eustall_error *eustall_module_outline(struct eustall_module *module, size_t section,
					     struct eustall_listing **ret)
{
	struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(eustall_listing_create(&listing));
	if (module->zebin)
		EUSTALL_TRY(outline_kernel(module->zebin, &module->zebin->kernels.items[section],
					   listing));
	else
		EUSTALL_TRY(eustall_mesa_describe(&module->shaders, section, listing));
	*ret = EUSTALL_TAKE(listing);
	return NULL;
}

struct eustall_error *eustall_module_add_lines(struct eustall_module *module, size_t section,
					       struct eustall_listing *outline)
{
	const struct eustall_zebin *zebin = module->zebin;
	if (!zebin || !outline->instructions.count)
		return NULL;
	EUSTALL_TRY(need_debug_info(module));
	return eustall_find_frames(zebin, &zebin->kernels.items[section], outline);
}

struct eustall_error *eustall_module_add_payload(struct eustall_module *module, size_t section,
						 struct eustall_listing *outline)
{
	const struct eustall_zebin *zebin = module->zebin;
	return zebin ? eustall_zebin_read_payload(&zebin->kernels.items[section], outline) : NULL;
}

struct eustall_error *eustall_module_starts(struct eustall_module *module, size_t section,
					    uint8_t **ret)
{
	const uint8_t *code = module->sections.items[section].code;
	uint32_t size_bytes = (uint32_t)module->sections.items[section].size_bytes;
	if (!(*ret = eustall_starts_new(size_bytes)))
		return eustall_error_nomem();
	if (code) {
		for (uint32_t offset = 0, size;
		     (size = eustall_next_instruction(code, size_bytes, &offset)); offset += size)
			eustall_starts_add(*ret, offset);
		return NULL;
	}
	struct eustall_listing *outline EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(eustall_module_outline(module, section, &outline));
	for (size_t i = 0; i < outline->instructions.count; i++)
		if (outline->instructions.items[i].offset < size_bytes)
			eustall_starts_add(*ret, outline->instructions.items[i].offset);
	return NULL;
}

struct eustall_error *eustall_module_describe(struct eustall_module *module, size_t section,
					      struct eustall_disassembler *disassembler,
					      const struct eustall_recorded_text *recorded,
					      struct eustall_listing **ret)
{
	struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(eustall_module_outline(module, section, &listing));
	const struct eustall_zebin *zebin = module->zebin;
	EUSTALL_TRY(eustall_module_add_lines(module, section, listing));
	if (zebin && disassembler && listing->instructions.count)
		EUSTALL_TRY(eustall_disassemble(disassembler, zebin->family,
						&module->sections.items[section], recorded,
						listing));
	*ret = EUSTALL_TAKE(listing);
	return NULL;
}
