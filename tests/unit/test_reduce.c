/* A reduced module tells the analysis all that the whole one does. */
#include "unit.h"

#include <dwarf.h>
#include <glob.h>

#include "base/file.h"
#include "base/limits.h"
#include "collect/inspector.h"
#include "elf/builder.h"
#include "symbols/module.h"
#include "symbols/reduce.h"

#define BYTES(variable) \
	struct eustall_buffer variable EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 }
#define REDUCED(variable)                                       \
	struct eustall_reduced_module variable EUSTALL_CLEANUP( \
		eustall_reduced_module_deinit) = { 0 }

static void put_listing(const struct eustall_listing *listing, struct eustall_buffer *out)
{
	eustall_buffer_put_le(out, listing->family ? listing->family->core : 0, 4);
	eustall_buffer_put(out, &listing->quantities, sizeof(listing->quantities));
	for (size_t i = 0; i < listing->instructions.count; i++)
		eustall_buffer_put_le(out, listing->instructions.items[i].first_frame, 4);
	/* Without the padding at the end of each. */
	EUSTALL_FOR_EACH_ITEM(frame, &listing->frames)
		eustall_buffer_put(out, frame,
				   offsetof(struct eustall_frame, is_stray) + sizeof(bool));
	for (size_t i = 0; i < listing->functions.count; i++)
		eustall_buffer_put_string(out, listing->functions.items[i].name);
	for (size_t i = 0; i < listing->files.count; i++)
		eustall_buffer_put_string(out, listing->files.items[i]);
	for (size_t i = 0; i < listing->hints.count; i++)
		eustall_buffer_put_string(out, listing->hints.items[i].kind);
}

/* The instructions follow from the code, which the identity covers. */
static void describe(const struct eustall_buffer *elf, struct eustall_buffer *out)
{
	struct eustall_module *module EUSTALL_AUTO(eustall_module_close) = NULL;
	assert_ok(eustall_module_open_elf(elf->data, elf->size, "module", &module));
	size_t count;
	const struct eustall_code_section *sections = eustall_module_sections(module, &count);
	assert_true(count > 0);
	for (size_t i = 0; i < count; i++) {
		eustall_buffer_put_string(out, sections[i].identity.hex);
		eustall_buffer_put_le(out, sections[i].address, 8);
		struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
		assert_ok(eustall_module_outline(module, i, &listing));
		assert_ok(eustall_module_add_lines(module, i, listing));
		put_listing(listing, out);
	}
}

static bool holds(const struct eustall_buffer *bytes, const char *text)
{
	return bytes->size && memmem(bytes->data, bytes->size, text, strlen(text));
}

static void reduce_and_compare(const struct eustall_buffer *elf, const char *name,
			       struct eustall_reduced_module *reduced)
{
	BYTES(whole);
	BYTES(kept);
	assert_ok(eustall_reduce_module(elf->data, elf->size, true, reduced));
	describe(elf, &whole);
	describe(&reduced->parts[EUSTALL_REDUCED_ELF], &kept);
	if (whole.size != kept.size || memcmp(whole.data, kept.data, whole.size) != 0)
		fail_msg("%s reads differently when it is reduced", name);
}

static const char *modules = TEST_DATA "/gpu-code/*/*.{elf,zebin}";

TEST(compiled_modules_keep_their_identities_names_and_lines)
{
	glob_t found;
	assert_int_equal(glob(modules, GLOB_BRACE, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		BYTES(elf);
		REDUCED(reduced);
		assert_ok(eustall_read_file(found.gl_pathv[i], EUSTALL_MAX_MODULE_BYTES, &elf));
		reduce_and_compare(&elf, found.gl_pathv[i], &reduced);
	}
	globfree(&found);
}

TEST(source_files_are_listed_once)
{
	BYTES(elf);
	REDUCED(reduced);
	assert_ok(eustall_read_file(TEST_DATA "/gpu-code/lnl/loaded.elf", 1 << 20, &elf));
	assert_ok(eustall_reduce_module(elf.data, elf.size, true, &reduced));
	assert_int_equal(reduced.parts[EUSTALL_REDUCED_PATHS].size, sizeof("/src/kernels.cl"));
	assert_string_equal(eustall_reduced_text(&reduced, EUSTALL_REDUCED_PATHS),
			    "/src/kernels.cl");
}

TEST(damaged_resources_are_left_out)
{
	static const char *const texts[] = { "\xff", "kernels:\n- name: k\n  execution_env: {" };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(texts); i++) {
		BYTES(elf);
		REDUCED(reduced);
		struct eustall_elf_builder builder EUSTALL_CLEANUP(
			eustall_elf_builder_deinit) = { &elf };
		eustall_elf_add_kernel(&builder, "k", 0x1000, (const uint8_t[16]){ 0x61 }, 16);
		eustall_elf_add_section(&builder, ".ze_info", SHT_LOUSER, texts[i],
					strlen(texts[i]));
		assert_ok(eustall_elf_finish(&builder, ".strtab"));
		reduce_and_compare(&elf, texts[i], &reduced);
		assert_false(holds(&reduced.parts[EUSTALL_REDUCED_ELF], ".ze_info"));
	}
}

