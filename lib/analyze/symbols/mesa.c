/*
 * The dump goes to standard error, so it comes mixed with whatever else the program prints, and
 * perhaps with a prefix on each line. Lines are recognised by what they contain.
 */
#include "symbols/mesa.h"

#include <inttypes.h>
#include <stdio.h>

#include "symbols/assembly.h"

/* The Vulkan driver's heap has 3 GiB, and that of OpenGL and OpenCL fills downwards from 4 GiB. */
#define VULKAN_HEAP_BYTES (UINT64_C(3) << 30)

struct line {
	uint32_t offset;
	uint32_t size_bytes;
	struct eustall_chars text;
	/** Before 26.2 a send goes on to a second line, which has its marks. */
	struct eustall_chars continuation;
};

struct reader {
	struct eustall_shaders *shaders;
	const char *file_name;
	size_t line_number;
	/* The rest describes the shader that is being read. */
	struct eustall_chars stage;
	uint64_t hash;
	bool has_heading;
	int simd_width, widest_instruction;
	uint64_t address;
	bool awaits_continuation;
	EUSTALL_ARRAY(struct line) lines;
	struct eustall_labels labels;
};

static void reader_deinit(struct reader *reader)
{
	free(reader->lines.items);
	eustall_labels_deinit(&reader->labels);
}

static uint32_t end_offset(const struct reader *reader)
{
	if (!reader->lines.count)
		return 0;
	const struct line *last = &reader->lines.items[reader->lines.count - 1];
	return last->offset + last->size_bytes;
}

static struct eustall_error *store_line(struct reader *reader, const struct line *line)
{
	struct eustall_buffer joined EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put(&joined, line->text.start, eustall_chars_size(line->text));
	eustall_buffer_put(&joined, " ", 1);
	eustall_buffer_put(&joined, line->continuation.start,
			   eustall_chars_size(line->continuation));
	eustall_buffer_put(&joined, "", 1);
	EUSTALL_TRY(eustall_buffer_check(&joined));
	char *text EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_assembly_tidy(eustall_chars_of((const char *)joined.data),
					  &reader->labels, &text));

	struct eustall_buffer *store = &reader->shaders->store;
	eustall_buffer_put_le(store, line->offset, 4);
	eustall_buffer_put_le(store, line->size_bytes, 1);
	eustall_buffer_put_string(store, text);
	return NULL;
}

static enum eustall_stage find_stage(struct eustall_chars abbreviation)
{
	static const char *const abbreviations[EUSTALL_STAGE_COUNT] = {
		[EUSTALL_STAGE_COMPUTE] = " CS CL ",
		[EUSTALL_STAGE_VERTEX] = " VS ",
		[EUSTALL_STAGE_TESSELLATION_CONTROL] = " TCS ",
		[EUSTALL_STAGE_TESSELLATION_EVALUATION] = " TES ",
		[EUSTALL_STAGE_GEOMETRY] = " GS ",
		[EUSTALL_STAGE_TASK] = " TASK ",
		[EUSTALL_STAGE_MESH] = " MESH ",
		[EUSTALL_STAGE_FRAGMENT] = " FS ",
		[EUSTALL_STAGE_RAY_TRACING] = " RGEN RAHIT RCHIT RMISS RINT RCALL ",
	};
	for (enum eustall_stage stage = EUSTALL_STAGE_COMPUTE; stage < EUSTALL_STAGE_COUNT; stage++)
		if (eustall_chars_among(abbreviation, abbreviations[stage]))
			return stage;
	return EUSTALL_STAGE_OTHER;
}

/* Only a fragment shader has several programs, so only its name needs the width. */
static void put_name(const struct reader *reader, const struct eustall_shader *shader)
{
	char simd[16] = "", name[64];
	if (shader->simd_width && (reader->simd_width || shader->stage == EUSTALL_STAGE_FRAGMENT))
		snprintf(simd, sizeof(simd), " SIMD%d", shader->simd_width);
	snprintf(name, sizeof(name), "%.*s%s 0x%" PRIx64,
		 (int)EUSTALL_MIN(eustall_chars_size(reader->stage), 16), reader->stage.start, simd,
		 reader->hash);
	eustall_buffer_put_string(&reader->shaders->store,
				  reader->has_heading ? name : reader->file_name);
}

