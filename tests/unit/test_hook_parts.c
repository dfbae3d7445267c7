/* What tests/mesa cannot provoke from a real driver: damaged input, and tables under churn. */
#include <stdlib.h>

#include "base/macros.h"
#include "base/scramble.h"
#include "hook/mesa/batch.h"
#include "hook/mesa/shaders.h"
#include "hook/table.h"
#include "hook/vulkan/spirv.h"
#include "unit.h"

#define GPU_ADDRESS 0x700000
#define HEAP 0x200000000
#define WORDS 256
#define END 0x05000000
#define JUMP 0x18800101
#define WALKER 0x72080026

TEST(a_table_keeps_exactly_what_was_not_removed)
{
	struct eustall_hook_table table = { sizeof(uint64_t) };
	bool is_there[500] = { 0 };
	for (uint64_t step = 0; step < 20000 + EUSTALL_ARRAY_SIZE(is_there); step++) {
		bool is_emptying = step >= 20000;
		uint64_t key = (is_emptying ? step : eustall_scramble(step) >> 32) %
			       EUSTALL_ARRAY_SIZE(is_there);
		uint64_t *value = eustall_hook_table_find(&table, &key, sizeof(key));
		assert_int_equal(value ? *value : 0, is_there[key] ? key + 1 : 0);
		if (value)
			eustall_hook_table_remove(&table, value, sizeof(key));
		else if (!is_emptying)
			*(uint64_t *)eustall_hook_table_add(&table, &key, sizeof(key)) = key + 1;
		is_there[key] = !value && !is_emptying;
	}
	assert_int_equal(table.count, 0);
	free(table.slots);
}

struct bed {
	struct eustall_hook_space space;
	/** On the heap, where a sanitizer sees a read past it. */
	uint32_t *words;
};

static struct eustall_hook_span span_of(const uint32_t *words, size_t count)
{
	return (struct eustall_hook_span){ (uintptr_t)words, (uintptr_t)(words + count) };
}

static void bed_init(struct bed *bed)
{
	*bed = (struct bed){ { .instructions = { HEAP, 2 * HEAP } },
			     calloc(WORDS, sizeof(uint32_t)) };
	eustall_hook_map_buffer(&bed->space, 1, span_of(bed->words, WORDS));
	eustall_hook_bind_buffer(
		&bed->space, 1, (struct eustall_hook_span){ GPU_ADDRESS, GPU_ADDRESS + WORDS * 4 });
}

static void bed_deinit(struct bed *bed)
{
	eustall_hook_unmap_buffers(span_of(bed->words, WORDS));
	eustall_hook_bind_buffer(&bed->space, 0, (struct eustall_hook_span){ 0, UINTPTR_MAX });
	assert_null(bed->space.buffers_by_handle);
	free(bed->words);
}

static void put_walker(uint32_t *words, uint32_t start_pointer)
{
	words[0] = WALKER;
	words[7] = words[8] = words[9] = 1;
	words[19] = start_pointer;
}

static void put_jump(uint32_t *words, uint32_t target_word)
{
	memcpy(words, (uint32_t[]){ JUMP, GPU_ADDRESS + 4 * target_word, 0 }, 12);
}

static size_t count_walkers(const struct bed *bed, uint64_t *last_ret)
{
	struct eustall_hook_batch batch = { &bed->space, GPU_ADDRESS };
	size_t count = 0;
	for (struct eustall_hook_walker walker; eustall_hook_next_walker(&batch, &walker); count++)
		*last_ret = walker.address;
	return count;
}

TEST(a_batch_is_read_only_as_far_as_it_is_mapped)
{
	struct bed bed EUSTALL_CLEANUP(bed_deinit);
	bed_init(&bed);
	uint64_t last = 0;
	put_walker(bed.words, 0x40);
	put_walker(bed.words + WORDS - 39, 0x80);
	assert_int_equal(count_walkers(&bed, &last), 1);
	assert_int_equal(last, HEAP + 0x40);

	put_jump(bed.words + 40, WORDS);
	assert_int_equal(count_walkers(&bed, &last), 1);
	eustall_hook_unmap_buffers(span_of(bed.words, 4));
	assert_int_equal(count_walkers(&bed, &last), 0);
	size_t size;
	assert_ptr_equal(eustall_hook_look_at(&bed.space, GPU_ADDRESS + 40, &size), bed.words + 10);
	assert_int_equal(size, (WORDS - 10) * 4);
}

