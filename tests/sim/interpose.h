/* Standing in for functions of the C library. */
#pragma once

#include <dlfcn.h>

/* The definition of @name that comes after ours: a sanitizer's, or the C library's. */
#define NEXT(name)                                                                         \
	({                                                                                 \
		static __typeof__(&(name)) next;                                           \
		if (!__atomic_load_n(&next, __ATOMIC_RELAXED))                             \
			__atomic_store_n(&next, (__typeof__(next))dlsym(RTLD_NEXT, #name), \
					 __ATOMIC_RELAXED);                                \
		next;                                                                      \
	})

#define INTERPOSE __attribute__((visibility("default")))

/* On 64-bit Linux the large-file variant of a function is the same function. */
#define INTERPOSE_ALIAS(alias, name) \
	__asm__(".globl " #alias "\n.type " #alias ", @function\n.set " #alias ", " #name)

/* AddressSanitizer otherwise refuses to start behind a preloaded library. */
#define ALLOW_ASAN_BEHIND_US                                \
	INTERPOSE const char *__asan_default_options(void); \
	const char *__asan_default_options(void)            \
	{                                                   \
		return "verify_asan_link_order=0";          \
	}
