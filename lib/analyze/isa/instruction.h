/* One instruction, parsed once from the text of any printer. Nothing after this looks at text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** In a listing a branch target is written <+0x1b0>, as a debugger would, in place of a label. */
#define EUSTALL_TARGET_PREFIX "<+0x"

#define EUSTALL_MAX_LANES 32
#define EUSTALL_TOKEN_COUNT 32
#define EUSTALL_MAX_DISTANCE 7

/*
 * All registers lie in one space, in which a place is counted in bytes. These are the numbers of
 * the first of each kind. The general registers come first, and all flags share one register.
 */
#define EUSTALL_REGISTER_BYTES 64
#define EUSTALL_ACCUMULATORS 512
#define EUSTALL_FLAGS 528
#define EUSTALL_ADDRESS_REGISTER 529
#define EUSTALL_SCALAR_REGISTER 530
#define EUSTALL_REGISTER_COUNT 531
#define EUSTALL_GENERAL_BYTES (EUSTALL_ACCUMULATORS * EUSTALL_REGISTER_BYTES)
/** Of each address in a0. */
#define EUSTALL_INDIRECT_ADDRESS_BYTES 2

/** The instructions of Xe-HPC, Xe2, Xe3 and Xe3p. A load.ugm or the like is a send. */
enum __attribute__((packed)) eustall_opcode {
	/** No mnemonic of these GPUs. */
	EUSTALL_OP_UNDECODED,
	EUSTALL_OP_ILLEGAL,
	EUSTALL_OP_NOP,
	EUSTALL_OP_SYNC,
	EUSTALL_OP_THRYLD,
	EUSTALL_OP_WAIT,

	/* Branches. */
	EUSTALL_OP_BRC,
	EUSTALL_OP_BRD,
	EUSTALL_OP_BREAK,
	EUSTALL_OP_CALL,
	EUSTALL_OP_CALLA,
	EUSTALL_OP_CONT,
	EUSTALL_OP_ELSE,
	EUSTALL_OP_ENDIF,
	EUSTALL_OP_GOTO,
	EUSTALL_OP_HALT,
	EUSTALL_OP_IF,
	EUSTALL_OP_JMPI,
	EUSTALL_OP_JOIN,
	EUSTALL_OP_RET,
	EUSTALL_OP_WHILE,

	/* Messages. Only Xe3p has those with a g. */
	EUSTALL_OP_SEND,
	EUSTALL_OP_SENDC,
	EUSTALL_OP_SENDG,
	EUSTALL_OP_SENDGC,
	EUSTALL_OP_SENDGX,
	EUSTALL_OP_SENDGXC,

	/* Products of matrices. */
	EUSTALL_OP_BDPAS,
	EUSTALL_OP_DPAS,
	EUSTALL_OP_DPASW,

	/* Arithmetic. */
	EUSTALL_OP_ADD,
	EUSTALL_OP_ADD3,
	EUSTALL_OP_ADDC,
	EUSTALL_OP_AND,
	EUSTALL_OP_ASR,
	EUSTALL_OP_AVG,
	EUSTALL_OP_BFE,
	EUSTALL_OP_BFI1,
	EUSTALL_OP_BFI2,
	EUSTALL_OP_BFN,
	EUSTALL_OP_BFREV,
	EUSTALL_OP_CBIT,
	EUSTALL_OP_CMP,
	EUSTALL_OP_CMPN,
	EUSTALL_OP_CSEL,
	EUSTALL_OP_DNSCL,
	EUSTALL_OP_DP4A,
	EUSTALL_OP_FBH,
	EUSTALL_OP_FBL,
	EUSTALL_OP_FCVT,
	EUSTALL_OP_FRC,
	EUSTALL_OP_LFSR,
	EUSTALL_OP_LZD,
	EUSTALL_OP_MAC,
	EUSTALL_OP_MACH,
	EUSTALL_OP_MACL,
	EUSTALL_OP_MAD,
	EUSTALL_OP_MADM,
	EUSTALL_OP_MADW,
	EUSTALL_OP_MATH,
	EUSTALL_OP_MOV,
	EUSTALL_OP_MOVI,
	EUSTALL_OP_MUL,
	EUSTALL_OP_MULLH,
	EUSTALL_OP_NOT,
	EUSTALL_OP_OR,
	EUSTALL_OP_RNDD,
	EUSTALL_OP_RNDE,
	EUSTALL_OP_RNDU,
	EUSTALL_OP_RNDZ,
	EUSTALL_OP_ROL,
	EUSTALL_OP_ROR,
	EUSTALL_OP_SEL,
	EUSTALL_OP_SHFL,
	EUSTALL_OP_SHL,
	EUSTALL_OP_SHR,
	EUSTALL_OP_SMOV,
	EUSTALL_OP_SRND,
	EUSTALL_OP_SUBB,
	EUSTALL_OP_XOR,
	EUSTALL_OPCODE_COUNT,
};