TEST(reading_a_batch_that_loops_comes_to_an_end)
{
	struct bed bed EUSTALL_CLEANUP(bed_deinit);
	bed_init(&bed);
	uint64_t last = 0;
	put_walker(bed.words, 0x40);
	put_jump(bed.words + 40, 40);
	assert_int_equal(count_walkers(&bed, &last), 1);
}

TEST(a_secondary_buffer_returns_to_where_its_caller_says)
{
	struct bed bed EUSTALL_CLEANUP(bed_deinit);
	bed_init(&bed);
	memcpy(bed.words,
	       (uint32_t[]){ 0x10200003, GPU_ADDRESS + 4 * 141, 0, GPU_ADDRESS + 4 * 8, 0 }, 20);
	put_jump(bed.words + 5, 100);
	put_walker(bed.words + 8, 0x80);
	bed.words[48] = END;
	put_walker(bed.words + 100, 0x40);
	bed.words[140] = JUMP;
	uint64_t last = 0;
	assert_int_equal(count_walkers(&bed, &last), 2);
	assert_int_equal(last, HEAP + 0x80);
}

TEST(a_shader_that_is_copied_in_parts_is_one_program)
{
	const uint64_t move = 0x61, end_of_thread = 0x31 | UINT64_C(1) << 34;
	const uint64_t code[] = { move, 0, move, 0, move, 0, move, 0, move, 0, end_of_thread, 0 };
	struct eustall_hook_space space = { .instructions = { HEAP, 2 * HEAP } };
	struct eustall_hook_shader *shader =
		eustall_hook_take_upload(&space, HEAP, code, 64, false);
	assert_false(eustall_hook_find_programs(shader));
	assert_null(eustall_hook_take_upload(&space, HEAP + 64, code + 8, 32, true));
	assert_true(eustall_hook_find_programs(shader));
	assert_int_equal(shader->programs->quantities.size_bytes, sizeof(code));

	/* Other code over any part of it ends it. */
	eustall_hook_keep_shader(shader);
	assert_non_null(eustall_hook_take_upload(&space, HEAP + 64, code, sizeof(code), false));
	assert_null(shader->space);
	eustall_hook_release_shader(shader);
	eustall_hook_end_shaders(&space, space.instructions);
}

TEST(a_source_file_is_named_only_by_a_whole_module)
{
	/* Two strings, "x.y" and "a/b.comp", and a source that names the second. */
	const uint32_t module[] = { 0x07230203,	 0x10000,    0,		 9,	      0,
				    3 << 16 | 7, 1,	     0x00792e78, 5 << 16 | 7, 2,
				    0x2e622f61,	 0x706d6f63, 0,		 4 << 16 | 3, 2,
				    460,	 2 };
	for (size_t bytes = 4; bytes <= sizeof(module); bytes += 4) {
		uint32_t *copy EUSTALL_AUTO(free) = memcpy(malloc(bytes), module, bytes);
		char *file EUSTALL_AUTO(free) = eustall_vk_read_source(copy, bytes).file;
		assert_string_equal(file ?: "", bytes == sizeof(module) ? "b.comp" : "");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_table_keeps_exactly_what_was_not_removed),
		cmocka_unit_test(a_batch_is_read_only_as_far_as_it_is_mapped),
		cmocka_unit_test(reading_a_batch_that_loops_comes_to_an_end),
		cmocka_unit_test(a_secondary_buffer_returns_to_where_its_caller_says),
		cmocka_unit_test(a_shader_that_is_copied_in_parts_is_one_program),
		cmocka_unit_test(a_source_file_is_named_only_by_a_whole_module),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
