#include "hook/mesa/shaders.h"

#include <search.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/macros.h"
#include "hook/mesa/batch.h"
#include "hook/mesa/program.h"
#include "hook/table.h"

#define MAX_NAME_BYTES 512
/* Samples have the 32 bits of an offset into the heap, and a load at 0 would have no address. */
#define HEAP_ADDRESS (UINT64_C(1) << 32)

static struct {
	/** Holds a reference to each. */
	struct eustall_hook_shader *due;
	bool are_all_due;
} state;

static size_t size_of(const struct eustall_hook_shader *shader)
{
	return shader->addresses.end - shader->addresses.start;
}

void eustall_hook_release_shader(struct eustall_hook_shader *shader)
{
	if (--shader->references)
		return;
	free(shader->code);
	free(shader->title);
	free(shader->programs);
	free(shader);
}

static struct eustall_hook_shader *find(const struct eustall_hook_space *space,
					struct eustall_hook_span addresses)
{
	struct eustall_hook_shader **node =
		tfind(&addresses, &space->shaders, eustall_hook_compare_spans);
	return node ? *node : NULL;
}

void eustall_hook_end_shader(struct eustall_hook_shader *shader)
{
	if (!shader->space)
		return;
	for (uint32_t i = 0; !shader->code && i < shader->program_count; i++)
		eustall_hook_send(EUSTALL_HOOK_UNLOAD, &shader->programs[i]);
	tdelete(shader, &EUSTALL_TAKE(shader->space)->shaders, eustall_hook_compare_spans);
	eustall_hook_release_shader(shader);
}

void eustall_hook_end_shaders(struct eustall_hook_space *space, struct eustall_hook_span addresses)
{
	for (struct eustall_hook_shader *shader; (shader = find(space, addresses));)
		eustall_hook_end_shader(shader);
}

static bool append(struct eustall_hook_shader *shader, const void *bytes, size_t size)
{
	uint8_t *code = realloc(shader->code, size_of(shader) + size);
	if (!code)
		return false;
	memcpy(code + size_of(shader), bytes, size);
	shader->code = code;
	shader->addresses.end += size;
	return true;
}

struct eustall_hook_shader *eustall_hook_take_upload(struct eustall_hook_space *space,
						     uint64_t address, const void *bytes,
						     size_t size, bool follows)
{
	eustall_hook_end_shaders(space, (struct eustall_hook_span){ address, address + size });
	/* A shader that reaches into the next buffer is copied in parts. */
	struct eustall_hook_shader *shader =
		follows ? find(space, (struct eustall_hook_span){ address - 1, address }) : NULL;
	if (shader && shader->code && !shader->program_count) {
		if (!append(shader, bytes, size))
			eustall_hook_report(EUSTALL_HOOK_NO_ROOM);
		return NULL;
	}
	/* Until the heap is known, any buffer may be it. */
	union eustall_quantity_values program;
	if (!space->instructions.end &&
	    !eustall_hook_find_program(bytes, size, space->pci_id, &program))
		return NULL;

	if ((shader = malloc(sizeof(*shader)))) {
		*shader = (struct eustall_hook_shader){ { address, address }, space, 1 };
		if (append(shader, bytes, size) &&
		    tsearch(shader, &space->shaders, eustall_hook_compare_spans))
			return shader;
		eustall_hook_release_shader(shader);
	}
	eustall_hook_report(EUSTALL_HOOK_NO_ROOM);
	return NULL;
}

/*
 * Constant data follows the programs, and could look like one. Fragment shaders have one for each
 * width, and so do Gallium's compute shaders if the size of their groups is open.
 */
static bool may_follow(const struct eustall_hook_shader *shader, int64_t stage)
{
	bool has_widths =
		stage == EUSTALL_STAGE_FRAGMENT ||
		(stage == EUSTALL_STAGE_COMPUTE && shader->source == EUSTALL_SHADER_OF_GALLIUM);
	return !shader->program_count || shader->stage == EUSTALL_STAGE_RAY_TRACING ||
	       (has_widths && shader->programs->quantities.stage == stage);
}

bool eustall_hook_find_programs(struct eustall_hook_shader *shader)
{
	if (shader->program_count || !shader->space)
		return shader->program_count;
	for (struct eustall_hook_program program = { 0 };
	     program.offset < size_of(shader) &&
	     eustall_hook_find_program(shader->code + program.offset,
				       size_of(shader) - program.offset, shader->space->pci_id,
				       &program.quantities) &&
	     may_follow(shader, program.quantities.stage);) {
		struct eustall_hook_program *programs =
			reallocarray(shader->programs, shader->program_count + 1, sizeof(program));
		if (!programs)
			break;
		shader->programs = programs;
		programs[shader->program_count++] = program;
		program.offset +=
			(program.quantities.size_bytes + EUSTALL_HOOK_PROGRAM_ALIGNMENT - 1) &
			-EUSTALL_HOOK_PROGRAM_ALIGNMENT;
	}
	return shader->program_count;
}

