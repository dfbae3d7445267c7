#include "isa/replay/needed.h"

#include "isa/replay/thread.h"

/* Arguments are loaded before anything else, which takes a few dozen. */
#define PROLOGUE_STEPS 1000
/* The longest payload takes fewer, and so does a shader that loads its parts where it uses them. */
#define MOST_LOADS 256

static void mark(const struct eustall_byte_set *needs, struct eustall_span span, uint64_t offset,
		 bool *is_needed)
{
	for (uint32_t i = 0; i < span.bytes && offset + i < EUSTALL_MAX_PAYLOAD_BYTES; i++)
		is_needed[offset + i] |= span.place + i < EUSTALL_SCRATCH_PLACE &&
					 eustall_has_any(needs, span.place + i, 1);
}

/* Such a load has its offset in the code, and need not be in the prologue. */
static bool has_fixed_address(const struct eustall_instruction *instruction)
{
	return instruction->class == EUSTALL_CLASS_ARGUMENTS && !instruction->message.scale &&
	       !instruction->message.base.bytes;
}

struct eustall_error *eustall_find_needed_payload(const struct eustall_plan *plan,
						  const struct eustall_payload_layout *layout,
						  bool *is_needed)
{
	const struct eustall_parsed_code *code = plan->slice->code;
	struct eustall_thread thread EUSTALL_CLEANUP(eustall_thread_deinit) = { plan,
										PROLOGUE_STEPS };
	EUSTALL_TRY(eustall_thread_prepare(&thread));
	uint32_t *offsets = malloc((code->count + 1) * sizeof(*offsets));
	if (!offsets)
		return eustall_error_nomem();
	thread.payload_offsets = memset(offsets, 0xff, code->count * sizeof(*offsets));
	struct eustall_launch launch;
	eustall_launch_init(&launch, code, &(struct eustall_kernel_launches){ *layout },
			    &(struct eustall_launch_sample){ 0 });
	eustall_thread_run(&thread, (struct eustall_run){ { &launch }, .weight = 1 });

	struct eustall_byte_set needs;
	eustall_needs_before_block(plan->slice, 0, &needs);
	mark(&needs, eustall_inline_span(&launch), 0, is_needed);
	for (uint32_t i = 0, loads = 0; i < code->count && loads < MOST_LOADS; i++) {
		if (has_fixed_address(&code->instructions[i]))
			offsets[i] = eustall_payload_offset(
				&launch, (struct eustall_value){
						 (uint32_t)code->instructions[i].message.offset });
		if (offsets[i] >= EUSTALL_MAX_PAYLOAD_BYTES)
			continue;
		loads++;
		eustall_needs_after(plan->slice, i, &needs);
		mark(&needs, eustall_loaded_span(&code->instructions[i].message), offsets[i],
		     is_needed);
	}
	free(offsets);
	return NULL;
}
