/* Text as a Mesa dump, as an IGC dump, as instructions and as a kernel's name. */
#include "fuzz.h"

#include "describe.h"
#include "isa/instruction.h"
#include "symbols/igc_dump.h"
#include "symbols/names.h"

/* Each line is checked on its own, since a whole dump would hardly ever fit any code. */
static void read_as_igc_dump(struct eustall_chars text)
{
	static const uint8_t move[16] = { 0x61, 0, 0x10, 0x80, 0x20, 0x42, 0x05, 0x7f };
	struct eustall_listed_instruction instruction = { .size_bytes = sizeof(move) };
	const struct eustall_listing listing = { .instructions = { &instruction, 1, 1 } };
	struct eustall_buffer texts EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct eustall_chars name;
	struct eustall_chars dump;
	for (struct eustall_chars rest = text; eustall_igc_dump_next(&rest, &name, &dump);)
		eustall_error_destroy(eustall_igc_dump_read(dump, move, &listing, &texts));
	while (text.start < text.end)
		eustall_error_destroy(
			eustall_igc_dump_read(eustall_chars_line(&text), move, &listing, &texts));
}

static void check_uses(const struct eustall_register_use *uses, size_t count, size_t most)
{
	if (count > most)
		abort();
	for (size_t i = 0; i < count; i++)
		if (uses[i].span.place + uses[i].span.bytes >
		    EUSTALL_REGISTER_COUNT * EUSTALL_REGISTER_BYTES)
			abort();
}

/* The passes rely on these bounds, whatever the text was. */
static void read_as_instructions(struct eustall_chars text)
{
	while (text.start < text.end) {
		struct eustall_chars line = eustall_chars_line(&text);
		char *copy EUSTALL_AUTO(free) = strndup(line.start, eustall_chars_size(line));
		struct eustall_instruction instruction;
		eustall_instruction_parse(copy, 0, &instruction);
		if (!instruction.lanes ||
		    instruction.first_lane + instruction.lanes > EUSTALL_MAX_LANES ||
		    instruction.distance > EUSTALL_MAX_DISTANCE ||
		    !eustall_class_name(instruction.class))
			abort();
		struct eustall_footprint footprint;
		eustall_instruction_footprint(&instruction, &footprint);
		check_uses(footprint.reads, footprint.read_count,
			   EUSTALL_ARRAY_SIZE(footprint.reads));
		check_uses(footprint.writes, footprint.write_count,
			   EUSTALL_ARRAY_SIZE(footprint.writes));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data;
	struct eustall_module *module EUSTALL_AUTO(eustall_module_close) = NULL;
	eustall_error_destroy(eustall_module_open_mesa(text, size, "input", &module));
	if (module)
		describe_all(module);
	read_as_igc_dump((struct eustall_chars){ text, text + size });
	read_as_instructions((struct eustall_chars){ text, text + size });

	char *name EUSTALL_AUTO(free) = strndup(text, size);
	char *short_name EUSTALL_AUTO(free) = NULL;
	eustall_error_destroy(eustall_name_shorten(name, &short_name));
	return 0;
}