static void write_name(char name[MAX_NAME_BYTES], const char *title,
		       const union eustall_quantity_values *program)
{
	char suffix[64] = "";
	if (program->stage == EUSTALL_STAGE_FRAGMENT && program->simd_width > 0)
		snprintf(suffix, sizeof(suffix), " (fragment SIMD%d)", (int)program->simd_width);
	else if (program->stage > EUSTALL_STAGE_COMPUTE)
		snprintf(suffix, sizeof(suffix), " (%s)", eustall_stage_name(program->stage));
	for (char *gap; (gap = strchr(suffix, '_'));)
		*gap = ' ';
	snprintf(name, MAX_NAME_BYTES, "%.*s%s", (int)(MAX_NAME_BYTES - sizeof(suffix)), title,
		 suffix);
}

static void send_program(const struct eustall_hook_shader *shader,
			 struct eustall_hook_program *program, const char *title, int64_t time_ns)
{
	struct eustall_hook_resources resources = { program->quantities };
	union eustall_quantity_values *quantities = &resources.quantities;
	quantities->stage = shader->stage ?: quantities->stage;
	quantities->shader_source = shader->source;
	if (quantities->inline_payload_bytes >= 0)
		resources.payload_bytes = EUSTALL_HOOK_WALKER_PAYLOAD_BYTES;
	char name[MAX_NAME_BYTES];
	write_name(name, title, quantities);

	const struct eustall_hook_space *space = shader->space;
	struct eustall_hook_module module = {
		.handle = program,
		.time_ns = time_ns,
		.bare = { name, shader->code + program->offset, quantities->size_bytes,
			  HEAP_ADDRESS + (shader->addresses.start - space->instructions.start) +
				  program->offset,
			  space->pci_id, &resources },
	};
	memcpy(module.pci_address, space->pci_address, sizeof(module.pci_address));
	eustall_hook_send_load(&module);
	if (!eustall_hook_wants(EUSTALL_WISH_LAUNCHES))
		return;
	eustall_hook_lock();
	program->kernel = eustall_hook_kernel(program, name);
	eustall_hook_unlock();
}

void eustall_hook_send_shader(struct eustall_hook_shader *shader, int64_t time_ns)
{
	if (!shader->code || !shader->space ||
	    !eustall_hook_span_holds(shader->space->instructions, shader->addresses.start) ||
	    !eustall_hook_find_programs(shader))
		return;
	for (uint32_t i = 0; i < shader->program_count; i++) {
		/* Widths share a name, but the parts of a ray's shader are different code. */
		const struct eustall_hook_program *named =
			&shader->programs[shader->stage == EUSTALL_STAGE_RAY_TRACING ? i : 0];
		char digest[32];
		if (!shader->title)
			snprintf(digest, sizeof(digest), "%s_%08x",
				 shader->source == EUSTALL_SHADER_OF_DRIVER ? "driver" : "shader",
				 (uint32_t)eustall_hook_hash(shader->code + named->offset,
							     named->quantities.size_bytes, 0));
		send_program(shader, &shader->programs[i], shader->title ?: digest, time_ns);
	}
	free(EUSTALL_TAKE(shader->code));
}

void eustall_hook_make_due(struct eustall_hook_shader *shader)
{
	if (shader->is_due || !shader->code)
		return;
	shader->is_due = true;
	shader->next_due = state.due;
	state.due = eustall_hook_keep_shader(shader);
}

static void make_node_due(const void *node, VISIT visit, __attribute__((unused)) int depth)
{
	if (visit == postorder || visit == leaf)
		eustall_hook_make_due(*(struct eustall_hook_shader *const *)node);
}

void eustall_hook_make_all_due(void)
{
	for (const struct eustall_hook_space *space = eustall_hook_spaces();
	     space && !state.are_all_due; space = space->next)
		twalk(space->shaders, make_node_due);
	state.are_all_due = true;
}

bool eustall_hook_are_all_due(void)
{
	return state.are_all_due;
}

void eustall_hook_send_due_shaders(const struct eustall_hook_space *space)
{
	for (struct eustall_hook_shader **link = &state.due, *shader; (shader = *link);) {
		if (shader->space && shader->space != space) {
			link = &shader->next_due;
			continue;
		}
		*link = shader->next_due;
		eustall_hook_send_shader(shader, eustall_now_ns());
		eustall_hook_release_shader(shader);
	}
}
