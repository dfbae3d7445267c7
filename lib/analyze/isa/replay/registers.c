#include "isa/replay/registers.h"

static void forget(struct eustall_registers *registers, uint32_t place, uint32_t bytes,
		   uint32_t depends)
{
	memset(&registers->bytes[place], 0, bytes);
	/* Each thread starts with this, and copies are several times faster than a loop. */
	struct eustall_origin *words = &registers->words[place / EUSTALL_WORD_BYTES];
	size_t count = bytes / EUSTALL_WORD_BYTES;
	if (count)
		words[0] =
			(struct eustall_origin){ eustall_by_chance(depends) | EUSTALL_BY_UNKNOWN };
	for (size_t done = 1; done < count; done *= 2)
		memcpy(words + done, words, EUSTALL_MIN(done, count - done) * sizeof(*words));
}

void eustall_registers_reset(struct eustall_registers *registers, uint64_t run)
{
	registers->run = run;
	registers->seed = eustall_mix(run, 0);
	registers->history_count = registers->control = registers->private_depends = 0;
	/* Mesa's threads start with values for each lane. */
	forget(registers, 0, registers->count * EUSTALL_REGISTER_BYTES, EUSTALL_ON_START);
	forget(registers, EUSTALL_ACCUMULATORS * EUSTALL_REGISTER_BYTES,
	       (EUSTALL_REGISTER_COUNT - EUSTALL_ACCUMULATORS + registers->scratch_count) *
		       EUSTALL_REGISTER_BYTES,
	       EUSTALL_ON_UNFOLLOWED);
}

void eustall_registers_copy(struct eustall_registers *registers, uint32_t to, uint32_t from,
			    uint32_t bytes)
{
	memmove(&registers->bytes[to], &registers->bytes[from], bytes);
	memmove(&registers->words[to / EUSTALL_WORD_BYTES],
		&registers->words[from / EUSTALL_WORD_BYTES],
		(bytes + 1) / EUSTALL_WORD_BYTES * sizeof(*registers->words));
}

void eustall_registers_fill(struct eustall_registers *registers, uint32_t place, uint32_t bytes,
			    uint64_t key, uint32_t depends)
{
	struct eustall_value value = { 0, eustall_by_chance(depends),
				       eustall_new_history(registers) };
	for (uint32_t i = 0; i < bytes; i += sizeof(uint32_t)) {
		value.bits = eustall_made_up_data(registers, key + i);
		eustall_write(registers, place + i, sizeof(uint32_t), value);
	}
}

void eustall_registers_doubt(struct eustall_registers *registers, uint32_t place, uint32_t bytes,
			     uint32_t depends)
{
	uint32_t history = eustall_new_history(registers);
	for (uint32_t i = place / EUSTALL_WORD_BYTES; i * EUSTALL_WORD_BYTES < place + bytes; i++) {
		uint32_t *own = &registers->words[i].depends;
		*own |= depends & EUSTALL_ON_MASK ? depends : eustall_chosen_depends(depends, *own);
		*own |= depends & EUSTALL_BY_UNKNOWN ? EUSTALL_ON_CHANCE : 0;
		/* What is assumed is the same on every turn of a loop. */
		if (depends & EUSTALL_MADE_UP & ~EUSTALL_ASSUMED)
			registers->words[i].history = history;
	}
}

void eustall_doubt_flags(struct eustall_registers *registers,
			 const struct eustall_instruction *instruction, uint32_t depends)
{
	eustall_registers_doubt(registers, instruction->flag_place + instruction->first_lane / 8,
				(instruction->lanes + 7) / 8, depends);
}

uint32_t eustall_scratch_place(struct eustall_registers *registers, uint64_t address)
{
	if (address / EUSTALL_REGISTER_BYTES >= EUSTALL_ARRAY_SIZE(registers->scratch_lines))
		return 0;
	uint16_t *line = &registers->scratch_lines[address / EUSTALL_REGISTER_BYTES];
	if (!*line && registers->scratch_count < EUSTALL_SCRATCH_LINES) {
		forget(registers,
		       EUSTALL_SCRATCH_PLACE + registers->scratch_count * EUSTALL_REGISTER_BYTES,
		       EUSTALL_REGISTER_BYTES, EUSTALL_ON_UNFOLLOWED);
		*line = (uint16_t)++registers->scratch_count;
	}
	return *line ? EUSTALL_SCRATCH_PLACE + (*line - 1U) * EUSTALL_REGISTER_BYTES +
			       address % EUSTALL_REGISTER_BYTES
		     : 0;
}

struct eustall_value eustall_read_predicate(const struct eustall_registers *registers,
					    const struct eustall_instruction *instruction,
					    uint32_t active)
{
	const struct eustall_predicate *predicate = &instruction->predicate;
	if (!predicate->is_present)
		return (struct eustall_value){ UINT32_MAX };
	uint32_t asked = eustall_enabled_lanes(instruction, UINT32_MAX);
	bool is_for_all = predicate->for_any || predicate->for_all;
	/* An instruction of one lane asks about as many as fit into the flag. */
	if (is_for_all && instruction->lanes == 1)
		asked = UINT16_MAX;
	/* Nothing need have set the flags of lanes that are off. */
	uint32_t set = asked & active ?: asked;
	struct eustall_value value = { 0 };
	for (uint32_t half = 0; half < 2; half++) {
		struct eustall_value word =
			eustall_read(registers, predicate->place + half * EUSTALL_WORD_BYTES,
				     EUSTALL_WORD_BYTES);
		value.bits |= word.bits << half * EUSTALL_FLAG_WORD_LANES;
		if ((uint16_t)(set >> half * EUSTALL_FLAG_WORD_LANES)) {
			value.depends |= word.depends;
			value.history = word.history;
		}
	}
	value.depends &=
		~(EUSTALL_ON_MASK | EUSTALL_ON_POINTERS | EUSTALL_ON_PRIVATE | EUSTALL_ON_CHANCE);
	if (is_for_all) {
		bool holds =
			predicate->for_any ? value.bits & asked : (value.bits & asked) == asked;
		value.bits = holds ? UINT32_MAX : 0;
	}
	if (is_for_all || instruction->lanes == 1)
		value.depends &= ~EUSTALL_PER_LANE;
	value.bits ^= predicate->is_inverted ? UINT32_MAX : 0;
	return value;
}
