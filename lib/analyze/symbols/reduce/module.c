#include "base/chars.h"
#include "gpu/language.h"
#include "symbols/debug_info.h"
#include "symbols/reduce.h"
#include "symbols/reduce/parts.h"

/* The types that Intel's compiler gives to its sections. */
#define TYPE_ZE_INFO 0xff000011
#define TYPE_MISC 0xff000014

/* Only whole words are kept, so that no value of the user's can be among them. */
static void keep_flags(const Elf_Data *options, struct eustall_buffer *kept)
{
	// clang-format off
	static const char *const flags[] = {
		"-g", "-gline-tables-only",
		"-O0", "-O1", "-O2", "-O3", "-cl-opt-disable", "-ze-opt-disable",
		"-cl-fast-relaxed-math",
		"-cl-intel-128-GRF-per-thread", "-cl-intel-256-GRF-per-thread",
		"-cl-intel-enable-auto-large-GRF-mode", "-ze-intel-enable-auto-large-GRF-mode",
		"-ze-opt-large-register-file",
	};
	// clang-format on
	const char *text = options->d_buf;
	struct eustall_chars rest = { text, text + strnlen(text, options->d_size) };
	while (eustall_chars_size(rest)) {
		struct eustall_chars word = eustall_chars_until(&rest, " ");
		for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(flags); i++) {
			if (!eustall_chars_is(word, flags[i]))
				continue;
			eustall_buffer_put(kept, " ", !!kept->size);
			eustall_buffer_put(kept, flags[i], strlen(flags[i]));
		}
	}
}

static struct eustall_error *add_summary(const struct eustall_elf_section *section,
					 const struct eustall_zebin *zebin,
					 struct eustall_elf_builder *builder)
{
	const Elf_Data *data = section->data;
	const char *name = section->name;
	struct eustall_buffer kept EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	if (data == zebin->ze_info) {
		EUSTALL_TRY(eustall_reduce_ze_info(data, &kept));
	} else if (strcmp(name, ".misc.buildOptions") == 0) {
		keep_flags(data, &kept);
	} else if (data == zebin->spirv) {
		struct eustall_digest digest = eustall_digest_of(data->d_buf, data->d_size);
		eustall_buffer_put(&kept, digest.hex, strlen(digest.hex));
		name = ".misc.spirvDigest";
	}
	eustall_elf_add_section(builder, name, data == zebin->ze_info ? TYPE_ZE_INFO : TYPE_MISC,
				kept.data, kept.size);
	return eustall_buffer_check(&kept);
}

static struct eustall_error *write_elf(const struct eustall_zebin *zebin,
				       struct eustall_buffer *file)
{
	struct eustall_elf_builder builder EUSTALL_CLEANUP(eustall_elf_builder_deinit) = { file };
	for (size_t i = 0; i < zebin->kernels.count; i++) {
		const struct eustall_zebin_kernel *kernel = &zebin->kernels.items[i];
		size_t section = eustall_elf_add_kernel(&builder, kernel->name, kernel->address,
							kernel->code, kernel->size_bytes);
		for (size_t at = 0; at < kernel->symbol_count; at++) {
			const struct eustall_zebin_symbol *symbol =
				&zebin->symbols.items[kernel->first_symbol + at];
			eustall_elf_add_function(&builder, symbol->name, section,
						 kernel->address + symbol->start,
						 symbol->end - symbol->start);
		}
	}
	eustall_elf_add_target(&builder, eustall_elf_target(&zebin->elf));
	for (size_t i = 1; i < zebin->elf.section_count; i++)
		if (zebin->elf.sections[i].data)
			EUSTALL_TRY(add_summary(&zebin->elf.sections[i], zebin, &builder));
	if (zebin->has_debug_info)
		EUSTALL_TRY(eustall_reduce_debug_info(zebin, &builder));
	return eustall_elf_finish(&builder, zebin->is_generated ? ".shstrtab" : ".strtab");
}

static void name_built_in_kernel(const struct eustall_zebin *zebin, struct eustall_buffer *symbol)
{
	for (size_t i = 0; i < zebin->kernels.count && !symbol->size; i++) {
		const char *name = zebin->kernels.items[i].name;
		if (eustall_kernel_language(name) != EUSTALL_LANGUAGE_OTHER)
			eustall_buffer_put(symbol, name, strlen(name) + 1);
	}
}

struct eustall_error *eustall_reduce_module(const void *elf, size_t size, bool reads_debug_info,
					    struct eustall_reduced_module *ret)
{
	struct eustall_zebin *zebin EUSTALL_AUTO(eustall_zebin_close) = NULL;
	EUSTALL_TRY(eustall_zebin_open(elf, size, &zebin));
	if (reads_debug_info)
		EUSTALL_TRY(eustall_debug_info_open(zebin));
	EUSTALL_TRY(write_elf(zebin, &ret->parts[EUSTALL_REDUCED_ELF]));
	EUSTALL_TRY(eustall_map_payloads(&ret->parts[EUSTALL_REDUCED_ELF],
					 &ret->parts[EUSTALL_REDUCED_PAYLOAD_MAPS]));

	struct eustall_intern paths EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };
	EUSTALL_TRY(
		eustall_debug_info_files(zebin, &paths, &ret->parts[EUSTALL_REDUCED_MAIN_PATH]));
	eustall_buffer_put(&ret->parts[EUSTALL_REDUCED_PATHS], paths.keys.data, paths.keys.size);
	if (zebin->spirv && paths.keys.size)
		EUSTALL_TRY(eustall_find_checksums(zebin->spirv, &paths,
						   &ret->parts[EUSTALL_REDUCED_CHECKSUMS]));
	name_built_in_kernel(zebin, &ret->parts[EUSTALL_REDUCED_BUILT_IN_KERNEL]);
	for (int part = 0; part < EUSTALL_REDUCED_PARTS; part++)
		EUSTALL_TRY(eustall_buffer_check(&ret->parts[part]));
	return NULL;
}
