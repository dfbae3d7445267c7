/*
 * decoder-check [--mesa DUMP] [MODULE]...
 *
 * Prints a line of JSON for each kernel: what our model finds in it, and where that disagrees with
 * libiga64. With a dump, the model reads Mesa's text, and the modules supply the same code as
 * bytes.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "compare.h"
#include "isa/program.h"
#include "symbols/module.h"

struct kernel {
	const struct eustall_code_section *section;
	struct eustall_listing *listing;
	struct eustall_program *program;
	const struct eustall_role *roles;
};

struct kernels {
	EUSTALL_ARRAY(struct eustall_module *) modules;
	EUSTALL_ARRAY(struct kernel) all;
};

static void check(struct eustall_error *error)
{
	if (error)
		errx(1, "%s", error->message);
}

static void model(struct kernel *kernel, bool is_shader)
{
	size_t count = kernel->listing->instructions.count;
	struct eustall_code_line *lines EUSTALL_AUTO(free) = calloc(count, sizeof(*lines));
	for (size_t i = 0; i < count; i++) {
		const struct eustall_listed_instruction *listed =
			&kernel->listing->instructions.items[i];
		if (!listed->text)
			errx(1, "%s was not disassembled", kernel->listing->symbol);
		lines[i] = (struct eustall_code_line){ listed->offset, listed->text };
	}
	check(eustall_program_create(lines, count, true, &kernel->program));
	if (is_shader)
		check(eustall_program_set_start(
			kernel->program, (struct eustall_shader_start){ EUSTALL_STAGE_OTHER }));
	check(eustall_program_roles(kernel->program, &kernel->roles));
}

static void read_kernels(struct kernels *kernels, const char *path,
			 struct eustall_disassembler *disassembler, bool is_dump, bool are_shaders)
{
	struct eustall_buffer file EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	check(eustall_read_file(path, INT32_MAX, &file));
	struct eustall_module *module = NULL;
	check(is_dump ? eustall_module_open_mesa((const char *)file.data, file.size, path, &module)
		      : eustall_module_open_elf(file.data, file.size, path, &module));
	check(EUSTALL_RESERVE(&kernels->modules, 1));
	kernels->modules.items[kernels->modules.count++] = module;

	size_t count = 0;
	const struct eustall_code_section *sections = eustall_module_sections(module, &count);
	check(EUSTALL_RESERVE(&kernels->all, count));
	for (size_t i = 0; i < count; i++) {
		struct kernel kernel = { &sections[i] };
		check(eustall_module_describe(module, i, disassembler, NULL, &kernel.listing));
		model(&kernel, are_shaders);
		kernels->all.items[kernels->all.count++] = kernel;
	}
}

static void kernels_deinit(struct kernels *kernels)
{
	for (size_t i = 0; i < kernels->all.count; i++) {
		eustall_program_destroy(kernels->all.items[i].program);
		eustall_listing_destroy(kernels->all.items[i].listing);
	}
	for (size_t i = 0; i < kernels->modules.count; i++)
		eustall_module_close(kernels->modules.items[i]);
	free(kernels->all.items);
	free(kernels->modules.items);
}

static struct subject subject_of(const struct kernel *kernel, size_t index, cJSON *disagreements)
{
	const struct eustall_listed_instruction *listed =
		&kernel->listing->instructions.items[index];
	struct subject subject = { listed->offset, listed->text, .disagreements = disagreements };
	eustall_instruction_parse(listed->text, 0, &subject.instruction);
	return subject;
}

/* `binary` is `kernel` itself, or the module's kernel with a shader's code. */
static int compare_kernel(const struct kernel *kernel, const struct kernel *binary,
			  cJSON *disagreements)
{
	const struct eustall_code_section *section = binary->section;
	struct view view;
	view_init(&view, binary->listing->family->iga_platform, section->code, section->size_bytes);
	compare_opcode_table(&view, disagreements);
	size_t index = 0;
	for (int32_t size; (size = ASK(&view, get_inst_size)); view.offset += size) {
		/* Zeros, with which code is padded. */
		if (strcmp(view_mnemonic(&view), "illegal") == 0)
			continue;
		if (index == kernel->listing->instructions.count)
			errx(1, "%s ends early, at %#x", kernel->listing->symbol, view.offset);
		struct subject subject = subject_of(kernel, index, disagreements);
		expect(&subject, "offset", subject.offset, view.offset);
		expect(&subject, "size", kernel->listing->instructions.items[index].size_bytes,
		       size);
		expect(&subject, "class", kernel->roles[index].class, binary->roles[index].class);
		compare_instruction(&subject, &view);
		index++;
	}
	view_deinit(&view);
	return (int)index;
}

