#include "isa/replay/measure.h"

#define MOST_BANKS 64
#define MOST_LANE_BYTES 64

struct eustall_steps eustall_measure_steps(const struct eustall_request *request,
					   uint32_t row_starts)
{
	int64_t strides[EUSTALL_MAX_LANES];
	uint32_t later = request->lanes & (request->lanes - 1), within_rows = 0, lead = 0;
	uint32_t previous = __builtin_ctz(request->lanes);
	struct eustall_steps steps = { 0 };
	EUSTALL_FOR_BITS(lane, later) {
		int64_t distance =
			(int64_t)(request->addresses[lane] - request->addresses[previous]);
		int64_t gap = lane - previous;
		/* Lanes that are left by a guard may use neighbouring elements. */
		strides[lane] = gap == 1 || distance % gap ? distance : distance / gap;
		if (!((uint64_t)row_starts >> (previous + 1) & ((UINT64_C(1) << gap) - 1))) {
			within_rows |= 1U << lane;
			/* The majority vote of Boyer and Moore. */
			steps.stride = lead ? steps.stride : strides[lane];
			lead += strides[lane] == steps.stride ? 1 : -1;
		}
		previous = lane;
	}
	steps.count = __builtin_popcount(within_rows);
	EUSTALL_FOR_BITS(lane, later) {
		if (within_rows >> lane & 1)
			steps.matching += strides[lane] == steps.stride;
		else
			steps.breaks_at_rows |= !steps.count || strides[lane] != steps.stride;
	}
	return steps;
}

/* Returns the distance from each lane to the one so many further on, or 0 if that varies. */
static int64_t find_period(const struct eustall_request *request, uint32_t lanes)
{
	const uint64_t *addresses = request->addresses;
	uint32_t pairs = request->lanes & request->lanes >> lanes;
	if ((uint32_t)__builtin_popcount(pairs) < lanes)
		return 0;
	uint64_t distance =
		addresses[__builtin_ctz(pairs) + lanes] - addresses[__builtin_ctz(pairs)];
	EUSTALL_FOR_BITS(lane, pairs)
		if (addresses[lane + lanes] - addresses[lane] != distance)
			return 0;
	return (int64_t)distance;
}

struct eustall_records eustall_measure_records(const struct eustall_request *request,
					       uint32_t bytes)
{
	uint32_t first = __builtin_ctz(request->lanes);
	uint64_t lowest = request->addresses[first], highest = lowest;
	for (uint32_t lanes = 2;
	     first + 2 * lanes <= EUSTALL_MAX_LANES && request->lanes >> (first + lanes - 1) & 1;
	     lanes++) {
		lowest = EUSTALL_MIN(lowest, request->addresses[first + lanes - 1]);
		highest = EUSTALL_MAX(highest, request->addresses[first + lanes - 1]);
		int64_t period = find_period(request, lanes);
		if (period >= bytes && period <= UINT16_MAX &&
		    highest - lowest <= (uint64_t)period - bytes)
			return (struct eustall_records){ lanes, (int32_t)period };
	}
	return (struct eustall_records){ 0 };
}

static void touch(struct eustall_lines *lines, uint64_t number, uint64_t bytes, uint64_t *highest)
{
	/* Addresses mostly rise. */
	uint32_t i = lines->count && number <= *highest ? lines->count : 0;
	while (i && lines->items[i - 1].number != number)
		i--;
	*highest = EUSTALL_MAX(*highest, number);
	if (i)
		lines->items[i - 1].bytes |= bytes;
	else if (lines->count < EUSTALL_MAX_TOUCHED_LINES)
		lines->items[lines->count++] = (struct eustall_touched_line){ number, bytes };
}

void eustall_measure_lines(const struct eustall_request *request, uint32_t bytes,
			   struct eustall_lines *ret)
{
	uint64_t highest = 0;
	ret->count = 0;
	EUSTALL_FOR_BITS(lane, request->lanes) {
		uint64_t first = request->addresses[lane] / EUSTALL_CACHE_LINE_BYTES;
		uint32_t start = request->addresses[lane] % EUSTALL_CACHE_LINE_BYTES;
		for (uint32_t i = 0; i * EUSTALL_CACHE_LINE_BYTES < start + bytes; i++)
			touch(ret, first + i, eustall_bytes_in(i, start, bytes), &highest);
	}
	uint32_t used = 0;
	for (uint32_t i = 0; i < ret->count; i++)
		used += __builtin_popcountll(ret->items[i].bytes);
	ret->fewest = (used + EUSTALL_CACHE_LINE_BYTES - 1) / EUSTALL_CACHE_LINE_BYTES;
}

struct banks {
	/** The first two are powers of two. */
	uint32_t count, bytes;
	/** So many lanes are served together. */
	uint32_t lanes;
};

/* Lanes that want the same word share it. */
static void serve(const struct eustall_request *request, uint32_t lanes, uint32_t bytes,
		  struct banks banks, uint32_t *rounds, uint32_t *fewest)
{
	uint32_t words[MOST_BANKS][EUSTALL_MAX_LANES], most = 0, all = 0;
	uint8_t counts[MOST_BANKS] = { 0 };
	int shift = __builtin_ctz(banks.bytes);
	EUSTALL_FOR_BITS(lane, lanes) {
		uint64_t address = (uint32_t)request->addresses[lane];
		for (uint32_t word = address >> shift; word <= (address + bytes - 1) >> shift;
		     word++) {
			uint32_t bank = word & (banks.count - 1), i = counts[bank];
			while (i && words[bank][i - 1] != word)
				i--;
			if (i || counts[bank] == EUSTALL_MAX_LANES)
				continue;
			words[bank][counts[bank]++] = word;
			most = EUSTALL_MAX(most, counts[bank]);
			all++;
		}
	}
	*rounds += most;
	*fewest += (all + banks.count - 1) / banks.count;
}

double eustall_measure_conflicts(const struct eustall_request *request, uint32_t bytes,
				 uint32_t model)
{
	static const struct banks models[EUSTALL_BANK_MODELS] = { { 16, 4, 16 }, { 64, 8, 32 } };
	struct banks banks = models[model];
	uint32_t rounds = 0, fewest = 0;
	for (uint32_t first = 0; first < EUSTALL_MAX_LANES; first += banks.lanes)
		serve(request, request->lanes & UINT32_MAX >> (32 - banks.lanes) << first,
		      EUSTALL_MIN(bytes, MOST_LANE_BYTES), banks, &rounds, &fewest);
	return fewest ? (double)rounds / fewest : 1;
}
