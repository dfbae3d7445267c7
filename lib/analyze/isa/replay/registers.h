/*
 * The registers and the scratch memory of a thread that is replayed. Each value also has the set of
 * what it depends on. One that is not known is made up, and nothing that only its chance has
 * produced is believed.
 */
#pragma once

#include <string.h>

#include "base/scramble.h"
#include "isa/code.h"

#define EUSTALL_DWORD_BYTES 4

enum eustall_dependence {
	/* Why a value is made up. */
	EUSTALL_ON_ARGUMENT = 1 << 0,
	EUSTALL_ON_GEOMETRY = 1 << 1,
	EUSTALL_ON_DATA = 1 << 2,
	EUSTALL_ON_START = 1 << 3,
	EUSTALL_ON_UNFOLLOWED = 1 << 4,
	/** On turns of a loop that were skipped. */
	EUSTALL_ON_SKIPPED = 1 << 5,
	/** On more of a pointer than its place in a cache line. */
	EUSTALL_ON_POINTER_VALUE = 1 << 6,
	EUSTALL_MADE_UP = (1 << 7) - 1,
	EUSTALL_ASSUMED = EUSTALL_ON_ARGUMENT | EUSTALL_ON_GEOMETRY,

	/* How it differs between the lanes of a row. */
	EUSTALL_BY_POSITION = 1 << 7,
	/** By the lane's position, multiplied by something that is made up. */
	EUSTALL_BY_FACTOR = 1 << 8,
	EUSTALL_BY_LOAD = 1 << 9,
	EUSTALL_BY_UNKNOWN = 1 << 10,
	EUSTALL_UNPREDICTABLE = EUSTALL_BY_LOAD | EUSTALL_BY_UNKNOWN,
	EUSTALL_PER_LANE = EUSTALL_BY_POSITION | EUSTALL_BY_FACTOR | EUSTALL_UNPREDICTABLE,

	/** On a local id, or on the thread's number in its group. */
	EUSTALL_ON_ID = 1 << 11,
	EUSTALL_ON_THREAD = 1 << 12,
	/** On the second or third local id. */
	EUSTALL_ON_ROW = 1 << 13,
	/** On the group's id. Each dimension has one. */
	EUSTALL_ON_GROUP_X = 1 << 14,
	EUSTALL_ON_GROUP = 7 * EUSTALL_ON_GROUP_X,
	/** On the base of private memory. */
	EUSTALL_ON_PRIVATE = 1 << 17,
	/** It has a bit for each lane, so it differs between them even in a scalar. */
	EUSTALL_ON_MASK = 1 << 18,
	/** On whether a lane's position equals something, which holds for few lanes. */
	EUSTALL_ON_EQUALITY = 1 << 19,

	/** Its bits are arbitrary. Those of a value that only follows from guesses agree with them.
	 */
	EUSTALL_ON_CHANCE = 1 << 20,
	/** It may go up and down from one group or turn to the next. */
	EUSTALL_ON_REMAINDER = 1 << 21,
};

/*
 * The other bits tell pointers apart. Each has its number there and then the complement of that, so
 * the two overlap in a value that comes from two pointers.
 */
#define EUSTALL_POINTER_SHIFT 22
#define EUSTALL_POINTER_BITS 5
#define EUSTALL_ON_POINTERS (UINT32_MAX << EUSTALL_POINTER_SHIFT)

struct eustall_value {
	uint64_t bits;
	uint32_t depends;
	/** A hash of the steps that made it. It changes with each turn of a loop that feeds it. */
	uint32_t history;
};

/* Scratch has its places after the registers, in the order in which its lines are first used. */
#define EUSTALL_SCRATCH_PLACE (EUSTALL_REGISTER_COUNT * EUSTALL_REGISTER_BYTES)
#define EUSTALL_SCRATCH_LINES 1024
#define EUSTALL_PLACE_COUNT (EUSTALL_SCRATCH_PLACE + EUSTALL_SCRATCH_LINES * EUSTALL_REGISTER_BYTES)
/** Two bytes share what is known of them. */
#define EUSTALL_WORD_BYTES 2
#define EUSTALL_FLAG_WORD_LANES 16

/** Zero-initialise. Any region or result of an instruction ends within its places. */
struct eustall_registers {
	/** How many general registers the code names. */
	uint32_t count;
	/** The lanes with which the thread began. */
	uint32_t dispatched;
	uint32_t control;
	/** The whole products that a mul has last put into the accumulator. */
	uint64_t products[EUSTALL_MAX_LANES];

	/** The number of the run, and a random number that follows from it. */
	uint64_t run, seed;
	/** For each flag, the last outcome that was guessed, which the upper half of the lanes
	 * shares. */
	bool guesses[EUSTALL_REGISTER_BYTES];
	/** Whether any thread has needed one. */
	bool has_guessed;
	/** Whether each lane gets a guess of its own about what it has loaded. */
	bool mixes_guesses;
	uint32_t history_count;

	uint32_t scratch_count;
	/** For each line of scratch, 0 or its number among those that are used, counted from 1. */
	uint16_t scratch_lines[4 * EUSTALL_SCRATCH_LINES];
	/** What a store to an address that is not known may have put anywhere in private memory. */
	uint32_t private_depends;