/** The mnemonic, or "undecoded". */
const char *eustall_opcode_name(enum eustall_opcode opcode);

static inline bool eustall_opcode_is_branch(enum eustall_opcode opcode)
{
	return opcode >= EUSTALL_OP_BRC && opcode <= EUSTALL_OP_WHILE;
}

static inline bool eustall_opcode_is_message(enum eustall_opcode opcode)
{
	return opcode >= EUSTALL_OP_SEND && opcode <= EUSTALL_OP_SENDGXC;
}

/** Xe3p's messages, which have one descriptor of 64 bits. */
static inline bool eustall_opcode_is_sendg(enum eustall_opcode opcode)
{
	return opcode >= EUSTALL_OP_SENDG && opcode <= EUSTALL_OP_SENDGXC;
}

static inline bool eustall_opcode_is_matrix(enum eustall_opcode opcode)
{
	return opcode >= EUSTALL_OP_BDPAS && opcode <= EUSTALL_OP_DPASW;
}

/** What follows the dot of math and sync. */
enum __attribute__((packed)) eustall_subfunction {
	EUSTALL_NO_SUBFUNCTION,
	EUSTALL_MATH_COS,
	EUSTALL_MATH_EXP,
	EUSTALL_MATH_FDIV,
	EUSTALL_MATH_IDIV,
	EUSTALL_MATH_INV,
	EUSTALL_MATH_INVM,
	EUSTALL_MATH_IQOT,
	EUSTALL_MATH_IREM,
	EUSTALL_MATH_LOG,
	EUSTALL_MATH_POW,
	EUSTALL_MATH_RSQT,
	EUSTALL_MATH_RSQTM,
	EUSTALL_MATH_SIGM,
	EUSTALL_MATH_SIN,
	EUSTALL_MATH_SQT,
	EUSTALL_MATH_TANH,
	EUSTALL_SYNC_ALLRD,
	EUSTALL_SYNC_ALLWR,
	EUSTALL_SYNC_BAR,
	EUSTALL_SYNC_FENCE,
	EUSTALL_SYNC_FLUSH,
	EUSTALL_SYNC_HOST,
	EUSTALL_SYNC_NOP,
};

/** What an instruction does, as far as that matters to one who waits for it. */
enum __attribute__((packed)) eustall_class {
	EUSTALL_CLASS_ARITHMETIC,
	EUSTALL_CLASS_GLOBAL_LOAD,
	EUSTALL_CLASS_GLOBAL_STORE,
	EUSTALL_CLASS_LOCAL_LOAD,
	EUSTALL_CLASS_LOCAL_STORE,
	EUSTALL_CLASS_PREFETCH,
	EUSTALL_CLASS_ATOMIC,
	EUSTALL_CLASS_SCRATCH,
	EUSTALL_CLASS_FENCE,
	EUSTALL_CLASS_BARRIER,
	EUSTALL_CLASS_MATRIX,
	EUSTALL_CLASS_MATH,
	EUSTALL_CLASS_ARGUMENTS,
	EUSTALL_CLASS_SAMPLER,
	/** A shader's read of vertices, of pixels or of interpolated values. */
	EUSTALL_CLASS_INPUT,
	/** A shader's write of vertices or pixels. */
	EUSTALL_CLASS_OUTPUT,
	/** Tracing a ray, or starting the next shader of a ray-tracing pipeline. */
	EUSTALL_CLASS_RAY_TRACING,
	EUSTALL_CLASS_OTHER,
	EUSTALL_CLASS_COUNT,
};

