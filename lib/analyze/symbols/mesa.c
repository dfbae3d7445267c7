/*
 * The dump goes to standard error, so it comes mixed with whatever else the program prints, and
 * perhaps with a prefix on each line. Lines are recognised by what they contain.
 *
 * Mesa writes an address in one piece, so other output can spoil only the text. Such a shader keeps
 * its name and its place. If the addresses do not follow each other, not even those are known, and
 * other shaders may have shared the place, so the whole dump is refused.
 */
#include "symbols/mesa.h"

#include <inttypes.h>
#include <stdio.h>

#include "symbols/mesa_line.h"

/* The Vulkan driver's heap has 3 GiB, and that of OpenGL and OpenCL fills downwards from 4 GiB. */
#define VULKAN_HEAP_BYTES (UINT64_C(3) << 30)
#define SHADER_ALIGNMENT_BYTES 64
#define COMPACTED_BYTES 8
#define FULL_BYTES 16

#define NEEDS_NO_DUMP "a plain 'eustall record -- ./app' captures the shaders, and needs no dump"

/* Zero where it does not say. */
struct heading {
	struct eustall_chars abbreviation;
	enum eustall_stage stage;
	int simd_width;
	uint64_t hash;
};

/* The shader that is being read. */
struct draft {
	bool has_heading;
	struct heading heading;
	uint64_t address;
	EUSTALL_ARRAY(struct eustall_mesa_line) lines;
	struct eustall_labels labels;
	/* These are about its last instruction. */
	bool is_compacted, awaits_continuation, names_end;
};

struct reader {
	struct eustall_shaders *shaders;
	const char *file_name;
	/** Other debug options print shaders too, without a heading and counted from 0. */
	bool needs_headings;
	size_t line_number;
	struct draft draft;
};

static void draft_deinit(struct draft *draft)
{
	free(draft->lines.items);
	eustall_labels_deinit(&draft->labels);
	*draft = (struct draft){ 0 };
}

static struct eustall_mesa_line *last_line(const struct draft *draft)
{
	return draft->lines.count ? &draft->lines.items[draft->lines.count - 1] : NULL;
}

static uint32_t end_offset(const struct draft *draft)
{
	const struct eustall_mesa_line *last = last_line(draft);
	return last ? last->offset + last->size_bytes : 0;
}

/* Other output may follow the abbreviation at once. */
static void take_stage(struct eustall_chars *text, struct heading *heading)
{
	static const struct {
		const char *abbreviation;
		enum eustall_stage stage;
	} stages[] = {
		{ "CS", EUSTALL_STAGE_COMPUTE },
		{ "CL", EUSTALL_STAGE_COMPUTE },
		{ "VS", EUSTALL_STAGE_VERTEX },
		{ "TCS", EUSTALL_STAGE_TESSELLATION_CONTROL },
		{ "TES", EUSTALL_STAGE_TESSELLATION_EVALUATION },
		{ "GS", EUSTALL_STAGE_GEOMETRY },
		{ "TASK", EUSTALL_STAGE_TASK },
		{ "MESH", EUSTALL_STAGE_MESH },
		{ "FS", EUSTALL_STAGE_FRAGMENT },
		{ "RGEN", EUSTALL_STAGE_RAY_TRACING },
		{ "RAHIT", EUSTALL_STAGE_RAY_TRACING },
		{ "RCHIT", EUSTALL_STAGE_RAY_TRACING },
		{ "RMISS", EUSTALL_STAGE_RAY_TRACING },
		{ "RINT", EUSTALL_STAGE_RAY_TRACING },
		{ "RCALL", EUSTALL_STAGE_RAY_TRACING },
	};
	heading->abbreviation = eustall_chars_take(text, isupper);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(stages); i++) {
		if (eustall_chars_starts(heading->abbreviation, stages[i].abbreviation)) {
			heading->abbreviation = eustall_chars_of(stages[i].abbreviation);
			heading->stage = stages[i].stage;
		}
	}
}

