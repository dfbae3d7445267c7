/* Collects what the readers of each format find, within the limits. */
#pragma once

#include "import/import.h"
#include "import/values.h"

#define EUSTALL_UNTERMINATED_CAVEAT \
	"The file ends without a line break. If it was cut off there, its last counts are missing."

/** Zero-initialise, then set `profile`, which stays the caller's. */
struct eustall_builder {
	struct eustall_imported *profile;
	struct eustall_intern kernel_keys;
	struct eustall_intern row_keys;
	struct eustall_intern wait_keys;
	struct eustall_intern stack_keys;
	uint64_t samples;
};

/** Finds or adds the device. */
struct eustall_error *eustall_builder_device(struct eustall_builder *builder,
					     struct eustall_imported_device device, uint32_t *ret);
/** Gives EUSTALL_NOT_FOUND for an empty text. */
struct eustall_error *eustall_builder_string(struct eustall_builder *builder,
					     struct eustall_chars text, uint32_t *ret);
/** Finds or adds the kernel. Gives EUSTALL_NOT_FOUND for one without a name. */
struct eustall_error *eustall_builder_kernel(struct eustall_builder *builder,
					     struct eustall_imported_kernel kernel, uint32_t *ret);
/** Adds to the row with the same device, kernel and position, and gives its index. */
struct eustall_error *eustall_builder_row(struct eustall_builder *builder,
					  const struct eustall_imported_row *row, uint32_t *ret);
struct eustall_error *eustall_builder_wait(struct eustall_builder *builder,
					   const struct eustall_imported_wait *wait);
/** Adds to the stack with the same kernel and frames. */
struct eustall_error *eustall_builder_stack(struct eustall_builder *builder,
					    struct eustall_imported_stack stack);
void eustall_builder_deinit(struct eustall_builder *builder);
