/* The profiled process's end of protocol.h. Any thread may call these; none waits or fails. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "hook/protocol.h"

#define EUSTALL_EXPORT __attribute__((visibility("default")))
/** The quickest kind, which needs nothing of the dynamic linker. Room for it is scarce. */
#define EUSTALL_HOOK_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

struct eustall_hook_module {
	const void *handle;
	char pci_address[16];
	/** Bit N is set if the code can run on tile N of that GPU. 0 if unknown. */
	uint32_t tiles;
	const void *elf;
	size_t elf_bytes;
	/** May be NULL. */
	const char *source;
	/** Since when it can run, or 0 for now. */
	int64_t time_ns;
	/** Leave it 0: it is the hash by which the same code is known when it is loaded again. */
	uint64_t content;
	/** All zeros, unless the driver has no ELF of the module. See EUSTALL_PART_NAME. */
	struct {
		const char *name;
		const void *code;
		size_t code_bytes;
		uint64_t address;
		uint32_t pci_id;
		/** May be NULL. */
		const struct eustall_hook_resources *resources;
	} bare;
};

/** False outside a recording, and once the recorder is known to be gone. */
bool eustall_hook_is_recording(void);
/**
 * The libraries' destructors have begun to run, so the loader and the driver may be gone. A thread
 * can still return from a call, and must not make one that the program did not ask for.
 */
bool eustall_hook_is_exiting(void);
bool eustall_hook_wants(enum eustall_hook_wish wish);

bool eustall_hook_is_elf(const void *bytes, size_t size);

/** The ELF may also be an archive of them, as for modules that were linked. */
void eustall_hook_send_load(const struct eustall_hook_module *module);
typedef int eustall_ze_debug_info_query(void *module, int format, size_t *size, void *bytes);
/** Ask for a Level Zero module's ELF, and send that as the load. `query` may be NULL. */
void eustall_hook_send_module(eustall_ze_debug_info_query *query, void *module,
			      const struct eustall_hook_module *load);
/** Send a message that has no parts. */
void eustall_hook_send(enum eustall_hook_kind kind, const void *handle);
/** @param failures Of enum eustall_hook_failure. */
void eustall_hook_report(uint32_t failures);

/** NULL if the process has none. It changes at a fork. */
struct eustall_launch_area *eustall_hook_launch_area(void);
/** Of a module that was sent, or else 0. */
uint64_t eustall_hook_module_key(const void *handle);
/** Send a message with these two parts. Returns whether there was room. */
bool eustall_hook_send_definition(struct eustall_hook_message message, const char *name,
				  const void *definition, size_t size);

/** @param pci Domain, bus, device and function. */
void eustall_hook_format_pci_address(char text[16], const uint32_t pci[4]);

/** Intel's driver ends the UUID of a single tile with its number plus 1, in every hierarchy. */
static inline uint32_t eustall_hook_tiles_of(const uint8_t uuid[16])
{
	return uuid[15] >= 1 && uuid[15] <= 8 ? 1U << (uuid[15] - 1) : 0;
}