const char *eustall_class_name(enum eustall_class class);

/** Whether its lanes have addresses of which the program decides the pattern. */
static inline bool eustall_class_has_access(enum eustall_class class)
{
	return class >= EUSTALL_CLASS_GLOBAL_LOAD && class <= EUSTALL_CLASS_ATOMIC;
}

/** The in-order pipes that register distances count in. */
enum eustall_pipe {
	EUSTALL_PIPE_INTEGER = 1 << 0,
	EUSTALL_PIPE_FLOAT = 1 << 1,
	EUSTALL_PIPE_LONG = 1 << 2,
	EUSTALL_PIPE_MATH = 1 << 3,
	EUSTALL_PIPE_SCALAR = 1 << 4,
	EUSTALL_ALL_PIPES = (1 << 5) - 1,
	/** Stands for everything that takes a token. No distance counts in it. */
	EUSTALL_OUT_OF_ORDER = 1 << 5,
};

/** Integers come first, and the signed ones among them before the unsigned. */
enum __attribute__((packed)) eustall_type {
	EUSTALL_NO_TYPE,
	EUSTALL_TYPE_S2,
	EUSTALL_TYPE_S4,
	EUSTALL_TYPE_B,
	EUSTALL_TYPE_W,
	EUSTALL_TYPE_D,
	EUSTALL_TYPE_Q,
	EUSTALL_TYPE_V,
	EUSTALL_TYPE_U2,
	EUSTALL_TYPE_U4,
	EUSTALL_TYPE_UB,
	EUSTALL_TYPE_UW,
	EUSTALL_TYPE_UD,
	EUSTALL_TYPE_UQ,
	EUSTALL_TYPE_UV,
	EUSTALL_TYPE_E2M1,
	EUSTALL_TYPE_E3M0,
	EUSTALL_TYPE_BF8,
	EUSTALL_TYPE_HF8,
	EUSTALL_TYPE_BF,
	EUSTALL_TYPE_HF,
	EUSTALL_TYPE_TF32,
	EUSTALL_TYPE_F,
	EUSTALL_TYPE_DF,
	EUSTALL_TYPE_VF,
};

/** Of one element, as an instruction computes with it. */
static inline uint32_t eustall_type_bits(enum eustall_type type)
{
	static const uint8_t bits[] = {
		[EUSTALL_TYPE_S2] = 2,	  [EUSTALL_TYPE_U2] = 2,   [EUSTALL_TYPE_S4] = 4,
		[EUSTALL_TYPE_U4] = 4,	  [EUSTALL_TYPE_E2M1] = 4, [EUSTALL_TYPE_E3M0] = 4,
		[EUSTALL_TYPE_B] = 8,	  [EUSTALL_TYPE_UB] = 8,   [EUSTALL_TYPE_BF8] = 8,
		[EUSTALL_TYPE_HF8] = 8,	  [EUSTALL_TYPE_W] = 16,   [EUSTALL_TYPE_UW] = 16,
		[EUSTALL_TYPE_V] = 16,	  [EUSTALL_TYPE_UV] = 16,  [EUSTALL_TYPE_BF] = 16,
		[EUSTALL_TYPE_HF] = 16,	  [EUSTALL_TYPE_D] = 32,   [EUSTALL_TYPE_UD] = 32,
		[EUSTALL_TYPE_TF32] = 32, [EUSTALL_TYPE_F] = 32,   [EUSTALL_TYPE_VF] = 32,
		[EUSTALL_TYPE_Q] = 64,	  [EUSTALL_TYPE_UQ] = 64,  [EUSTALL_TYPE_DF] = 64,
	};
	return bits[type];
}

