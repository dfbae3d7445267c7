#include "unit.h"

#include <elf.h>
#include <stdio.h>

#include "elf/builder.h"
#include "symbols/module.h"

#define LISTING(name, ze_info) \
	struct eustall_listing *name EUSTALL_AUTO(eustall_listing_destroy) = describe(ze_info)

/* The listing of the kernel "k". */
static struct eustall_listing *describe(const char *ze_info)
{
	struct eustall_buffer elf EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct eustall_elf_builder builder EUSTALL_CLEANUP(eustall_elf_builder_deinit) = { &elf };
	eustall_elf_add_kernel(&builder, "k", 0x1000, (const uint8_t[16]){ 0x61 }, 16);
	eustall_elf_add_section(&builder, ".ze_info", SHT_LOUSER, ze_info, strlen(ze_info));
	assert_ok(eustall_elf_finish(&builder, ".strtab"));
	struct eustall_module *module EUSTALL_AUTO(eustall_module_close) = NULL;
	assert_ok(eustall_module_open_elf(elf.data, elf.size, "test", &module));
	struct eustall_listing *listing = NULL;
	assert_ok(eustall_module_describe(module, 0, NULL, NULL, &listing));
	assert_ok(eustall_module_add_payload(module, 0, listing));
	return listing;
}

static void expect_parameter(const struct eustall_listing *listing, uint32_t index,
			     struct eustall_parameter expected, uint32_t argument)
{
	assert_true(index < listing->payload.count);
	assert_int_equal(listing->payload.parameters[index].offset, expected.offset);
	assert_int_equal(listing->payload.parameters[index].bytes, expected.bytes);
	assert_int_equal(listing->payload.parameters[index].kind, expected.kind);
	assert_int_equal(listing->parameter_sources[index].argument, argument);
}

#define EXPECT_PARAMETER(listing, index, offset, bytes, kind, argument)                         \
	expect_parameter(listing, index,                                                        \
			 (struct eustall_parameter){ offset, bytes, EUSTALL_PARAMETER_##kind }, \
			 argument)

TEST(parameters_come_in_the_order_of_offsets_with_their_arguments)
{
	LISTING(listing, "kernels:\n"
			 "  - name: größer\n"
			 "    payload_arguments:\n"
			 "      - {arg_type: group_count, offset: 0, size: 12}\n"
			 "  - name: k\n"
			 "    execution_env:\n"
			 "      inline_data_payload_size: 32\n"
			 "    payload_arguments:\n"
			 "      - arg_type: arg_byvalue\n"
			 "        offset: 40\n"
			 "        size: 8\n"
			 "        arg_index: 2\n"
			 "        source_offset: 16\n"
			 "        is_ptr: true\n"
			 "      - arg_type: global_id_offset\n"
			 "        offset: 0\n"
			 "        size: 12\n"
			 "      - {arg_type: arg_bypointer, offset: 0, size: 0, arg_index: 0,\n"
			 "         addrmode: stateful}\n"
			 "      - {arg_type: arg_bypointer, offset: 16, size: 8, arg_index: 0,\n"
			 "         addrmode: stateless}\n"
			 "      - {arg_type: arg_bypointer, offset: 24, size: 4, arg_index: 1,\n"
			 "         addrmode: slm, slm_alignment: 4}\n"
			 "      - {arg_type: arg_bypointer, offset: 28, size: 4, arg_index: 3,\n"
			 "         addrmode: bindless}\n"
			 "    per_thread_payload_arguments:\n"
			 "      - {arg_type: local_id, offset: 0, size: 192}\n");
	assert_int_equal(listing->payload.count, 5);
	assert_int_equal(listing->payload.inline_bytes, 32);
	EXPECT_PARAMETER(listing, 0, 0, 12, GLOBAL_OFFSET, EUSTALL_NO_INDEX);
	EXPECT_PARAMETER(listing, 1, 16, 8, POINTER, 0);
	EXPECT_PARAMETER(listing, 2, 24, 4, LOCAL_POINTER, 1);
	EXPECT_PARAMETER(listing, 3, 28, 4, OTHER, 3);
	EXPECT_PARAMETER(listing, 4, 40, 8, VALUE, 2);
	assert_int_equal(listing->parameter_sources[2].alignment_bytes, 4);
	assert_int_equal(listing->parameter_sources[4].offset, 16);
	assert_true(listing->parameter_sources[4].is_pointer);
}

TEST(a_list_ends_where_its_indentation_does)
{
	const char *const texts[] = {
		/* As libyaml writes it, and so as a trace has it. */
		"kernels:\n- name: k\n  payload_arguments:\n"
		"  - arg_type: local_size\n    offset: 0\n    size: 12\n"
		"  - arg_type: work_dimensions\n    offset: 12\n    size: 4\n"
		"  execution_env:\n    simd_size: 16\n",
		"kernels:\n- execution_env: {simd_size: 16}\n  name: k\n  payload_arguments:\n"
		"  - arg_type: local_size\n    offset: 0\n    size: 12\n"
		"  - arg_type: work_dimensions\n    offset: 12\n    size: 4",
		"kernels:\n- payload_arguments: [{arg_type: local_size, offset: 0, size: 12},\n\n"
		"    {arg_type: work_dimensions, offset: 12, size: 4}]\n"
		"  name: k\n  execution_env: {simd_size: 16}\n",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(texts); i++) {
		LISTING(listing, texts[i]);
		assert_int_equal(listing->quantities.simd_width, 16);
		assert_int_equal(listing->payload.count, 2);
		EXPECT_PARAMETER(listing, 0, 0, 12, GROUP_SIZE, EUSTALL_NO_INDEX);
		EXPECT_PARAMETER(listing, 1, 12, 4, DIMENSIONS, EUSTALL_NO_INDEX);
	}
}

TEST(a_layout_that_is_too_large_or_contradicts_itself_is_none)
{
	const char *const seconds[] = {
		"{arg_type: arg_byvalue, offset: 8188, size: 8}",
		"{arg_type: arg_byvalue, offset: 2147483647, size: 2147483647}",
		"{arg_type: arg_byvalue, offset: 8, size: 8}",
		"{arg_type: arg_byvalue, offset: 16, size: 8, source_offset: -4}",
		"{arg_type: arg_byvalue, offset: 16",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(seconds); i++) {
		char text[256];
		snprintf(text, sizeof(text),
			 "kernels:\n- name: k\n  payload_arguments:\n"
			 "  - {arg_type: local_size, offset: 0, size: 12}\n  - %s\n",
			 seconds[i]);
		LISTING(listing, text);
		assert_int_equal(listing->payload.count, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parameters_come_in_the_order_of_offsets_with_their_arguments),
		cmocka_unit_test(a_list_ends_where_its_indentation_does),
		cmocka_unit_test(a_layout_that_is_too_large_or_contradicts_itself_is_none),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