static struct eustall_error *finish_shader(struct reader *reader)
{
	struct eustall_buffer *store = &reader->shaders->store;
	struct eustall_shader shader = {
		.section = { .address = reader->address, .size_bytes = end_offset(reader) },
		.stage = find_stage(reader->stage),
		.simd_width = reader->simd_width ?: reader->widest_instruction,
		.start = store->size,
	};
	if (reader->lines.count) {
		put_name(reader, &shader);
		for (size_t i = 0; i < reader->lines.count; i++)
			EUSTALL_TRY(store_line(reader, &reader->lines.items[i]));
		EUSTALL_TRY(eustall_buffer_check(store));
		shader.size = store->size - shader.start;
		shader.section.identity =
			eustall_digest_of(store->data + shader.start, shader.size);
		EUSTALL_TRY(EUSTALL_APPEND(&reader->shaders->all, shader));
	}
	eustall_labels_deinit(&reader->labels);
	reader->lines.count = 0;
	reader->stage = eustall_chars_of("");
	reader->simd_width = reader->widest_instruction = 0;
	reader->has_heading = reader->awaits_continuation = false;
	return NULL;
}

static struct eustall_error *begin_shader(struct reader *reader, struct eustall_chars stage,
					  uint64_t width, uint64_t hash)
{
	EUSTALL_TRY(finish_shader(reader));
	reader->has_heading = true;
	reader->simd_width = width <= 64 ? (int)width : 0;
	reader->stage = stage;
	reader->hash = hash;
	return NULL;
}

/* What follows "Dumping shader asm for ": FS SIMD16 (src_hash 0x1a2b): */
static struct eustall_error *read_heading(struct reader *reader, struct eustall_chars rest)
{
	struct eustall_chars stage = eustall_chars_word(&rest);
	uint64_t width = 0;
	uint64_t hash = 0;
	if (eustall_chars_skip(&rest, " SIMD"))
		eustall_chars_number(&rest, 10, &width);
	if (eustall_chars_skip_past(&rest, "src_hash 0x"))
		eustall_chars_number(&rest, 16, &hash);
	return begin_shader(reader, stage, width, hash);
}

/* The archive of ANV_DEBUG=shader-dump has no headings, but members called 0x1a2b-FS-16. */
static struct eustall_error *read_member_name(struct reader *reader, struct eustall_chars rest)
{
	uint64_t hash;
	uint64_t width = 0;
	if (!eustall_chars_skip_past(&rest, "0x") || !eustall_chars_number(&rest, 16, &hash) ||
	    !eustall_chars_skip(&rest, "-"))
		return NULL;
	struct eustall_chars stage = eustall_chars_take(&rest, isupper);
	if (eustall_chars_skip(&rest, "-"))
		eustall_chars_number(&rest, 10, &width);
	return eustall_chars_size(stage) ? begin_shader(reader, stage, width, hash) : NULL;
}

/* Consumes the address, and the instruction's bytes that INTEL_DEBUG=hex puts after it. */
static bool take_address(struct eustall_chars *line, uint64_t *ret)
{
	bool found = false;
	while (!found && eustall_chars_skip_past(line, "0x")) {
		const char *start = line->start;
		found = eustall_chars_number(line, 16, ret) && line->start - start >= 8 &&
			eustall_chars_skip(line, ":");
	}
	for (struct eustall_chars rest = *line; found; *line = rest) {
		struct eustall_chars word = eustall_chars_word(&rest);
		if (eustall_chars_size(word) != 2 ||
		    eustall_chars_take(&word, isxdigit).end < word.end)
			break;
	}
	return found;
}

static struct eustall_error *read_instruction(struct reader *reader, uint64_t address,
					      struct eustall_chars text,
					      const struct eustall_statement *statement)
{
	uint64_t expected = reader->address + end_offset(reader);
	if (reader->lines.count && address != expected) {
		if (reader->has_heading)
			return eustall_error_new("line %zu: %.*s goes on at 0x%08" PRIx64
						 " instead of 0x%08" PRIx64 ": lines are missing, "
						 "or two shaders were printed at the same time",
						 reader->line_number,
						 (int)eustall_chars_size(reader->stage),
						 reader->stage.start, address, expected);
		EUSTALL_TRY(finish_shader(reader));
	}
	if (!reader->lines.count)
		reader->address = address;
	struct eustall_instruction instruction;
	eustall_statement_parse(statement, 0, &instruction);
	/* One that ignores the mask may be wider than its thread, unless it ends that. */
	if (!instruction.ignores_mask || instruction.ends_thread)
		reader->widest_instruction = EUSTALL_MAX(
			reader->widest_instruction, instruction.first_lane + instruction.lanes);
	struct line line = {
		.offset = end_offset(reader),
		.size_bytes = eustall_assembly_size_bytes(&instruction),
		.text = text,
		.continuation = { text.end, text.end },
	};
	reader->awaits_continuation = !eustall_chars_size(statement->marks) &&
				      eustall_opcode_is_message(statement->opcode);
	return EUSTALL_APPEND(&reader->lines, line);
}

