#include "profile/module_kernels.h"

#include "elf/file.h"
#include "symbols/starts.h"

/* Ranks that compile their own code have nothing to share, and must not fill the memory. */
#define MAX_KNOWN_BYTES (16 << 20)

struct eustall_error *eustall_kernel_init(struct eustall_kernel *kernel,
					  struct eustall_module *module, size_t section)
{
	size_t count;
	const struct eustall_code_section *code = &eustall_module_sections(module, &count)[section];
	*kernel = (struct eustall_kernel){ code->identity, code->size_bytes,
					   .section = (uint32_t)section,
					   .symbol = strdup(code->symbol ?: ""),
					   .is_shader = code->is_shader };
	return kernel->symbol ? eustall_module_starts(module, section, &kernel->starts)
			      : eustall_error_nomem();
}

void eustall_kernel_deinit(struct eustall_kernel *kernel)
{
	free(kernel->starts);
	free(kernel->symbol);
}

static struct eustall_error *copy_kernels(struct eustall_module_kernels *target,
					  const struct eustall_module_kernels *source)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&target->all, source->all.count));
	for (size_t i = 0; i < source->all.count; i++) {
		const struct eustall_kernel *kernel = &source->all.items[i];
		struct eustall_kernel *copy = &target->all.items[target->all.count++];
		*copy = *kernel;
		copy->symbol = strdup(kernel->symbol);
		copy->starts = eustall_starts_new(kernel->size_bytes);
		if (!copy->symbol || !copy->starts)
			return eustall_error_nomem();
		memcpy(copy->starts, kernel->starts, eustall_starts_bytes(kernel->size_bytes));
	}
	return NULL;
}

static struct eustall_error *digest_module(const struct eustall_buffer *bytes,
					   struct eustall_digest *ret)
{
	struct eustall_elf elf EUSTALL_CLEANUP(eustall_elf_deinit) = { 0 };
	struct eustall_buffer parts EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(eustall_elf_init(&elf, bytes->data, bytes->size));
	eustall_elf_undo_relocations(&elf, NULL, NULL);
	eustall_buffer_put_le(&parts, elf.is_gpu_code, 1);
	for (size_t i = 1; i < elf.section_count; i++) {
		const struct eustall_elf_section *section = &elf.sections[i];
		GElf_Shdr header = section->header;
		header.sh_addr = 0;
		eustall_buffer_put(&parts, &header, sizeof(header));
		eustall_buffer_put_string(&parts, section->name);
		if (section->data && header.sh_type != SHT_SYMTAB)
			eustall_buffer_put_le(
				&parts, eustall_hash(section->data->d_buf, section->data->d_size),
				8);
		struct eustall_elf_symbol symbol;
		for (size_t index = 0; eustall_elf_symbol(&elf, i, index, &symbol); index++) {
			const uint64_t numbers[] = { eustall_hash(symbol.name, strlen(symbol.name)),
						     symbol.section, symbol.offset,
						     symbol.size_bytes };
			eustall_buffer_put(&parts, numbers, sizeof(numbers));
		}
	}
	*ret = eustall_digest_of(parts.data, parts.size);
	return eustall_buffer_check(&parts);
}

/* Call with the lock held. */
static struct eustall_error *remember(struct eustall_known_modules *known,
				      const struct eustall_digest *digest,
				      const struct eustall_module_kernels *kernels)
{
	if (known->size_bytes > MAX_KNOWN_BYTES)
		return NULL;
	struct eustall_module_kernels copy EUSTALL_CLEANUP(eustall_module_kernels_deinit) = { 0 };
	uint32_t number;
	EUSTALL_TRY(copy_kernels(&copy, kernels));
	EUSTALL_TRY(EUSTALL_RESERVE(&known->modules, 1));
	EUSTALL_TRY(eustall_intern_add(&known->digests, digest, sizeof(*digest), &number));
	if (number < known->modules.count)
		return NULL;
	known->size_bytes += sizeof(*digest) + copy.all.capacity * sizeof(*copy.all.items);
	for (size_t i = 0; i < copy.all.count; i++)
		known->size_bytes += strlen(copy.all.items[i].symbol) +
				     eustall_starts_bytes(copy.all.items[i].size_bytes);
	known->modules.items[known->modules.count++] = copy;
	copy = (struct eustall_module_kernels){ 0 };
	return NULL;
}

static struct eustall_error *read_anew(struct eustall_module_kernels *kernels,
				       const struct eustall_buffer *elf, const char *name)
{
	struct eustall_module *module EUSTALL_AUTO(eustall_module_close) = NULL;
	EUSTALL_TRY(eustall_module_open_elf(elf->data, elf->size, name, &module));
	size_t count;
	eustall_module_sections(module, &count);
	EUSTALL_TRY(EUSTALL_RESERVE(&kernels->all, count));
	for (size_t section = 0; section < count; section++)
		EUSTALL_TRY(eustall_kernel_init(&kernels->all.items[kernels->all.count++], module,
						section));
	return NULL;
}

struct eustall_error *eustall_module_kernels_read(struct eustall_module_kernels *kernels,
						  const struct eustall_buffer *elf,
						  const char *name,
						  struct eustall_known_modules *known)
{
	if (!known)
		return read_anew(kernels, elf, name);
	struct eustall_digest digest;
	struct eustall_error *error = digest_module(elf, &digest);
	if (eustall_error_is_nomem(error))
		return error;
	if (error) {
		/* Opening it tells the same, in the words that reports use. */
		eustall_error_destroy(error);
		return read_anew(kernels, elf, name);
	}

	pthread_mutex_lock(&known->lock);
	uint32_t number = eustall_intern_find(&known->digests, &digest, sizeof(digest));
	struct eustall_module_kernels found = number == EUSTALL_NOT_FOUND
						      ? (struct eustall_module_kernels){ 0 }
						      : known->modules.items[number];
	pthread_mutex_unlock(&known->lock);
	if (number != EUSTALL_NOT_FOUND)
		return copy_kernels(kernels, &found);

	EUSTALL_TRY(read_anew(kernels, elf, name));
	pthread_mutex_lock(&known->lock);
	error = remember(known, &digest, kernels);
	pthread_mutex_unlock(&known->lock);
	return error;
}

void eustall_module_kernels_deinit(struct eustall_module_kernels *kernels)
{
	for (size_t i = 0; i < kernels->all.count; i++)
		eustall_kernel_deinit(&kernels->all.items[i]);
	free(kernels->all.items);
}

void eustall_known_modules_deinit(struct eustall_known_modules *known)
{
	while (known->modules.count)
		eustall_module_kernels_deinit(&known->modules.items[--known->modules.count]);
	free(EUSTALL_TAKE(known->modules.items));
	eustall_intern_deinit(&known->digests);
}
