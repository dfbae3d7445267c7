/* cmocka with the headers it needs, and assertions on error objects. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* cmocka's failures do not return, which the abort() tells the static analyzer. */
#define assert_ok(call)                                       \
	do {                                                  \
		struct eustall_error *unexpected_ = (call);   \
		if (unexpected_) {                            \
			fail_msg("%s", unexpected_->message); \
			abort();                              \
		}                                             \
	} while (0)

#define assert_fails_with(call, text)                                              \
	do {                                                                       \
		struct eustall_error *expected_ = (call);                          \
		const char *message_ = expected_ ? expected_->message : "success"; \
		if (!expected_ || !strstr(message_, text))                         \
			fail_msg("expected '%s', got '%s'", text, message_);       \
		eustall_error_destroy(expected_);                                  \
	} while (0)

/* cmocka's own has different names in different releases. */
static inline void assert_between(uint64_t value, uint64_t least, uint64_t most)
{
	if (value < least || value > most)
		fail_msg("%llu is not between %llu and %llu", (unsigned long long)value,
			 (unsigned long long)least, (unsigned long long)most);
}
