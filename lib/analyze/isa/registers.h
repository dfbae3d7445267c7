/*
 * The registers of one thread that is executed with made-up arguments. Each byte also remembers
 * what its value depends on, so that a pattern which only chance has produced is not believed.
 */
#pragma once

#include "isa/code.h"

enum eustall_dependence {
	/** On the lane's own position. */
	EUSTALL_ON_LANE = 1 << 0,
	/** On an argument or another value that all lanes share and that is known only in a run. */
	EUSTALL_ON_SHARED = 1 << 1,
	/** On a lane's position multiplied by something that is no constant. */
	EUSTALL_ON_FACTOR = 1 << 2,
	/** On what the lane has loaded. */
	EUSTALL_ON_LOAD = 1 << 3,
	/** On something of the lane that was not followed. */
	EUSTALL_ON_UNKNOWN = 1 << 4,
	/** On the thread's number in its group. */
	EUSTALL_ON_THREAD = 1 << 5,
	/** On the second or third local id. */
	EUSTALL_ON_ROW = 1 << 6,
	/** On a local id, even that of one lane for all. */
	EUSTALL_ON_ID = 1 << 7,
	EUSTALL_UNPREDICTABLE = EUSTALL_ON_LOAD | EUSTALL_ON_UNKNOWN,
	EUSTALL_PER_LANE = EUSTALL_ON_LANE | EUSTALL_ON_FACTOR | EUSTALL_UNPREDICTABLE,
};

struct eustall_value {
	uint64_t bits;
	uint8_t depends;
	/** A hash of the steps that made it. It changes with each turn of a loop that feeds it. */
	uint16_t history;
};

struct eustall_registers {
	uint64_t seed;
	/** Counts the random numbers drawn. */
	uint64_t draws;
	/** A register gets its made-up contents at its first use. */
	bool is_used[EUSTALL_REGISTER_COUNT];
	struct eustall_byte {
		uint8_t bits, depends;
		uint16_t history;
	} bytes[EUSTALL_REGISTER_COUNT * EUSTALL_REGISTER_BYTES];
};

static inline uint64_t eustall_mix(uint64_t first, uint64_t second)
{
	uint64_t mixed = (first * UINT64_C(0x9e3779b97f4a7c15) + second + 1);
	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return mixed ^ mixed >> 31;
}

static inline uint64_t eustall_draw(struct eustall_registers *registers)
{
	return eustall_mix(registers->seed, registers->draws++);
}

/** A plausible size or index: above any lane's number, and small enough to be multiplied. */
static inline uint64_t eustall_made_up(uint64_t random)
{
	return 256 + random % 7936;
}

void eustall_registers_reset(struct eustall_registers *registers, uint64_t seed);
/** Places beyond the registers are unknown when read, and ignored when written. */
struct eustall_value eustall_registers_read(struct eustall_registers *registers, uint32_t place,
					    uint32_t bytes);
void eustall_registers_write(struct eustall_registers *registers, uint32_t place, uint32_t bytes,
			     struct eustall_value value);
/** Something that was not followed may have been written to these bytes. */
void eustall_registers_spoil(struct eustall_registers *registers, struct eustall_span span);

/** A bit for each lane of the thread that the instruction's predicate lets through. */
uint32_t eustall_predicate_lanes(struct eustall_registers *registers,
				 const struct eustall_instruction *instruction);
/** The lanes that an instruction is for, whatever its predicate. */
uint32_t eustall_enabled_lanes(const struct eustall_instruction *instruction, uint32_t active);

/** What a comparison has done so far. Zero-initialise. */
struct eustall_outcomes {
	/** A bit each for false and true, over all runs. */
	uint8_t seen;
	uint8_t visits_in_run;
};

/**
 * Execute an instruction of arithmetic, whose own index is `index`. A target that a0 addresses is
 * left to the caller, since a made-up index would lead out of its array.
 */
void eustall_compute(struct eustall_registers *registers,
		     const struct eustall_instruction *instruction, uint32_t index, uint32_t active,
		     struct eustall_outcomes *outcomes);