static void count(cJSON *counts, const char *key)
{
	cJSON *item = cJSON_GetObjectItemCaseSensitive(counts, key);
	if (item)
		cJSON_SetNumberValue(item, item->valuedouble + 1);
	else
		cJSON_AddNumberToObject(counts, key, 1);
}

static cJSON *describe_message(const struct kernel *kernel, size_t index,
			       const struct eustall_rectangle *rectangle)
{
	cJSON *entry = cJSON_CreateObject();
	cJSON_AddStringToObject(entry, "text", kernel->listing->instructions.items[index].text);
	cJSON_AddStringToObject(entry, "class", eustall_class_name(kernel->roles[index].class));
	if (!rectangle->is_present)
		return entry;
	const struct eustall_message *message =
		&eustall_program_instructions(kernel->program)[index].message;
	cJSON_AddNumberToObject(entry, "result_bytes", message->result.bytes);
	cJSON *block = cJSON_AddObjectToObject(entry, "block");
	cJSON_AddNumberToObject(block, "width", rectangle->width);
	cJSON_AddNumberToObject(block, "rows", rectangle->rows);
	cJSON_AddNumberToObject(block, "blocks", rectangle->blocks);
	cJSON_AddStringToObject(block, "form", eustall_block_form_name(rectangle->form));
	cJSON_AddNumberToObject(block, "value_bytes", message->value_bytes);
	return entry;
}

static void report(const struct kernel *kernel, const struct kernel *binary)
{
	const struct eustall_rectangle *rectangles = NULL;
	const uint16_t *live = NULL;
	check(eustall_program_rectangles(kernel->program, &rectangles));
	check(eustall_program_live_registers(kernel->program, &live));

	cJSON *entry = cJSON_CreateObject();
	cJSON_AddStringToObject(entry, "name", (binary ?: kernel)->listing->symbol);
	cJSON_AddNumberToObject(entry, "registers",
				(double)(binary ?: kernel)->listing->quantities.registers);
	cJSON *opcodes = cJSON_AddObjectToObject(entry, "opcodes");
	cJSON *messages = cJSON_AddArrayToObject(entry, "messages");
	cJSON *disagreements = cJSON_AddArrayToObject(entry, "disagreements");
	int most_live = 0;
	for (size_t i = 0; i < kernel->listing->instructions.count; i++) {
		struct subject subject = subject_of(kernel, i, disagreements);
		expect(&subject, "understood", subject.instruction.is_complete, true);
		count(opcodes, eustall_opcode_name(subject.instruction.opcode));
		if (eustall_opcode_is_message(subject.instruction.opcode))
			cJSON_AddItemToArray(messages, describe_message(kernel, i, &rectangles[i]));
		most_live = EUSTALL_MAX(most_live, live[i]);
	}
	cJSON_AddNumberToObject(entry, "live_registers", most_live);
	cJSON_AddNumberToObject(entry, "compared",
				binary ? compare_kernel(kernel, binary, disagreements) : 0);
	char *text EUSTALL_AUTO(free) = cJSON_PrintUnformatted(entry);
	puts(text);
	cJSON_Delete(entry);
}

/* A dump has only the low half of an address. */
static const struct kernel *at_same_address(const struct kernels *binaries,
					    const struct kernel *shader)
{
	for (size_t i = 0; i < binaries->all.count; i++) {
		if ((uint32_t)binaries->all.items[i].section->address == shader->section->address)
			return &binaries->all.items[i];
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct eustall_disassembler *disassembler EUSTALL_AUTO(eustall_disassembler_destroy) = NULL;
	check(eustall_disassembler_create(NULL, &disassembler));
	struct kernels shaders EUSTALL_CLEANUP(kernels_deinit) = { 0 };
	struct kernels binaries EUSTALL_CLEANUP(kernels_deinit) = { 0 };
	bool has_dump = argc > 2 && strcmp(argv[1], "--mesa") == 0;
	if (has_dump)
		read_kernels(&shaders, argv[2], disassembler, true, true);
	for (int i = has_dump ? 3 : 1; i < argc; i++)
		read_kernels(&binaries, argv[i], disassembler, false, has_dump);

	for (size_t i = 0; i < shaders.all.count; i++)
		report(&shaders.all.items[i], at_same_address(&binaries, &shaders.all.items[i]));
	for (size_t i = 0; !has_dump && i < binaries.all.count; i++)
		report(&binaries.all.items[i], &binaries.all.items[i]);
	return 0;
}
