/* What a replay is given of the launches in a store. */
#include "unit.h"

#include <math.h>
#include <stdio.h>

#include "store/write.h"
#include "view/steps.h"

#define LAUNCHES(name, store)                                                             \
	struct eustall_kernel_launches name EUSTALL_CLEANUP(eustall_view_free_launches) = \
		seal_and_read(store)

static struct eustall_error *store_nothing(__attribute__((unused)) void *context,
					   __attribute__((unused)) int64_t kernel)
{
	return NULL;
}

/* With one trace and one sampled kernel, whose ids are 0 and 1. */
static struct eustall_store *open_store(void)
{
	struct eustall_store *store = NULL;
	assert_ok(eustall_store_create(&store));
	eustall_store_set_lister(store, (struct eustall_lister){ .store_payload = store_nothing });
	eustall_store_begin_input(store);
	struct eustall_trace_row trace = { .path = "t", .tool = "eustall", .launches_known = true };
	assert_ok(
		eustall_store_add_trace(store, &(struct eustall_origin){ "t", -1, "run" }, &trace));
	int64_t stream = eustall_store_add_stream(store, &(struct eustall_stream_row){ 0 });
	struct eustall_kernel_row kernel = { 0,
					     "identity",
					     true,
					     "k",
					     "k",
					     "k",
					     .simd_width = 16,
					     .group_x = 64,
					     .group_y = 2,
					     .group_z = 1,
					     .inline_payload_bytes = 32 };
	struct eustall_location_row location = { .kernel =
							 eustall_store_add_kernel(store, &kernel) };
	eustall_store_add_samples(
		store,
		&(struct eustall_sample_row){ eustall_store_add_location(store, &location, false),
					      stream,
					      { 1, EUSTALL_ALL_REASONS, { { 1 } } } });
	eustall_store_add_launched_kernel(
		store, &(struct eustall_launched_kernel_row){ 0, "identity", "k", "k", "k" });
	return store;
}

/* Without arguments it has no pick. */
static void launch(struct eustall_store *store, int64_t pid, int64_t groups, const char *arguments,
		   int64_t count)
{
	eustall_store_add_launch(store, &(struct eustall_launch_row){ .kernel = 1,
								      .pid = pid,
								      .size_x = 64,
								      .size_y = 2,
								      .size_z = 1,
								      .count_x = groups,
								      .count_y = 1,
								      .count_z = 1,
								      .launches = count,
								      .has_picks = arguments,
								      .draws = EUSTALL_NULL });
	if (arguments)
		eustall_store_add_pick(store, eustall_store_add_arguments(store, arguments), count,
				       2);
}

static struct eustall_kernel_launches seal_and_read(struct eustall_store *open)
{
	struct eustall_store *store EUSTALL_AUTO(eustall_store_destroy) = open;
	eustall_store_end_input(store, true);
	assert_ok(eustall_store_seal(store, &(struct eustall_selection){ 0 },
				     &(struct eustall_detail){ 0 }));
	EUSTALL_ROWS(kernel) = eustall_select_kernel_total(store, 1);
	assert_true(eustall_rows_next(kernel));
	struct eustall_kernel_launches launches;
	assert_ok(eustall_view_read_launches(store, kernel, &launches));
	assert_ok(eustall_store_check(store));
	return launches;
}

TEST(equal_launches_are_joined_and_the_heaviest_come_first)
{
	struct eustall_store *store = open_store();
	eustall_store_add_payload_part(
		store, &(struct eustall_payload_part_row){ 1, 8, 8, EUSTALL_PARAMETER_POINTER });
	launch(store, 1, 7, "", 2);
	launch(store, 1, 7, "8@16 17=01ff", 30);
	launch(store, 1, 9, NULL, 40);
	launch(store, 2, 7, "8@16 17=01ff", 20);
	LAUNCHES(launches, store);

	assert_int_equal(launches.simd_width, 16);
	assert_memory_equal(launches.required_size, ((uint32_t[]){ 64, 2, 1 }), 12);
	assert_int_equal(launches.layout.count, 1);
	assert_int_equal(launches.layout.inline_bytes, 32);
	assert_int_equal(launches.layout.parameters[0].kind, EUSTALL_PARAMETER_POINTER);
	assert_int_equal(launches.count, 3);
	const struct eustall_launch_sample *sample = launches.samples;
	assert_true(sample->launches == 50 && sample->has_arguments);
	assert_int_equal(sample->picks, 4);
	assert_int_equal(sample->size, 19);
	assert_memory_equal(sample->bytes, "\0\0\0\0\0\0\0\0\20\0\0\0\0\0\0\0\0\1\377", 19);
	assert_memory_equal(sample->states, "\0\0\0\0\0\0\0\0\2\2\2\2\2\2\2\2\0\1\1", 19);
	sample++;
	assert_true(sample->launches == 40 && !sample->has_arguments && !sample->picks);
	assert_int_equal(sample->geometry.group_count[0], 9);
	sample++;
	assert_true(sample->launches == 2 && sample->has_arguments && !sample->size);
}