enum __attribute__((packed)) eustall_operand_kind {
	/** Absent, or null. */
	EUSTALL_OPERAND_NONE,
	EUSTALL_OPERAND_REGISTER,
	EUSTALL_OPERAND_IMMEDIATE,
	/** An immediate of eight values of four bits. */
	EUSTALL_OPERAND_VECTOR,
	/** General registers that the address register chooses. */
	EUSTALL_OPERAND_INDIRECT,
	/** The state of the thread, such as sr0, which all its lanes share. */
	EUSTALL_OPERAND_STATE,
};

/** The words of that state whose meaning is known. */
enum eustall_state {
	EUSTALL_STATE_OTHER,
	/** cr0.0, which has the mode of rounding. */
	EUSTALL_STATE_CONTROL,
	/** sr0.2: the lanes with which the thread began. */
	EUSTALL_STATE_DISPATCHED,
	/** ce0: the lanes that run. */
	EUSTALL_STATE_ENABLED,
};

struct eustall_operand {
	union {
		/** Its bits, also for a float. */
		uint64_t immediate;
		enum eustall_state state;
		struct {
			/** For an indirect operand, the place of its first address in a0. */
			uint16_t place;
			/** Bytes that are added to an indirect operand's address. */
			int16_t indirect_offset;
		};
	};
	enum eustall_operand_kind kind;
	enum eustall_type type;
	/** Of an element, rounded up. */
	uint8_t bytes;
	/** Lane n has element n / width * row_stride + n % width * stride. `width` is never 0. */
	uint8_t row_stride, width, stride;
	bool is_signed : 1, is_float : 1, is_negated : 1, is_inverted : 1, is_absolute : 1;
	/** Each row of an indirect operand has its own address, in successive words of a0. */
	bool has_row_addresses : 1;
};

/** The outcomes of a comparison for which a condition holds. */
enum eustall_condition {
	EUSTALL_IF_LESS = 1,
	EUSTALL_IF_EQUAL = 2,
	EUSTALL_IF_GREATER = 4,
	/** Stands alone, for overflow, unordered floats and the early out of math. */
	EUSTALL_IF_EXCEPTIONAL = 8,
};

struct eustall_predicate {
	/** Lane n has bit first_lane + n from here. */
	uint16_t place;
	bool is_present : 1, is_inverted : 1, for_any : 1, for_all : 1;
};

/** Whole bytes of the register space. Empty if `bytes` is 0. */
struct eustall_span {
	uint16_t place, bytes;
};

/** The shared function that a message goes to. */
enum __attribute__((packed)) eustall_unit {
	EUSTALL_UNIT_UNKNOWN,
	/** Untyped global memory. */
	EUSTALL_UNIT_UGM,
	/** Typed global memory. */
	EUSTALL_UNIT_TGM,
	EUSTALL_UNIT_SLM,
	/** The buffer that vertices pass through. */
	EUSTALL_UNIT_URB,
	EUSTALL_UNIT_RENDER,
	EUSTALL_UNIT_SAMPLER,
	EUSTALL_UNIT_GATEWAY,
	EUSTALL_UNIT_INTERPOLATOR,
	EUSTALL_UNIT_RAY_TRACING,
	/** The data ports from before the load-store cache, which Xe-HPC still has. */
	EUSTALL_UNIT_DATA_PORT,
};

enum __attribute__((packed)) eustall_memory {
	EUSTALL_MEMORY_NONE,
	EUSTALL_MEMORY_GLOBAL,
	EUSTALL_MEMORY_LOCAL,
	EUSTALL_MEMORY_SCRATCH,
	EUSTALL_MEMORY_ARGUMENTS,
	/** Images. */
	EUSTALL_MEMORY_TYPED,
	EUSTALL_MEMORY_VERTEX,
	EUSTALL_MEMORY_PIXEL,
};

