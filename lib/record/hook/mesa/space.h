/* An address space on a GPU, with the buffers that the driver has both bound there and mapped. */
#pragma once

#include "hook/library.h"

struct eustall_hook_space {
	struct eustall_hook_space *next;
	int fd;
	uint32_t vm;
	char pci_address[16];
	uint16_t pci_id;
	/** As a batch has told the GPU. All are empty until then. */
	struct eustall_hook_span instructions, general_state, dynamic_state;
	/** How many batches have not told. */
	uint32_t searched_batches;
	/* Trees for tsearch(). */
	void *buffers_by_handle, *buffers_by_address, *shaders;
};

/** The one lock for all that is known of Mesa and Vulkan. It is taken before that of launches. */
void eustall_hook_lock_mesa(void);
void eustall_hook_unlock_mesa(void);

#define EUSTALL_HOOK_GRANULE_BITS 16
/** How many mappings that may hold code touch each granule of memory, or one that aliases it. */
extern _Atomic uint16_t eustall_hook_code_granules[UINT16_MAX + 1];

/** Quick, and without the lock. If it is false, the pointer is in no heap of instructions. */
static inline bool eustall_hook_may_hold_code(const void *pointer)
{
	return eustall_hook_code_granules[(uint16_t)((uintptr_t)pointer >>
						     EUSTALL_HOOK_GRANULE_BITS)];
}

/** Without the high bits that only repeat the sign. */
static inline uint64_t eustall_hook_gpu_address(uint64_t canonical)
{
	return canonical & ((UINT64_C(1) << 48) - 1);
}

/* The rest need the lock. */

/** Nothing happens unless the file is that of a GPU which may be able to sample. */
void eustall_hook_create_space(int fd, uint32_t vm);
/** Its shaders must have ended. */
void eustall_hook_destroy_space(struct eustall_hook_space *space);
/** NULL if the file has none. */
struct eustall_hook_space *eustall_hook_space_of(int fd);
/** The first of the list. */
struct eustall_hook_space *eustall_hook_spaces(void);
/** From now on only the buffers in this range may hold code. */
void eustall_hook_place_instructions(struct eustall_hook_space *space,
				     struct eustall_hook_span heap);

/** In the place of what was there. @param handle 0 for nothing. */
void eustall_hook_bind_buffer(struct eustall_hook_space *space, uint32_t handle,
			      struct eustall_hook_span addresses);
/** From its start. */
void eustall_hook_map_buffer(struct eustall_hook_space *space, uint32_t handle,
			     struct eustall_hook_span memory);
void eustall_hook_unmap_buffers(struct eustall_hook_span memory);

/** What the GPU has at an address, and how many bytes can be read there. NULL if it is not mapped.
 */
const void *eustall_hook_look_at(const struct eustall_hook_space *space, uint64_t address,
				 size_t *size_ret);
/** The space in which code that is written here would lie, and its address there. Or NULL. */
struct eustall_hook_space *eustall_hook_locate_code(const void *pointer, uint64_t *address_ret);