/* It begins with the unit's name, as in "ugm MsgDesc:", after a run of spaces. */
static void read_continuation(struct reader *reader, struct eustall_chars line, const char *middle)
{
	const char *start = middle;
	while (start > line.start && !(start - line.start >= 2 && memcmp(start - 2, "  ", 2) == 0))
		start--;
	reader->lines.items[reader->lines.count - 1].continuation =
		(struct eustall_chars){ start, line.end };
	reader->awaits_continuation = false;
}

static struct eustall_error *read_line(struct reader *reader, struct eustall_chars line,
				       bool ends_in_nul)
{
	struct eustall_chars rest = line;
	uint64_t address;
	if (eustall_chars_find(line, "\u00a0") &&
	    (eustall_chars_find(line, "src_hash") || take_address(&rest, &address)))
		return eustall_error_new(
			"line %zu has no-break spaces, as text copied from a web page does; use the file that the program wrote",
			reader->line_number);
	rest = line;
	if (eustall_chars_skip_past(&rest, "Dumping shader asm for "))
		return read_heading(reader, rest);
	struct eustall_statement statement;
	/* Whatever is printed at the very address where the shader goes on is an instruction. */
	if (take_address(&rest, &address) &&
	    (eustall_statement_split(rest, &statement) ||
	     (reader->lines.count && address == reader->address + end_offset(reader))))
		return read_instruction(reader, address, rest, &statement);
	if (ends_in_nul)
		return read_member_name(reader, line);
	const char *description = eustall_chars_find(line, "MsgDesc:");
	if (description && reader->awaits_continuation)
		read_continuation(reader, line, description);
	return eustall_labels_read(&reader->labels, line, end_offset(reader));
}

struct eustall_error *eustall_mesa_read(struct eustall_chars text, const char *file_name,
					struct eustall_shaders *shaders)
{
	struct reader reader EUSTALL_CLEANUP(reader_deinit) = {
		.shaders = shaders,
		.file_name = file_name,
		.line_number = 1,
		.stage = eustall_chars_of(""),
	};
	while (text.start < text.end) {
		struct eustall_chars line = eustall_chars_line(&text);
		EUSTALL_TRY(read_line(&reader, line, text.start[-1] == '\0'));
		reader.line_number += text.start[-1] == '\n';
	}
	EUSTALL_TRY(finish_shader(&reader));
	if (!shaders->all.count)
		return eustall_error_new("it has no instruction with an address; it must be the "
					 "standard error of a Vulkan program run with "
					 "INTEL_DEBUG=shaders-lineno, saved as ASCII or UTF-8");
	return NULL;
}

struct eustall_error *eustall_mesa_describe(const struct eustall_shaders *shaders, size_t index,
					    struct eustall_listing *listing)
{
	const struct eustall_shader *shader = &shaders->all.items[index];
	struct eustall_cursor store = { .data = shaders->store.data + shader->start,
					.size = shader->size };
	listing->quantities.stage = shader->stage;
	listing->quantities.shader_source = shader->section.address < VULKAN_HEAP_BYTES
						    ? EUSTALL_SHADER_OF_VULKAN
						    : EUSTALL_SHADER_OF_GALLIUM;
	if (shader->simd_width)
		listing->quantities.simd_width = shader->simd_width;
	EUSTALL_TRY(eustall_listing_name(listing, eustall_cursor_string(&store)));
	EUSTALL_TRY(EUSTALL_APPEND(&listing->frames,
				   (struct eustall_frame){ .file = EUSTALL_NO_INDEX }));
	while (eustall_cursor_left(&store)) {
		EUSTALL_TRY(EUSTALL_RESERVE(&listing->instructions, 1));
		struct eustall_listed_instruction instruction = { .frame_count = 1 };
		instruction.offset = eustall_cursor_le(&store, 4);
		instruction.size_bytes = eustall_cursor_le(&store, 1);
		instruction.text = strdup(eustall_cursor_string(&store));
		if (!instruction.text)
			return eustall_error_nomem();
		listing->instructions.items[listing->instructions.count++] = instruction;
	}
	return NULL;
}

void eustall_shaders_deinit(struct eustall_shaders *shaders)
{
	free(shaders->all.items);
	eustall_buffer_deinit(&shaders->store);
}
