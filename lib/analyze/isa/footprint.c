/* The registers that an instruction reads and writes, with those that it does not name. */
#include "base/macros.h"
#include "isa/instruction.h"

#define SPACE_BYTES (EUSTALL_REGISTER_COUNT * EUSTALL_REGISTER_BYTES)
#define FLAG_REGISTER_BYTES 4
/* The address to return to, and the lanes that called. */
#define RETURN_BYTES 8

static struct eustall_register_use use_of(uint32_t place, uint32_t bytes)
{
	place = EUSTALL_MIN(place, SPACE_BYTES);
	return (struct eustall_register_use){ { place, EUSTALL_MIN(bytes, SPACE_BYTES - place) } };
}

static void add_read(struct eustall_footprint *footprint, struct eustall_register_use use)
{
	if (use.span.bytes)
		footprint->reads[footprint->read_count++] = use;
}

static void add_write(struct eustall_footprint *footprint, struct eustall_register_use use,
		      bool is_partial)
{
	use.is_partial = is_partial;
	if (use.span.bytes)
		footprint->writes[footprint->write_count++] = use;
}

static uint32_t whole_registers(uint32_t bytes)
{
	return (bytes + EUSTALL_REGISTER_BYTES - 1) / EUSTALL_REGISTER_BYTES *
	       EUSTALL_REGISTER_BYTES;
}

/* From the first element to the end of the last. */
static uint32_t region_bytes(const struct eustall_operand *operand, uint32_t lanes)
{
	uint32_t last = (lanes - 1) / operand->width * operand->row_stride +
			(EUSTALL_MIN(lanes, operand->width) - 1) * operand->stride;
	return (last + 1) * operand->bytes;
}

/* For an indirect operand this also notes that its addresses are read. */
static struct eustall_register_use use_operand(struct eustall_footprint *footprint,
					       const struct eustall_operand *operand,
					       uint32_t lanes, uint32_t bytes)
{
	if (operand->kind != EUSTALL_OPERAND_INDIRECT)
		return use_of(operand->place,
			      operand->kind == EUSTALL_OPERAND_REGISTER ? bytes : 0);
	uint32_t rows = operand->has_row_addresses ? (lanes - 1) / operand->width + 1 : 1;
	struct eustall_register_use use =
		use_of(operand->place, rows * EUSTALL_INDIRECT_ADDRESS_BYTES);
	add_read(footprint, use);
	use.is_indirect = true;
	return use;
}

static struct eustall_register_use use_flag(const struct eustall_instruction *instruction,
					    uint32_t place)
{
	uint32_t first = instruction->first_lane / 8;
	return use_of(place + first,
		      (instruction->first_lane + instruction->lanes + 7) / 8 - first);
}

static void add_predicate(const struct eustall_instruction *instruction,
			  struct eustall_footprint *footprint)
{
	const struct eustall_predicate *predicate = &instruction->predicate;
	/* On Xe-HPC these can take in more lanes than the instruction has. */
	if (predicate->for_any || predicate->for_all)
		add_read(footprint,
			 use_of(predicate->place,
				FLAG_REGISTER_BYTES - predicate->place % FLAG_REGISTER_BYTES));
	else if (predicate->is_present)
		add_read(footprint, use_flag(instruction, predicate->place));
}

static void add_message(const struct eustall_instruction *instruction,
			struct eustall_footprint *footprint)
{
	const struct eustall_message *message = &instruction->message;
	struct eustall_register_use address =
		use_of(message->address.place, message->address.bytes);
	if (message->is_gathered) {
		address = use_of(message->address.place,
				 message->address.bytes / EUSTALL_REGISTER_BYTES);
		add_read(footprint, address);
		address.is_indirect = true;
	}
	add_read(footprint, address);
	const struct eustall_span others[] = { message->data, message->base,
					       message->descriptors[0], message->descriptors[1] };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(others); i++)
		add_read(footprint, use_of(others[i].place, others[i].bytes));
	add_write(footprint, use_of(message->result.place, message->result.bytes),
		  instruction->predicate.is_present);
}

uint32_t eustall_matrix_depth(const struct eustall_instruction *instruction)
{
	uint32_t widest = EUSTALL_MAX(eustall_type_bits(instruction->sources[1].type),
				      eustall_type_bits(instruction->sources[2].type));
	/* A step of the depth takes 32 bits of the wider type, but at most 8 elements. */
	return instruction->depth * 32 / EUSTALL_MAX(widest, 4);
}