/* Only a fragment shader has several programs, so only its name needs the width. */
static void put_name(const struct reader *reader, const struct eustall_shader *shader)
{
	const struct heading *heading = &reader->draft.heading;
	if (!reader->draft.has_heading) {
		eustall_buffer_put_string(&reader->shaders->store, reader->file_name);
		return;
	}
	char simd[16] = "", name[64];
	if (shader->simd_width && (heading->simd_width || shader->stage == EUSTALL_STAGE_FRAGMENT))
		snprintf(simd, sizeof(simd), " SIMD%d", shader->simd_width);
	snprintf(name, sizeof(name), "%.*s%s 0x%" PRIx64,
		 (int)EUSTALL_MIN(eustall_chars_size(heading->abbreviation), 16),
		 heading->abbreviation.start, simd, heading->hash);
	eustall_buffer_put_string(&reader->shaders->store, name);
}

static struct eustall_error *put_lines(const struct draft *draft, struct eustall_shader *shader,
				       struct eustall_buffer *lines)
{
	for (size_t i = 0; i < draft->lines.count; i++) {
		const struct eustall_mesa_line *line = &draft->lines.items[i];
		struct eustall_instruction instruction;
		char *text EUSTALL_AUTO(free) = NULL;
		EUSTALL_TRY(eustall_mesa_line_read(line, &draft->labels, &text, &instruction));
		eustall_buffer_put_le(lines, line->offset, 4);
		eustall_buffer_put_le(lines, line->size_bytes, 1);
		eustall_buffer_put_string(lines, text ?: "");
		if (!text || (line == last_line(draft) && !instruction.ends_thread))
			shader->damaged_line = shader->damaged_line ?: line->number;
		/* One that ignores the mask may be wider than its thread, unless it ends that. */
		if (text && !draft->heading.simd_width &&
		    (!instruction.ignores_mask || instruction.ends_thread))
			shader->simd_width = EUSTALL_MAX(
				shader->simd_width, instruction.first_lane + instruction.lanes);
	}
	return eustall_buffer_check(lines);
}

static struct eustall_error *store_shader(struct reader *reader)
{
	const struct draft *draft = &reader->draft;
	struct eustall_buffer *store = &reader->shaders->store;
	struct eustall_shader shader = {
		.section = { .address = draft->address,
			     .size_bytes = end_offset(draft),
			     .is_shader = true },
		.stage = draft->heading.stage ?: EUSTALL_STAGE_OTHER,
		.simd_width = draft->heading.simd_width,
		.start = store->size,
	};
	struct eustall_buffer lines EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(put_lines(draft, &shader, &lines));
	put_name(reader, &shader);
	eustall_buffer_put(store, lines.data, lines.size);
	EUSTALL_TRY(eustall_buffer_check(store));
	shader.size = store->size - shader.start;
	shader.section.identity = eustall_digest_of(store->data + shader.start, shader.size);
	return EUSTALL_APPEND(&reader->shaders->all, shader);
}

static struct eustall_error *finish_shader(struct reader *reader)
{
	if (reader->draft.lines.count)
		EUSTALL_TRY(store_shader(reader));
	draft_deinit(&reader->draft);
	return NULL;
}

static struct eustall_error *out_of_order(const struct reader *reader, const char *what)
{
	return eustall_error_new(
		"line %zu: %s, so lines are missing, or two processes printed shaders at the same time; " NEEDS_NO_DUMP,
		reader->line_number, what);
}

static struct eustall_error *begin_shader(struct reader *reader, struct heading heading)
{
	struct draft *draft = &reader->draft;
	if (draft->has_heading && !draft->names_end)
		return out_of_order(reader, "a shader begins before the last one has ended");
	EUSTALL_TRY(finish_shader(reader));
	draft->has_heading = true;
	draft->heading = heading;
	return NULL;
}

static void take_width(struct eustall_chars *text, struct heading *heading)
{
	uint64_t width;
	if (eustall_chars_number(text, 10, &width) && width <= EUSTALL_MAX_LANES)
		heading->simd_width = (int)width;
}

/* What follows "Dumping shader asm for ": FS SIMD16 (src_hash 0x1a2b): */
static struct eustall_error *read_heading(struct reader *reader, struct eustall_chars rest)
{
	struct heading heading = { 0 };
	take_stage(&rest, &heading);
	if (eustall_chars_skip(&rest, " SIMD"))
		take_width(&rest, &heading);
	return begin_shader(reader, heading);
}