/* One kernel, with DWARF 5 whose table of files has the text of k.cl in this form. */
static void make_module_with_source(uint8_t form, struct eustall_buffer *elf)
{
	// clang-format off
	static const char strings[] = "/src\0k.cl\0PRIVATE";
	static const uint8_t abbreviations[] = {
		1, DW_TAG_compile_unit, 0, DW_AT_stmt_list, DW_FORM_sec_offset,
		DW_AT_producer, DW_FORM_line_strp, 0, 0, 0,
	};
	static const uint8_t unit[] = {
		17, 0, 0, 0, 5, 0, DW_UT_compile, 8, 0, 0, 0, 0, 1, 0, 0, 0, 0, 10, 0, 0, 0,
	};
	uint8_t table[] = {
		0, 0, 0, 0, 5, 0, 8, 0, 42, 0, 0, 0, 1, 1, 1, 0, 1, 13,
		0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1,
		1, DW_LNCT_path, DW_FORM_line_strp, 1, 0, 0, 0, 0,
		/* 0x81 0x40 is LLVM's number for source text. */
		3, DW_LNCT_path, DW_FORM_line_strp, 0x81, 0x40, form,
		DW_LNCT_directory_index, DW_FORM_udata, 1, 5, 0, 0, 0, 10, 0, 0, 0, 0,
		DW_LNS_set_file, 0, DW_LNS_copy, DW_LNS_advance_pc, 16, 0, 1, DW_LNE_end_sequence,
	};
	// clang-format on
	const size_t program = sizeof(table) - 8;
	table[0] = sizeof(table) - 4;
	table[8] = program - 12;
	if (form == DW_FORM_string)
		memcpy(&table[program - 5], "PRI", 4);

	struct eustall_elf_builder builder EUSTALL_CLEANUP(eustall_elf_builder_deinit) = { elf };
	eustall_elf_add_kernel(&builder, "k", 0x1000, (const uint8_t[16]){ 0x61 }, 16);
	eustall_elf_add_section(&builder, ".debug_info", SHT_PROGBITS, unit, sizeof(unit));
	eustall_elf_add_section(&builder, ".debug_abbrev", SHT_PROGBITS, abbreviations,
				sizeof(abbreviations));
	eustall_elf_add_section(&builder, ".debug_line", SHT_PROGBITS, table, sizeof(table));
	eustall_elf_add_section(&builder, ".debug_line_str", SHT_PROGBITS, strings,
				sizeof(strings));
	eustall_elf_add_section(&builder, ".debug_macro", SHT_PROGBITS, strings, sizeof(strings));
	eustall_elf_add_section(&builder, ".PRIVATE", SHT_NOTE, strings, sizeof(strings));
	assert_ok(eustall_elf_finish(&builder, ".strtab"));
	eustall_buffer_put(elf, strings, sizeof(strings));
}

TEST(source_text_among_the_strings_stays_behind)
{
	BYTES(elf);
	REDUCED(reduced);
	make_module_with_source(DW_FORM_line_strp, &elf);
	reduce_and_compare(&elf, "DWARF 5", &reduced);
	assert_string_equal(eustall_reduced_text(&reduced, EUSTALL_REDUCED_PATHS), "/src/k.cl");
	assert_true(holds(&reduced.parts[EUSTALL_REDUCED_ELF], "k.cl"));
	assert_false(holds(&reduced.parts[EUSTALL_REDUCED_ELF], "PRI"));
}

TEST(a_line_table_with_source_text_inside_is_left_out)
{
	BYTES(elf);
	BYTES(description);
	REDUCED(reduced);
	make_module_with_source(DW_FORM_string, &elf);
	assert_ok(eustall_reduce_module(elf.data, elf.size, true, &reduced));
	assert_false(holds(&reduced.parts[EUSTALL_REDUCED_ELF], "PRI"));
	describe(&reduced.parts[EUSTALL_REDUCED_ELF], &description);
	assert_true(holds(&description, "lines_damaged"));
}

static struct eustall_error *die_of_debug_info(const void *elf, size_t size, bool reads_debug_info,
					       struct eustall_reduced_module *ret)
{
	if (reads_debug_info)
		_exit(1);
	return eustall_reduce_module(elf, size, false, ret);
}

TEST(debug_information_that_ends_the_worker_costs_only_the_lines)
{
	BYTES(elf);
	BYTES(description);
	REDUCED(reduced);
	assert_ok(eustall_read_file(TEST_DATA "/gpu-code/pvc/loaded.elf", 1 << 20, &elf));
	struct eustall_inspector inspector EUSTALL_CLEANUP(eustall_inspector_deinit);
	assert_ok(eustall_inspector_init(&inspector, die_of_debug_info));
	assert_ok(eustall_inspect_reduced(&inspector, elf.data, elf.size, &reduced));
	describe(&reduced.parts[EUSTALL_REDUCED_ELF], &description);
	assert_true(holds(&description, "gemm_naive") && holds(&description, "lines_damaged"));
	assert_false(holds(&reduced.parts[EUSTALL_REDUCED_ELF], "kernels.cl"));
}

/* An argument is a pattern for other modules to compare. */
int main(int argc, char **argv)
{
	modules = argc > 1 ? argv[1] : modules;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(compiled_modules_keep_their_identities_names_and_lines),
		cmocka_unit_test(source_files_are_listed_once),
		cmocka_unit_test(damaged_resources_are_left_out),
		cmocka_unit_test(source_text_among_the_strings_stays_behind),
		cmocka_unit_test(a_line_table_with_source_text_inside_is_left_out),
		cmocka_unit_test(debug_information_that_ends_the_worker_costs_only_the_lines),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