/* In dpas D C B A, the matrices D and C are rows x lanes, B is inner x lanes, and A is rows x
 * inner. */
static void add_matrix(const struct eustall_instruction *instruction,
		       struct eustall_footprint *footprint)
{
	const struct eustall_operand *sources = instruction->sources;
	uint32_t lanes = instruction->lanes, rows = instruction->rows;
	uint32_t inner = eustall_matrix_depth(instruction);
	const uint32_t elements[] = { rows * lanes, inner * lanes, rows * inner };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(elements); i++)
		add_read(footprint,
			 use_operand(footprint, &sources[i], lanes,
				     elements[i] * eustall_type_bits(sources[i].type) / 8));
	for (size_t i = 0;
	     instruction->opcode == EUSTALL_OP_BDPAS && i < EUSTALL_ARRAY_SIZE(instruction->scales);
	     i++) {
		const struct eustall_operand *scale = &instruction->scales[i];
		if (scale->kind == EUSTALL_OPERAND_REGISTER)
			add_read(footprint, use_of(scale->place, whole_registers(scale->place + 1) -
									 scale->place));
	}
	add_write(footprint,
		  use_operand(footprint, &instruction->target, lanes,
			      rows * lanes * instruction->target.bytes),
		  instruction->predicate.is_present);
}

static void add_branch(const struct eustall_instruction *instruction,
		       struct eustall_footprint *footprint)
{
	bool is_relative =
		instruction->opcode == EUSTALL_OP_JMPI || instruction->opcode == EUSTALL_OP_BRD;
	add_read(footprint,
		 use_operand(footprint, &instruction->sources[0], 1,
			     is_relative ? instruction->sources[0].bytes : RETURN_BYTES));
	add_write(footprint, use_operand(footprint, &instruction->target, 1, RETURN_BYTES),
		  instruction->predicate.is_present);
}

static void add_arithmetic(const struct eustall_instruction *instruction,
			   struct eustall_footprint *footprint)
{
	enum eustall_opcode opcode = instruction->opcode;
	const struct eustall_operand *target = &instruction->target;
	uint32_t lanes = instruction->lanes;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(instruction->sources); i++) {
		const struct eustall_operand *source = &instruction->sources[i];
		struct eustall_register_use read =
			use_operand(footprint, source, lanes, region_bytes(source, lanes));
		read.region = source;
		add_read(footprint, read);
	}
	/* The predicate of a sel chooses a source, and its condition sets no flag. */
	bool selects = opcode == EUSTALL_OP_SEL || opcode == EUSTALL_OP_CSEL;
	bool is_predicated = instruction->predicate.is_present && opcode != EUSTALL_OP_SEL;
	uint32_t bytes = region_bytes(target, lanes);
	struct eustall_register_use result = use_operand(footprint, target, lanes, bytes);
	result.region = target;
	bool is_partial = is_predicated || result.is_indirect || bytes > lanes * target->bytes;
	add_write(footprint, result, is_partial);
	/* The upper halves start in the register after the lower ones. */
	if ((opcode == EUSTALL_OP_MADW || opcode == EUSTALL_OP_MULLH) && !result.is_indirect)
		add_write(footprint,
			  use_of(target->place + whole_registers(bytes), result.span.bytes),
			  is_partial);

	struct eustall_register_use accumulator =
		use_of(EUSTALL_ACCUMULATORS * EUSTALL_REGISTER_BYTES, lanes * target->bytes);
	if (opcode == EUSTALL_OP_MAC || opcode == EUSTALL_OP_MACH || opcode == EUSTALL_OP_MACL)
		add_read(footprint, accumulator);
	if (instruction->writes_accumulator)
		add_write(footprint, accumulator, is_predicated);
	if (instruction->condition && !selects)
		add_write(footprint, use_flag(instruction, instruction->flag_place),
			  is_predicated || (instruction->first_lane | lanes) % 8);
}

void eustall_instruction_footprint(const struct eustall_instruction *instruction,
				   struct eustall_footprint *ret)
{
	ret->read_count = ret->write_count = 0;
	add_predicate(instruction, ret);
	if (eustall_opcode_is_message(instruction->opcode))
		add_message(instruction, ret);
	else if (eustall_opcode_is_matrix(instruction->opcode))
		add_matrix(instruction, ret);
	else if (eustall_opcode_is_branch(instruction->opcode))
		add_branch(instruction, ret);
	else
		add_arithmetic(instruction, ret);
}
