/* The compiled fixtures through the module interface. Reports are checked in cli/test_symbols.py.
 */
#include "unit.h"

#include <errno.h>
#include <stdio.h>

#include "base/file.h"
#include "base/limits.h"
#include "symbols/module.h"

#define GPU_CODE TEST_DATA "/gpu-code"
#define BYTES(variable) \
	struct eustall_buffer variable EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 }
#define MODULE(variable) struct eustall_module *variable EUSTALL_AUTO(eustall_module_close)

static const char *const folders[] = {
	"pvc",	       "bmg",		"lnl",		"ptl",	    "cri",
	"bmg-nodebug", "bmg-stackcall", "bmg-indirect", "bmg-dpas",
};

static void read_fixture(const char *folder, const char *name, struct eustall_buffer *bytes)
{
	char path[4096];
	snprintf(path, sizeof(path), GPU_CODE "/%s/%s", folder, name);
	assert_ok(eustall_read_file(path, EUSTALL_MAX_MODULE_BYTES, bytes));
}

static struct eustall_module *open_bytes(const struct eustall_buffer *bytes)
{
	struct eustall_module *module;
	assert_ok(eustall_module_open_elf(bytes->data, bytes->size, "fixture", &module));
	return module;
}

static struct eustall_module *open_fixture(const char *folder, const char *name)
{
	BYTES(bytes);
	read_fixture(folder, name, &bytes);
	return open_bytes(&bytes);
}

static const struct eustall_code_section *section_of(const struct eustall_module *module,
						     size_t index)
{
	size_t count;
	const struct eustall_code_section *sections = eustall_module_sections(module, &count);
	assert_true(index < count);
	return &sections[index];
}

static size_t section_count(const struct eustall_module *module)
{
	size_t count;
	eustall_module_sections(module, &count);
	return count;
}

static void replace_all(struct eustall_buffer *bytes, const char *from, const char *to)
{
	uint8_t *found;
	while ((found = memmem(bytes->data, bytes->size, from, strlen(from))))
		memmove(found, to, strlen(from));
}

TEST(a_placed_zebin_equals_what_the_driver_loaded)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(folders); i++) {
		MODULE(compiled) = open_fixture(folders[i], "module.zebin");
		MODULE(loaded) = open_fixture(folders[i], "loaded.elf");
		assert_false(eustall_module_has_addresses(compiled));
		assert_true(eustall_module_has_addresses(loaded));
		eustall_module_place(compiled, section_of(loaded, 0)->address);
		assert_int_equal(section_count(compiled), section_count(loaded));
		for (size_t k = 0; k < section_count(loaded); k++) {
			const struct eustall_code_section *expected = section_of(loaded, k);
			const struct eustall_code_section *section = section_of(compiled, k);
			assert_string_equal(section->identity.hex, expected->identity.hex);
			assert_int_equal(section->address, expected->address);
			assert_int_equal(section->size_bytes, expected->size_bytes);
		}
	}
}

TEST(moving_a_loaded_module_keeps_its_layout)
{
	MODULE(module) = open_fixture("bmg", "loaded.elf");
	eustall_module_place(module, 0x10000);
	assert_int_equal(section_of(module, 0)->address, 0x10000);
	assert_int_equal(section_of(module, 2)->address, 0x10c00);
}

TEST(the_identity_follows_name_code_lines_and_resources)
{
	static const char *const changes[][2] = {
		{ "gemm_tiled", "gemm_other" }, { "\x4d\x9a\x32\x18", "\x4e\x9a\x32\x18" },
		{ "kernels.cl", "renamed.cl" }, { "/src", "/tmp" },
		{ " 2048", " 4096" },
	};
	MODULE(original) = open_fixture("bmg", "module.zebin");
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(changes); i++) {
		BYTES(bytes);
		read_fixture("bmg", "module.zebin", &bytes);
		replace_all(&bytes, changes[i][0], changes[i][1]);
		MODULE(changed) = open_bytes(&bytes);
		assert_string_not_equal(section_of(changed, 0)->identity.hex,
					section_of(original, 0)->identity.hex);
	}
}

