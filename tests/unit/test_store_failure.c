/* A lack of memory must not pass for a fault of the input, which would then be left out. */
#include "store/connection.h"
#include "unit.h"

static sqlite3_mem_methods allocator;
/* Counts down to the allocation that fails. */
static int countdown;

static void *allocate_or_fail(int size)
{
	return countdown && !--countdown ? NULL : allocator.xMalloc(size);
}

TEST(opening_an_image_without_memory_says_so)
{
	assert_int_equal(sqlite3_config(SQLITE_CONFIG_GETMALLOC, &allocator), SQLITE_OK);
	sqlite3_mem_methods failing = allocator;
	failing.xMalloc = allocate_or_fail;
	assert_int_equal(sqlite3_config(SQLITE_CONFIG_MALLOC, &failing), SQLITE_OK);

	int failures = 0;
	for (int n = 1; !countdown; n++) {
		sqlite3 *db;
		unsigned char image[1];
		assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
		countdown = n;
		int code =
			sqlite3_deserialize(db, "main", image, 0, 0, SQLITE_DESERIALIZE_READONLY);
		if (code != SQLITE_OK) {
			struct eustall_error *error = eustall_store_describe_failure(db, code);
			assert_true(eustall_error_is_nomem(error));
			eustall_error_destroy(error);
			failures++;
		}
		sqlite3_close(db);
	}
	assert_true(failures > 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(opening_an_image_without_memory_says_so),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
