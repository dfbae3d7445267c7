/*
 * Writes synthetic Xe2 records to standard output.
 *
 *   bench-records COUNT zipf ADDRESSES     each address stalls for up to four reasons of its own
 *   bench-records COUNT noisy ADDRESSES    any reason anywhere, and counts up to 255
 *   bench-records COUNT loop 77            one hot loop: a few addresses hold nearly everything
 *   bench-records COUNT random 1           random bytes
 */
#include <stdio.h>

#include "gpu/record.h"

#define OWN_REASONS 4

static uint64_t next_random(uint64_t *state)
{
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return *state >> 32;
}

struct address {
	uint64_t ip;
	double weight_so_far;
	int reasons[EUSTALL_REASON_COUNT];
};

/* Half in one address, most of the rest in a second, and a loop of 26 that holds nearly all. */
static double loop_weight(size_t rank)
{
	static const double first_two[] = { 0.52, 0.29 };
	if (rank < 2)
		return first_two[rank];
	if (rank < 10)
		return 0.13 / 8;
	return rank < 26 ? 0.0565 / 16 : 0.0035 / 51;
}

static void shuffle_first(int *items, size_t count, size_t first, uint64_t *state)
{
	for (size_t i = 0; i < first; i++) {
		size_t other = i + next_random(state) % (count - i);
		int item = items[i];
		items[i] = items[other];
		items[other] = item;
	}
}

static void make_addresses(struct address *addresses, size_t count, bool loop, uint64_t *state)
{
	double total = 0;
	for (size_t rank = 0; rank < count; rank++) {
		struct address *address = &addresses[rank];
		total += loop ? loop_weight(rank) : 1.0 / (double)(rank + 1);
		*address = (struct address){ 0x20000 + 2 * rank, total };
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
			address->reasons[reason] = reason;
		shuffle_first(address->reasons, EUSTALL_REASON_COUNT, OWN_REASONS, state);

		/* Hot instructions lie anywhere in the code. */
		struct address *other = &addresses[next_random(state) % (rank + 1)];
		uint64_t ip = address->ip;
		address->ip = other->ip;
		other->ip = ip;
	}
}

static struct address *draw_address(struct address *addresses, size_t count, uint64_t *state)
{
	double target = (double)next_random(state) / 0x1p32 * addresses[count - 1].weight_so_far;
	size_t low = 0;
	for (size_t high = count - 1; low < high;) {
		size_t middle = (low + high) / 2;
		if (addresses[middle].weight_so_far < target)
			low = middle + 1;
		else
			high = middle;
	}
	return &addresses[low];
}

static void make_record(struct address *address, bool noisy, uint64_t *state, uint8_t *raw)
{
	struct eustall_record record = { .ip = address->ip, .end_flag = true };
	size_t non_zero = 1 + next_random(state) % 3;
	shuffle_first(address->reasons, noisy ? EUSTALL_REASON_COUNT : OWN_REASONS, non_zero,
		      state);
	for (size_t i = 0; i < non_zero; i++)
		record.counts[address->reasons[i]] = 1 + next_random(state) % (noisy ? 255 : 32);
	eustall_record_encode(EUSTALL_LAYOUT_XE2, &record, raw);
}

int main(int argc, char **argv)
{
	size_t address_count = argc == 4 ? strtoull(argv[3], NULL, 10) : 0;
	if (!address_count) {
		fputs("usage: bench-records COUNT zipf|noisy|loop|random ADDRESSES\n", stderr);
		return 2;
	}
	struct address *addresses EUSTALL_AUTO(free) = calloc(address_count, sizeof(*addresses));
	if (!addresses)
		return 1;
	uint64_t state = 1;
	bool noisy = strcmp(argv[2], "noisy") == 0;
	bool random = strcmp(argv[2], "random") == 0;
	make_addresses(addresses, address_count, strcmp(argv[2], "loop") == 0, &state);

	for (size_t left = strtoull(argv[1], NULL, 10); left; left--) {
		uint8_t raw[EUSTALL_RECORD_BYTES];
		if (random)
			for (size_t i = 0; i < sizeof(raw); i += 4)
				eustall_store_le(raw + i, next_random(&state), 4);
		else
			make_record(draw_address(addresses, address_count, &state), noisy, &state,
				    raw);
		fwrite(raw, sizeof(raw), 1, stdout);
	}
	return fflush(stdout) != 0;
}