TEST(a_kernel_keeps_its_identity_when_its_neighbours_change)
{
	MODULE(plain) = open_fixture("bmg", "loaded.elf");
	MODULE(indirect) = open_fixture("bmg-indirect", "loaded.elf");
	assert_string_equal(section_of(plain, 1)->identity.hex,
			    section_of(indirect, 1)->identity.hex);
	assert_string_not_equal(section_of(plain, 2)->identity.hex,
				section_of(indirect, 2)->identity.hex);
}

TEST(other_files_are_refused_by_name_and_cause)
{
	struct eustall_module *module;
	assert_fails_with(eustall_module_open_elf("CTNI....", 8, "old.bin", &module),
			  "old.bin: it is not an ELF file");
	assert_fails_with(eustall_module_open_elf("!<arch>\n", 8, "fat.bin", &module), "ar x");
	BYTES(program);
	assert_ok(eustall_read_file("/proc/self/exe", EUSTALL_MAX_MODULE_BYTES, &program));
	assert_fails_with(eustall_module_open_elf(program.data, program.size, "app", &module),
			  "not code for an Intel GPU");
	for (int i = 0; i < 2; i++) {
		BYTES(bytes);
		read_fixture("pvc", i ? "loaded.elf" : "module.zebin", &bytes);
		assert_fails_with(eustall_module_open_elf(bytes.data, bytes.size / 2, "x", &module),
				  "cut short");
	}
}

static void assert_consistent(const struct eustall_listing *listing, uint64_t size_bytes)
{
	uint64_t end = 0;
	for (size_t i = 0; i < listing->instructions.count; i++) {
		const struct eustall_listed_instruction *instruction =
			&listing->instructions.items[i];
		assert_true(instruction->offset >= end);
		end = instruction->offset + instruction->size_bytes;
		assert_between(instruction->first_frame + instruction->frame_count, 1,
			       listing->frames.count);
	}
	assert_true(end <= size_bytes);
	for (size_t i = 0; i < listing->frames.count; i++) {
		const struct eustall_frame *frame = &listing->frames.items[i];
		assert_true(frame->file == EUSTALL_NO_INDEX || frame->file < listing->files.count);
		assert_true(frame->function == EUSTALL_NO_INDEX ||
			    frame->function < listing->functions.count);
	}
}

TEST(a_damaged_module_gives_an_error_or_a_sound_listing)
{
	struct eustall_disassembler *disassembler EUSTALL_AUTO(eustall_disassembler_destroy) = NULL;
	assert_ok(eustall_disassembler_create(GPU_CODE "/bmg-dpas", &disassembler));
	BYTES(bytes);
	read_fixture("bmg-dpas", "loaded.elf", &bytes);
	size_t refused = 0;
	size_t described = 0;
	for (size_t at = 0; at < bytes.size; at += 11) {
		bytes.data[at] ^= 0xa5;
		MODULE(module) = NULL;
		struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
			eustall_module_open_elf(bytes.data, bytes.size, "damaged", &module);
		bytes.data[at] ^= 0xa5;
		if (error) {
			assert_int_not_equal(error->os_code, ENOMEM);
			refused++;
		} else if (section_count(module)) {
			struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) =
				NULL;
			assert_ok(eustall_module_describe(module, 0, disassembler, NULL, &listing));
			assert_consistent(listing, section_of(module, 0)->size_bytes);
			described++;
		}
	}
	assert_true(refused > 0);
	assert_true(described > refused);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_placed_zebin_equals_what_the_driver_loaded),
		cmocka_unit_test(moving_a_loaded_module_keeps_its_layout),
		cmocka_unit_test(the_identity_follows_name_code_lines_and_resources),
		cmocka_unit_test(a_kernel_keeps_its_identity_when_its_neighbours_change),
		cmocka_unit_test(other_files_are_refused_by_name_and_cause),
		cmocka_unit_test(a_damaged_module_gives_an_error_or_a_sound_listing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
