/* What a driver has copied into its heap of instructions. All of this needs the lock of Mesa. */
#pragma once

#include "gpu/stage.h"
#include "hook/launches.h"
#include "hook/mesa/space.h"
#include "hook/picks.h"

/** A fragment shader has one for each width, and most other shaders have one. */
struct eustall_hook_program {
	uint32_t offset;
	union eustall_quantity_values quantities;
	/** Once it has been sent, if launches are observed. */
	const struct eustall_hook_kernel *kernel;
};

struct eustall_hook_shader {
	/** Comes first, as the key of its space's tree. */
	struct eustall_hook_span addresses;
	/** NULL once it can no longer run. */
	struct eustall_hook_space *space;
	/** The space holds one. */
	uint32_t references;
	enum eustall_shader_source source;
	/** Where it is known from more than the code. */
	enum eustall_stage stage;
	/** NULL once it has been sent. */
	uint8_t *code;
	/** Without one it is named by a digest of its code. */
	char *title;
	struct eustall_hook_program *programs;
	uint32_t program_count;
	/** It is to be sent with the next batch. Others wait for the layer, which knows names. */
	bool is_due;
	struct eustall_hook_shader *next_due;

	/* These are the layer's. */
	bool has_owner, has_statistics;
	struct eustall_hook_picker picker;
	/** Given at its first dispatch. No other shader ever has it. */
	uint64_t serial;
	uint64_t submission;
	/** In that submission. */
	uint32_t dispatches;
};

/**
 * The driver is about to copy these bytes to that address.
 *
 * @param follows They follow those of the last copy in the driver's memory too.
 * @return A shader that is new, and not yet due, or NULL.
 */
struct eustall_hook_shader *eustall_hook_take_upload(struct eustall_hook_space *space,
						     uint64_t address, const void *bytes,
						     size_t size, bool follows);

/** Returns whether it has any. */
bool eustall_hook_find_programs(struct eustall_hook_shader *shader);

void eustall_hook_make_due(struct eustall_hook_shader *shader);
/** Some shaders run unseen by the layer, so from now on none waits for it. */
void eustall_hook_make_all_due(void);
bool eustall_hook_are_all_due(void);
void eustall_hook_send_due_shaders(const struct eustall_hook_space *space);
/** Unless it has been sent. */
void eustall_hook_send_shader(struct eustall_hook_shader *shader, int64_t time_ns);

void eustall_hook_end_shader(struct eustall_hook_shader *shader);
void eustall_hook_end_shaders(struct eustall_hook_space *space, struct eustall_hook_span addresses);

static inline struct eustall_hook_shader *
eustall_hook_keep_shader(struct eustall_hook_shader *shader)
{
	shader->references++;
	return shader;
}
void eustall_hook_release_shader(struct eustall_hook_shader *shader);