enum __attribute__((packed)) eustall_message_operation {
	EUSTALL_MESSAGE_OTHER,
	/** Prefetches too. */
	EUSTALL_MESSAGE_LOAD,
	EUSTALL_MESSAGE_STORE,
	EUSTALL_MESSAGE_ATOMIC,
	EUSTALL_MESSAGE_FENCE,
	/** The signal. The wait is sync.bar. */
	EUSTALL_MESSAGE_BARRIER,
	EUSTALL_MESSAGE_SAMPLE,
};

enum __attribute__((packed)) eustall_message_layout {
	/** The addresses are not known, or there are none. */
	EUSTALL_LAYOUT_UNKNOWN,
	/** Each lane has an address. */
	EUSTALL_LAYOUT_LANES,
	/** Transposed: one address serves the whole thread. */
	EUSTALL_LAYOUT_BLOCK,
	/** A 2D block, which the first eight words of the address register describe. */
	EUSTALL_LAYOUT_RECTANGLE,
};

enum __attribute__((packed)) eustall_block_form {
	EUSTALL_FORM_PLAIN,
	EUSTALL_FORM_VNNI,
	EUSTALL_FORM_TRANSPOSED,
};

const char *eustall_block_form_name(enum eustall_block_form form);

/** What an address is counted from. */
enum __attribute__((packed)) eustall_surface {
	/** From 0, or from `base`. */
	EUSTALL_SURFACE_FLAT,
	/** From the entry `surface_index` of the binding table. */
	EUSTALL_SURFACE_TABLE,
	/** From a surface whose state a register points to. */
	EUSTALL_SURFACE_STATE,
	EUSTALL_SURFACE_BINDLESS,
};

struct eustall_message {
	/** What it writes. */
	struct eustall_span result;
	/** Its two payloads. For a 2D block the first is the description. */
	struct eustall_span address, data;
	/** A flat address of 8 bytes in s0 that is added to each lane's. */
	struct eustall_span base;
	/** The parts of a0 or s0 that hold a descriptor or point to a surface. */
	struct eustall_span descriptors[2];
	/** Bytes that are added to each address. For a 2D block, elements that are added to x. */
	int32_t offset;
	/** Rows that are added to a 2D block's y. */
	int16_t row_offset;
	/** Each lane's address is multiplied by this before `base` and `offset` are added. */
	uint16_t scale;
	enum eustall_unit unit;
	enum eustall_memory memory;
	enum eustall_message_operation operation;
	enum eustall_message_layout layout;
	enum eustall_block_form form;
	enum eustall_surface surface;
	uint8_t surface_index;
	/** Unless the layout is unknown: 2, 4 or 8. */
	uint8_t address_bytes;
	/** A lane, or a 1D block, has `components` values of `value_bytes` in memory. */
	uint8_t value_bytes, components;
	/** A load into null. */
	bool is_prefetch : 1;
	/** Addresses of 4 bytes are extended with their sign. */
	bool has_signed_address : 1;
	/**
	 * The payload is `address.bytes` long, but its registers are those whose numbers are in
	 * the bytes of s0 from `address.place` on. Those with addresses come first.
	 */
	bool is_gathered : 1;
	/**
	 * The text does not give the length of `result`, which then holds its first register. Of
	 * a 2D load on Xe3p, only the description does.
	 */
	bool has_open_result : 1;
};

/** Those in memory that one address stands for: a lane's, or a 1D block's. */
static inline uint32_t eustall_message_bytes(const struct eustall_message *message)
{
	return (uint32_t)message->value_bytes * message->components;
}

enum __attribute__((packed)) eustall_syntax {
	/** Also that of IGC's dumps. */
	EUSTALL_SYNTAX_IGA,
	/** Since 26.2. Some lines, such as (16|M16) with all types, cannot be told from libiga's.
	 */
	EUSTALL_SYNTAX_MESA,
	EUSTALL_SYNTAX_OLD_MESA,
};