/* The archive of ANV_DEBUG=shader-dump has no headings, but members called 0x1a2b-FS-16. */
static struct eustall_error *read_member_name(struct reader *reader, struct eustall_chars rest)
{
	struct heading heading = { 0 };
	if (!eustall_chars_skip_past(&rest, "0x") ||
	    !eustall_chars_number(&rest, 16, &heading.hash) || !eustall_chars_skip(&rest, "-") ||
	    !isupper(eustall_chars_peek(rest)))
		return NULL;
	take_stage(&rest, &heading);
	if (eustall_chars_skip(&rest, "-"))
		take_width(&rest, &heading);
	return begin_shader(reader, heading);
}

/* Consumes the address, and the instruction's bytes that INTEL_DEBUG=hex puts after it. */
static bool take_address(struct eustall_chars *line, size_t *prefix_words_ret, uint64_t *ret)
{
	struct eustall_chars prefix = *line, word;
	bool found = false;
	while (!found && eustall_chars_skip_past(line, "0x")) {
		const char *start = line->start;
		prefix.end = start - strlen("0x");
		found = eustall_chars_number(line, 16, ret) && line->start - start >= 8 &&
			eustall_chars_skip(line, ":");
	}
	for (*prefix_words_ret = 0; found && eustall_chars_next_word(&prefix, &word);)
		++*prefix_words_ret;
	for (struct eustall_chars rest = *line; found; *line = rest) {
		word = eustall_chars_word(&rest);
		if (eustall_chars_size(word) != 2 ||
		    eustall_chars_take(&word, isxdigit).end < word.end)
			break;
	}
	return found;
}

/* An instruction that seems to have its full size may have lost the mark of a compacted one. */
static bool comes_next(const struct draft *draft, uint64_t address)
{
	const struct eustall_mesa_line *last = last_line(draft);
	if (!last)
		return draft->has_heading && address % SHADER_ALIGNMENT_BYTES == 0;
	uint64_t step = address - draft->address - last->offset;
	return step == COMPACTED_BYTES || (step == FULL_BYTES && !draft->is_compacted);
}

static struct eustall_error *add_instruction(struct draft *draft, uint64_t address,
					     struct eustall_mesa_line line,
					     const struct eustall_statement *statement)
{
	if (draft->lines.count) {
		struct eustall_mesa_line *last = &draft->lines.items[draft->lines.count - 1];
		line.offset = (uint32_t)(address - draft->address);
		last->size_bytes = line.offset - last->offset;
	} else {
		draft->address = address;
	}
	struct eustall_instruction instruction;
	eustall_statement_parse(statement, 0, &instruction);
	line.size_bytes = eustall_assembly_size_bytes(&instruction);
	line.continuation = line.gap = (struct eustall_chars){ line.text.end, line.text.end };
	draft->is_compacted = instruction.is_compacted;
	draft->names_end = eustall_chars_find(line.text, "EOT");
	draft->awaits_continuation = !eustall_chars_size(statement->marks) &&
				     eustall_opcode_is_message(statement->opcode);
	return EUSTALL_APPEND(&draft->lines, line);
}

/* It begins with the unit's name, as in "ugm MsgDesc:", after a run of spaces. */
static void read_continuation(struct draft *draft, struct eustall_chars line, const char *middle)
{
	const char *start = middle;
	while (start > line.start && !(start - line.start >= 2 && memcmp(start - 2, "  ", 2) == 0))
		start--;
	last_line(draft)->continuation = (struct eustall_chars){ start, line.end };
	draft->awaits_continuation = false;
}

static struct eustall_error *read_other_line(struct draft *draft, struct eustall_chars line)
{
	struct eustall_chars rest = line;
	if (!draft->lines.count) {
		/* Other output can part this from the rest of its heading. */
		if (draft->has_heading && eustall_chars_skip_past(&rest, "(src_hash 0x"))
			eustall_chars_number(&rest, 16, &draft->heading.hash);
	} else {
		last_line(draft)->gap.end = line.end;
		draft->names_end |= eustall_chars_find(line, "EOT") != NULL;
		const char *description = eustall_chars_find(line, "MsgDesc:");
		if (description && draft->awaits_continuation)
			read_continuation(draft, line, description);
	}
	return eustall_labels_read(&draft->labels, line, end_offset(draft));
}

