#include "unit.h"

#include <elf.h>

#include "base/file.h"
#include "collect/identity.h"

static struct eustall_buffer read_fixture(const char *path)
{
	struct eustall_buffer file = { 0 };
	assert_ok(eustall_read_file(path, 1 << 20, &file));
	return file;
}

#define FIXTURE(name, path)                                                 \
	struct eustall_buffer name EUSTALL_CLEANUP(eustall_buffer_deinit) = \
		read_fixture(TEST_DATA "/gpu-code/" path)

static bool same_code(const struct eustall_buffer *a, const struct eustall_buffer *b)
{
	struct eustall_identity first EUSTALL_CLEANUP(eustall_identity_deinit) = { 0 };
	struct eustall_identity second EUSTALL_CLEANUP(eustall_identity_deinit) = { 0 };
	assert_ok(eustall_identify(a->data, a->size, &first));
	assert_ok(eustall_identify(b->data, b->size, &second));
	return strcmp(first.digest.hex, second.digest.hex) == 0;
}

static Elf64_Shdr *find_section(const struct eustall_buffer *file, const char *name)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)file->data;
	Elf64_Shdr *section = (Elf64_Shdr *)(file->data + header->e_shoff);
	const char *names = (const char *)file->data + section[header->e_shstrndx].sh_offset;
	while (strcmp(names + section->sh_name, name) != 0)
		section++;
	return section;
}

/* The compiler's file differs from the driver's in every byte that depends on an address. */
TEST(addresses_and_relocated_bytes_do_not_count)
{
	FIXTURE(loaded, "bmg-indirect/loaded.elf");
	FIXTURE(unloaded, "bmg-indirect/module.zebin");
	assert_true(same_code(&loaded, &unloaded));
}

TEST(symbols_of_debug_relocations_may_lose_their_names)
{
	FIXTURE(original, "pvc/loaded.elf");
	FIXTURE(changed, "pvc/loaded.elf");
	const Elf64_Shdr *table = find_section(&changed, ".symtab");
	Elf64_Sym *symbols = (Elf64_Sym *)(changed.data + table->sh_offset);
	for (size_t i = 0; i < table->sh_size / sizeof(*symbols); i++)
		if (ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT)
			symbols[i].st_name = symbols[i].st_value = 0;
	assert_memory_not_equal(original.data, changed.data, original.size);
	assert_true(same_code(&original, &changed));
}

TEST(other_instructions_lines_or_properties_are_other_code)
{
	const char *const sections[] = { ".text.gemm_naive", ".debug_line", ".ze_info" };
	FIXTURE(original, "pvc/loaded.elf");
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(sections); i++) {
		FIXTURE(changed, "pvc/loaded.elf");
		changed.data[find_section(&changed, sections[i])->sh_offset + 8] ^= 1;
		assert_false(same_code(&original, &changed));
	}
}

TEST(a_call_to_another_function_is_other_code)
{
	FIXTURE(original, "bmg-indirect/loaded.elf");
	FIXTURE(changed, "bmg-indirect/loaded.elf");
	Elf64_Rel *calls = (Elf64_Rel *)(changed.data +
					 find_section(&changed, ".rel.text.gather_sum")->sh_offset);
	calls[0].r_info = calls[2].r_info;
	assert_false(same_code(&original, &changed));
}

TEST(addresses_come_in_section_order)
{
	FIXTURE(file, "pvc/loaded.elf");
	struct eustall_identity identity EUSTALL_CLEANUP(eustall_identity_deinit) = { 0 };
	assert_ok(eustall_identify(file.data, file.size, &identity));
	const uint64_t expected[] = {
		find_section(&file, ".text.gemm_tiled")->sh_addr,
		find_section(&file, ".text.gemm_naive")->sh_addr,
		find_section(&file, ".text.gather_sum")->sh_addr,
	};
	assert_int_equal(identity.kernels.count, EUSTALL_ARRAY_SIZE(expected));
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(expected); i++)
		assert_int_equal(identity.kernels.items[i].address, expected[i]);
}

TEST(a_file_cut_short_is_refused)
{
	FIXTURE(file, "pvc/loaded.elf");
	const Elf64_Shdr *last = find_section(&file, ".strtab");
	for (size_t size = 0; size < last->sh_offset + last->sh_size; size += 7) {
		struct eustall_identity identity EUSTALL_CLEANUP(eustall_identity_deinit) = { 0 };
		assert_fails_with(eustall_identify(file.data, size, &identity), "ELF file");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_and_relocated_bytes_do_not_count),
		cmocka_unit_test(symbols_of_debug_relocations_may_lose_their_names),
		cmocka_unit_test(other_instructions_lines_or_properties_are_other_code),
		cmocka_unit_test(a_call_to_another_function_is_other_code),
		cmocka_unit_test(addresses_come_in_section_order),
		cmocka_unit_test(a_file_cut_short_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