	uint8_t bytes[EUSTALL_PLACE_COUNT + sizeof(uint64_t)];
	struct eustall_origin {
		uint32_t depends, history;
	} words[(EUSTALL_PLACE_COUNT + sizeof(uint64_t)) / EUSTALL_WORD_BYTES];
};

/** Of each four runs, this one believes the assumed values. The next has the opposite guesses. */
#define EUSTALL_BELIEVING_RUN 2

static inline uint64_t eustall_mix(uint64_t first, uint64_t second)
{
	uint64_t mixed = eustall_scramble(first) + second + 1;
	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return mixed ^ mixed >> 31;
}

/** A plausible size or index: above any lane's number, and small enough to be multiplied. */
static inline uint64_t eustall_made_up(uint64_t random)
{
	return 256 + random % 7936;
}

/** What a value depends on whose bits are made up for these reasons, if there are any. */
static inline uint32_t eustall_by_chance(uint32_t depends)
{
	return depends & EUSTALL_MADE_UP ? depends | EUSTALL_ON_CHANCE : depends;
}

/**
 * Where a lane's position, held against loaded data, chooses among values that all lanes share,
 * the result is a gather, as in a search. Among values with positions it only bends their pattern
 * at an edge.
 */
static inline uint32_t eustall_chosen_depends(uint32_t condition, uint32_t values)
{
	return condition & EUSTALL_ON_DATA && condition & EUSTALL_BY_POSITION &&
			       !(values & EUSTALL_BY_POSITION)
		       ? condition | EUSTALL_BY_LOAD
		       : condition;
}

static inline uint32_t eustall_new_history(struct eustall_registers *registers)
{
	return ++registers->history_count * 0x9e3779b1;
}

/** An offset that is loaded may start a cache line or not, so it does in half of the runs. */
static inline uint64_t eustall_made_up_data(const struct eustall_registers *registers, uint64_t key)
{
	uint64_t bits = eustall_made_up(eustall_mix(registers->seed, key));
	return registers->run % 2 ? bits : bits & -EUSTALL_REGISTER_BYTES;
}

static inline struct eustall_value eustall_read(const struct eustall_registers *registers,
						uint32_t place, uint32_t bytes)
{
	const struct eustall_origin *words = &registers->words[place / EUSTALL_WORD_BYTES];
	struct eustall_value value = { 0, words[0].depends, words[0].history };
	memcpy(&value.bits, &registers->bytes[place], sizeof(value.bits));
	value.bits &= UINT64_MAX >> (64 - 8 * bytes);
	if (bytes > 2)
		value.depends |= words[1].depends;
	/* An upper half is often the overflow of a product, and tells nothing of the lower. */
	if (bytes > 4)
		value.depends |= (words[2].depends | words[3].depends) & ~EUSTALL_BY_UNKNOWN;
	return value;
}

static inline void eustall_write(struct eustall_registers *registers, uint32_t place,
				 uint32_t bytes, struct eustall_value value)
{
	memcpy(&registers->bytes[place], &value.bits, bytes);
	for (uint32_t i = 0; i < bytes; i += EUSTALL_WORD_BYTES)
		registers->words[(place + i) / EUSTALL_WORD_BYTES] =
			(struct eustall_origin){ value.depends, value.history };
}

/** Make all of it unknown, as it is before a thread is given anything. */
void eustall_registers_reset(struct eustall_registers *registers, uint64_t run);
/** Whole words, with all that is known of them. */
void eustall_registers_copy(struct eustall_registers *registers, uint32_t to, uint32_t from,
			    uint32_t bytes);
/** Give these bytes made-up values, which are the same for the same key. */
void eustall_registers_fill(struct eustall_registers *registers, uint32_t place, uint32_t bytes,
			    uint64_t key, uint32_t depends);
/** These bytes may have other values, for reasons that `depends` gives. */
void eustall_registers_doubt(struct eustall_registers *registers, uint32_t place, uint32_t bytes,
			     uint32_t depends);
/** The same for the flags that an instruction's condition sets. */
void eustall_doubt_flags(struct eustall_registers *registers,
			 const struct eustall_instruction *instruction, uint32_t depends);
/** The place of a byte of scratch, or 0 if there is no room for its line. */
uint32_t eustall_scratch_place(struct eustall_registers *registers, uint64_t address);

/** Visit the number of each bit that is set. */
#define EUSTALL_FOR_BITS(bit, set)                                      \
	for (uint32_t bit##s_left = (set), bit;                         \
	     bit##s_left && ((bit) = __builtin_ctz(bit##s_left), true); \
	     bit##s_left &= bit##s_left - 1)

/** The lanes that an instruction is for, whatever its predicate. */
static inline uint32_t eustall_enabled_lanes(const struct eustall_instruction *instruction,
					     uint32_t active)
{
	return (uint32_t)(((UINT64_C(1) << instruction->lanes) - 1) << instruction->first_lane) &
	       (instruction->ignores_mask ? UINT32_MAX : active);
}

/** It has a bit for each lane of the thread that the instruction's predicate lets through. */
struct eustall_value eustall_read_predicate(const struct eustall_registers *registers,
					    const struct eustall_instruction *instruction,
					    uint32_t active);