static struct eustall_error *read_line(struct reader *reader, struct eustall_chars text,
				       bool ends_in_nul)
{
	struct draft *draft = &reader->draft;
	struct eustall_mesa_line line = { .number = reader->line_number, .text = text };
	uint64_t address = 0;
	bool has_address = take_address(&line.text, &line.prefix_words, &address);
	if (eustall_chars_find(text, "\u00a0") &&
	    (has_address || eustall_chars_find(text, "src_hash")))
		return eustall_error_new(
			"line %zu has no-break spaces, as text copied from a web page does; use the file that the program wrote",
			reader->line_number);
	struct eustall_chars heading = text;
	if (eustall_chars_skip_past(&heading, "Dumping shader asm for ")) {
		EUSTALL_TRY(read_heading(reader, heading));
		return read_other_line(draft, heading);
	}
	if (!has_address)
		return ends_in_nul ? read_member_name(reader, text) : read_other_line(draft, text);

	struct eustall_statement statement;
	bool has_shape = eustall_statement_split(line.text, &statement);
	/* Whatever is printed at the very address where the shader goes on is an instruction. */
	if (comes_next(draft, address))
		return add_instruction(draft, address, line, &statement);
	if (!has_shape)
		return read_other_line(draft, text);
	if (draft->has_heading && !draft->names_end)
		return out_of_order(reader, "the address does not follow from the lines before");
	/* The first instruction of a shader can have a label. */
	if (draft->lines.count)
		EUSTALL_TRY(finish_shader(reader));
	return reader->needs_headings ? NULL : add_instruction(draft, address, line, &statement);
}

static struct eustall_error *read_lines(struct reader *reader, struct eustall_chars text)
{
	for (reader->line_number = 1; text.start < text.end;) {
		struct eustall_chars line = eustall_chars_line(&text);
		EUSTALL_TRY(read_line(reader, line, text.start[-1] == '\0'));
		reader->line_number += text.start[-1] == '\n';
	}
	return finish_shader(reader);
}

static void reader_deinit(struct reader *reader)
{
	draft_deinit(&reader->draft);
}

/* One sentence serves all shaders of the file, so that a report has it once. */
static struct eustall_error *describe_damage(struct eustall_shaders *shaders, const char *file_name)
{
	size_t count = 0, first_line = 0;
	for (size_t i = 0; i < shaders->all.count; i++) {
		count += shaders->all.items[i].damaged_line != 0;
		first_line = first_line ?: shaders->all.items[i].damaged_line;
	}
	if (count && asprintf(&shaders->damage, "%zu of the %zu shaders in %s, first at line %zu",
			      count, shaders->all.count, file_name, first_line) < 0) {
		shaders->damage = NULL;
		return eustall_error_nomem();
	}
	return NULL;
}

struct eustall_error *eustall_mesa_read(struct eustall_chars text, const char *file_name,
					struct eustall_shaders *shaders)
{
	struct reader reader EUSTALL_CLEANUP(reader_deinit) = {
		.shaders = shaders,
		.file_name = file_name,
		.needs_headings = true,
	};
	EUSTALL_TRY(read_lines(&reader, text));
	/* A member that was taken out of the archive has none. */
	reader.needs_headings = false;
	if (!shaders->all.count)
		EUSTALL_TRY(read_lines(&reader, text));
	if (!shaders->all.count)
		return eustall_error_new(
			"it has no instruction with an address, in ASCII or UTF-8. Only Mesa 25.1 and later print those for INTEL_DEBUG=shaders-lineno; older ones, such as Debian 13's, ignore that option. With any of them, " NEEDS_NO_DUMP);
	return describe_damage(shaders, file_name);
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
		const char *text = eustall_cursor_string(&store);
		/* Without one instruction, the waits of others would get wrong causes. */
		if (!shader->damaged_line && !(instruction.text = strdup(text)))
			return eustall_error_nomem();
		listing->instructions.items[listing->instructions.count++] = instruction;
	}
	if (shader->damaged_line)
		EUSTALL_TRY(eustall_listing_hint(listing, "shader_damaged", shaders->damage));
	return eustall_listing_hint(listing, "lines_of_shaders", "");
}

void eustall_shaders_deinit(struct eustall_shaders *shaders)
{
	free(shaders->all.items);
	free(shaders->damage);
	eustall_buffer_deinit(&shaders->store);
}