struct eustall_instruction {
	enum eustall_opcode opcode;
	enum eustall_subfunction function;
	enum eustall_class class;
	enum eustall_syntax syntax;
	/** Of and, or, xor, not and bfn: bit n is the result where the sources' bits spell n. */
	uint8_t truth_table;
	/** Of a product of matrices, as in dpas.8x4. */
	uint8_t depth, rows;
	/** The execution size is at least 1, and the sum at most EUSTALL_MAX_LANES. */
	uint8_t lanes, first_lane;
	/** A set of enum eustall_condition, or 0. It sets a flag, except in sel and csel. */
	uint8_t condition;
	uint16_t flag_place;
	struct eustall_predicate predicate;
	/** All of the text was understood. If not, only the opcode and the class are certain. */
	bool is_complete : 1;
	/** It runs for lanes that are switched off, too. */
	bool ignores_mask : 1;
	bool saturates : 1;
	bool is_compacted : 1;
	bool ends_thread : 1;
	/** It writes the accumulator besides its target. */
	bool writes_accumulator : 1;

	/** The pipe that it runs in, EUSTALL_OUT_OF_ORDER, or 0. */
	uint8_t pipes;
	/** It waits for the instruction this far back in each of `awaited_pipes`. */
	uint8_t distance, awaited_pipes;
	/** Of `targets`. A branch through a register has none, and the register is sources[0]. */
	uint8_t target_count;
	/* Sets of tokens, one bit each. */
	uint32_t takes, awaits_sources, awaits_result;
	/** The awaited tokens that it names, as opposed to waiting for all. */
	uint32_t names;
	/** Offsets in the kernel: JIP, then UIP. The address of a calla is no offset, and left out.
	 */
	uint32_t targets[2];

	/** A message has its registers in `message` alone. */
	struct eustall_operand target, sources[3];
	union {
		/** Only if eustall_opcode_is_message(). */
		struct eustall_message message;
		/** Only of bdpas: the factors for each block of sources[1] and sources[2]. */
		struct eustall_operand scales[2];
	};
};

/** What a line does not tell of the kernel around it. */
enum eustall_parse_flags {
	/** As on Xe3p. */
	EUSTALL_CONVERTS_IN_INTEGER_PIPE = 1 << 0,
	/** Other lines have EUSTALL_SYNTAX_MESA. */
	EUSTALL_PRINTED_BY_MESA = 1 << 1,
};

/**
 * Takes a listing's text, a line as it was printed, or as little as a mnemonic. Any thread may
 * call it.
 *
 * @param text NULL gives an undecoded instruction, whose class is other.
 * @param flags A set of enum eustall_parse_flags.
 */
void eustall_instruction_parse(const char *text, unsigned flags, struct eustall_instruction *ret);

/** Of a product of matrices: how many products are summed for each element of the result. */
uint32_t eustall_matrix_depth(const struct eustall_instruction *instruction);

/** Registers that an instruction reads or writes. */
struct eustall_register_use {
	struct eustall_span span;
	/**
	 * A write may leave some of these bytes as they were, because of a predicate or a stride.
	 * Lanes that are switched off do not count for this: see `ignores_mask`.
	 */
	bool is_partial;
	/** The span is that of the addresses in a0 or s0, and any general register may be meant. */
	bool is_indirect;
	/** The operand whose lanes pick bytes from the span, or NULL if that is used whole. */
	const struct eustall_operand *region;
};

/** The addresses of an indirect operand are among the reads once more, as a plain use. */
struct eustall_footprint {
	uint8_t read_count, write_count;
	struct eustall_register_use reads[12], writes[4];
};

/** All that it reads and writes, named or not. Every span lies within the register space. */
void eustall_instruction_footprint(const struct eustall_instruction *instruction,
				   struct eustall_footprint *ret);
