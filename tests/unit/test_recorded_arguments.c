/* The hook is built without sanitizers, so its part that takes no lock is compiled here. */
#include "unit.h"

#include <pthread.h>

// NOLINTBEGIN(bugprone-suspicious-include)
#include "hook/arguments.c"
#include "hook/table.c"
// NOLINTEND(bugprone-suspicious-include)

#define THREADS 4
/* More than can be found without the lock, so that the threads displace each other's. */
#define KERNELS_PER_THREAD 1000
#define ROUNDS 6

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void eustall_hook_lock(void)
{
	pthread_mutex_lock(&lock);
}

void eustall_hook_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

bool eustall_hook_wants(enum eustall_hook_wish wish)
{
	return wish == EUSTALL_WISH_ARGUMENTS;
}

static bool has_value(const void *kernel, uint32_t index, const void *value, size_t size)
{
	const struct eustall_hook_arguments *arguments = eustall_hook_arguments_of(kernel);
	const struct eustall_hook_argument *argument = &arguments->items[index];
	return argument->kind == EUSTALL_ARGUMENT_VALUE && argument->bytes == size &&
	       memcmp((const char *)arguments + argument->offset, value, size) == 0;
}

/* One argument grows, and the other must survive that. Returns a kernel that has wrong ones. */
static void *set_and_check(void *handles)
{
	for (size_t round = 0; round < ROUNDS; round++)
		for (char *kernel = handles; kernel < (char *)handles + KERNELS_PER_THREAD;
		     kernel++) {
			const char *growing[1 << ROUNDS] = { kernel + round };
			size_t size = sizeof(*growing) << round;
			if (round % 3 == 0) {
				eustall_hook_renew_arguments(kernel, 2);
				eustall_hook_set_argument(kernel, 0, sizeof(kernel), &kernel);
			}
			eustall_hook_set_argument(kernel, 1, size, growing);
			if (!has_value(kernel, 0, &kernel, sizeof(kernel)) ||
			    !has_value(kernel, 1, growing, size))
				return kernel;
		}
	return NULL;
}

TEST(threads_keep_the_arguments_of_their_own_kernels)
{
	static char handles[THREADS][KERNELS_PER_THREAD + ROUNDS];
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, set_and_check, handles[i]), 0);
	for (int i = 0; i < THREADS; i++) {
		void *wrong;
		assert_int_equal(pthread_join(threads[i], &wrong), 0);
		assert_null(wrong);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_keep_the_arguments_of_their_own_kernels),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