TEST(launches_differ_by_their_last_groups_with_or_without_picks)
{
	struct eustall_store *store = open_store();
	const int64_t last[] = { EUSTALL_NULL, 44, 45, 64 };
	for (int i = 0; i < 4; i++) {
		struct eustall_launch_row row = {
			.kernel = 1, .launches = 4 - i, .has_picks = i == 2, .draws = EUSTALL_NULL
		};
		row.size_x = row.size_y = row.size_z = 64;
		row.count_x = row.count_y = row.count_z = 2;
		row.last_y = last[i];
		eustall_store_add_launch(store, &row);
		if (row.has_picks)
			eustall_store_add_pick(store, eustall_store_add_arguments(store, ""),
					       row.launches, 1);
	}
	LAUNCHES(launches, store);

	assert_int_equal(launches.count, 4);
	/* The fourth is damaged. */
	const uint32_t sizes[] = { 0, 44, 45, 0 }, rows[] = { 128, 108, 109, 0 };
	for (int i = 0; i < 4; i++) {
		const struct eustall_launch_sample *sample = &launches.samples[i];
		assert_memory_equal(sample->geometry.last_group_size,
				    ((uint32_t[]){ 0, sizes[i], 0 }), 12);
		assert_true(eustall_geometry_items(&sample->geometry) == 128 * 128 * rows[i]);
	}
}

#define MANY 5000

/* The nth has n groups and n launches, and every tenth has no pick. One more is huge and rare. */
static struct eustall_store *store_many(int step)
{
	struct eustall_store *store = open_store();
	for (int i = 0; i < MANY; i++) {
		int n = 1 + i * step % MANY;
		char arguments[16];
		snprintf(arguments, sizeof(arguments), "0=%04x", n);
		launch(store, i % 3, n, n % 10 ? arguments : NULL, n);
	}
	launch(store, 0, 4000000000, "", 1);
	return store;
}

TEST(of_many_launches_a_few_keep_the_count_and_the_size_in_any_order)
{
	LAUNCHES(launches, store_many(1));
	LAUNCHES(shuffled, store_many(2999));
	assert_between(launches.count, 200, 256);
	assert_int_equal(shuffled.count, launches.count);
	double count = 0, without_arguments = 0, groups = 0, picks = 0;
	for (uint32_t i = 0; i < launches.count; i++) {
		const struct eustall_launch_sample *sample = &launches.samples[i];
		assert_true(!i || sample->launches <= sample[-1].launches);
		assert_true(sample->launches == shuffled.samples[i].launches);
		assert_memory_equal(&sample->geometry, &shuffled.samples[i].geometry,
				    sizeof(sample->geometry));
		count += sample->launches;
		picks += sample->picks;
		without_arguments += sample->has_arguments ? 0 : sample->launches;
		groups += sample->launches * sample->geometry.group_count[0];
	}
	assert_true(count == MANY * (MANY + 1.0) / 2 + 1);
	assert_true(without_arguments == MANY * (MANY + 10.0) / 20);
	assert_true(picks == 2 * (MANY - MANY / 10.0 + 1));
	double all_groups = MANY * (MANY + 1.0) * (2 * MANY + 1) / 6 + 4e9;
	assert_true(fabs(groups / all_groups - 1) < 0.01);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_launches_are_joined_and_the_heaviest_come_first),
		cmocka_unit_test(launches_differ_by_their_last_groups_with_or_without_picks),
		cmocka_unit_test(of_many_launches_a_few_keep_the_count_and_the_size_in_any_order),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
