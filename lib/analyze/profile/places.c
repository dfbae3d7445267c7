/*
 * Most ips recur in block after block while the loaded code stays the same. So a place remembers
 * the ip that last led to it, and only an ip whose guess is wrong is looked up in the code.
 */
#include "profile/places.h"

#include "base/scramble.h"
#include "base/text.h"

/* So many ips are looked up at once, so that their cache misses overlap. */
#define BATCH 32
/* So many are guessed at once. More would only wait for memory. */
#define GROUP 8
/* A group's guesses are fetched, then its places, and then it is added, so many turns apart. */
#define DELAY 3
#define GROUPS 8
_Static_assert(GROUPS > 2 * DELAY, "a group must stay in the ring until it is added");
#define MIN_GUESS_BITS 8
/* Their sums lie in pages, as realloc() would not keep them aligned. */
#define PAGE_PLACES 2048
#define NO_IP UINT64_MAX

/* All that a right guess touches, in half a cache line. */
struct eustall_place_sum {
	struct eustall_small_counts counts;
	/** One that has this place for the stream and the epoch at hand, or NO_IP. */
	uint64_t ip;
} __attribute__((aligned(32)));

struct eustall_place_use {
	/** Its number in the timeline. */
	uint32_t kernel : 31;
	uint32_t is_sampled : 1;
};

struct eustall_kernel_sum {
	struct eustall_counts counts;
	bool is_sampled;
};

static struct eustall_stream_profile *stream_of(const struct eustall_place_sums *sums)
{
	return &sums->profile->streams[sums->stream];
}

static struct eustall_place_sum *place_at(const struct eustall_place_sums *sums, uint32_t number)
{
	return &sums->pages.items[number / PAGE_PLACES][number % PAGE_PLACES];
}

static struct eustall_error *end_slice(struct eustall_place_sums *sums)
{
	struct eustall_stream_profile *stream = stream_of(sums);
	size_t start = stream->timeline.size;
	if (!sums->sampled_kernels.count)
		return NULL;
	for (size_t i = 0; i < sums->sampled_kernels.count; i++) {
		uint32_t number = sums->sampled_kernels.items[i];
		eustall_counts_pack(&stream->timeline, &(struct eustall_numbered_counts){
							       number, EUSTALL_ALL_REASONS,
							       sums->kernels[number].counts });
		sums->kernels[number] = (struct eustall_kernel_sum){ 0 };
	}
	sums->sampled_kernels.count = 0;
	EUSTALL_TRY(eustall_buffer_check(&stream->timeline));
	return EUSTALL_APPEND(&stream->slices, (struct eustall_slice_part){
						       sums->slice, start, stream->timeline.size });
}

static struct eustall_error *slice_place(struct eustall_place_sums *sums, uint32_t place,
					 const struct eustall_short_counts *more)
{
	struct eustall_slice_sums *slices = &sums->profile->place_slices;
	struct eustall_slice_key key = { sums->slice, place, sums->stream };
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&slices->keys, &key, sizeof(key), &number));
	if (number == EUSTALL_MAX_SLICE_ROWS)
		return eustall_error_new(
			"its time slices have more rows than the limit of %s; use a wider --slice",
			eustall_format_count(EUSTALL_MAX_SLICE_ROWS).text);
	struct eustall_counts counts = eustall_counts_widen(more);
	if (number == slices->counts.count)
		return EUSTALL_APPEND(&slices->counts, counts);
	eustall_counts_add(&slices->counts.items[number], &counts);
	return NULL;
}

static struct eustall_error *slice_kernel(struct eustall_place_sums *sums, uint32_t number,
					  const struct eustall_short_counts *more)
{
	struct eustall_kernel_sum *kernel = &sums->kernels[number];
	struct eustall_counts counts = eustall_counts_widen(more);
	eustall_counts_add(&kernel->counts, &counts);
	if (kernel->is_sampled)
		return NULL;
	kernel->is_sampled = true;
	return EUSTALL_APPEND(&sums->sampled_kernels, number);
}

static inline struct eustall_error *add_to_place(struct eustall_place_sums *sums, uint32_t number,
						 const struct eustall_short_counts *more)
{
	EUSTALL_TRY(eustall_small_counts_add_short(&place_at(sums, number)->counts, &sums->carries,
						   more));
	if (sums->slices_places)
		EUSTALL_TRY(slice_place(sums, number, more));
	return sums->profile->slice_ns ? slice_kernel(sums, sums->uses.items[number].kernel, more)
				       : NULL;
}

/*
 * Neighbouring instructions get neighbouring entries, and so share cache lines and cannot displace
 * each other. An ip counts in halves of a full instruction, so its lowest bit goes to the top.
 */
static uint32_t *guess_for(const struct eustall_place_sums *sums, uint64_t ip)
{
	uint64_t key = ip >> 1 | ip << 63;
	uint64_t shift = eustall_scramble(key >> sums->guess_bits) >> (64 - sums->guess_bits);
	return &sums->guesses[(key + shift) & ((UINT64_C(1) << sums->guess_bits) - 1)];
}

/* Half stay free, so that few ips share one. */
static struct eustall_error *grow_guesses(struct eustall_place_sums *sums)
{
	unsigned bits = EUSTALL_MAX(sums->guess_bits, MIN_GUESS_BITS);
	while (2 * sums->places_with_ips.count > (size_t)1 << bits)
		bits++;
	if (bits == sums->guess_bits)
		return NULL;
	free(sums->guesses);
	sums->guesses = calloc((size_t)1 << bits, sizeof(*sums->guesses));
	if (!sums->guesses)
		return eustall_error_nomem();
	sums->guess_bits = bits;
	for (size_t i = 0; i < sums->places_with_ips.count; i++) {
		uint32_t number = sums->places_with_ips.items[i];
		*guess_for(sums, place_at(sums, number)->ip) = number;
	}
	return NULL;
}

static void forget_ips(struct eustall_place_sums *sums)
{
	for (size_t i = 0; i < sums->places_with_ips.count; i++)
		place_at(sums, sums->places_with_ips.items[i])->ip = NO_IP;
	sums->places_with_ips.count = 0;
}

/* An ip on its way to its place. */
struct lookup {
	struct eustall_sampled_place sampled;
	/** NO_IP if its samples are also counted elsewhere, so that it must be looked up each time.
	 */
	uint64_t ip;
	uint32_t slot;
	uint32_t number;
};

static bool is_code(uint64_t kernel)
{
	return kernel < EUSTALL_AMBIGUOUS_CODE;
}

static struct eustall_error *locate(struct eustall_place_sums *sums,
				    const struct eustall_ip_sum *sum, struct lookup *ret)
{
	struct eustall_profile *profile = sums->profile;
	uint64_t address = sums->query.address = sum->ip << EUSTALL_IP_SHIFT;
	*ret = (struct lookup){ .sampled.address = (int64_t)address, .ip = sum->ip };
	struct eustall_code_match match;
	uint32_t first_kernel = 0;
	eustall_code_map_find(&profile->recorded_code.map, &sums->query, &match);
	if (is_code(match.kernel) && match.is_unlaunched) {
		profile->unlaunched_samples[match.kernel] += eustall_short_counts_sum(&sum->counts);
		ret->ip = NO_IP;
	}
	if (match.kernel == EUSTALL_UNKNOWN_CODE) {
		eustall_code_map_find(&profile->given_code->map, &sums->query, &match);
		first_kernel = (uint32_t)profile->recorded_code.kernels.count;
	}
	ret->sampled.place =
		is_code(match.kernel)
			? (struct eustall_place){ match.offset, first_kernel + match.kernel }
			: (struct eustall_place){ address, match.kernel };
	if (match.kernel != EUSTALL_AMBIGUOUS_CODE)
		return NULL;
	ret->ip = NO_IP;
	return eustall_candidates_add(&profile->candidates, &match, first_kernel,
				      eustall_short_counts_sum(&sum->counts));
}

static struct eustall_error *find_place(struct eustall_place_sums *sums,
					const struct eustall_ip_sum *sum, struct lookup *lookup)
{
	EUSTALL_TRY(locate(sums, sum, lookup));
	const struct eustall_place *place = &lookup->sampled.place;
	if (sums->numbers.count >= EUSTALL_MAX_ADDRESSES && !sums->profile->trace->run.imported &&
	    !eustall_code_positions_has(&sums->numbers, place->kernel, place->position)) {
		*lookup = (struct lookup){ { { 0, EUSTALL_UNKNOWN_CODE } }, NO_IP };
		sums->profile->has_too_many_addresses = true;
	}
	eustall_code_positions_prefetch(&sums->numbers, place->kernel, place->position);
	return NULL;
}

static struct eustall_error *add_place(struct eustall_place_sums *sums,
				       const struct eustall_sampled_place *sampled)
{
	uint32_t number = (uint32_t)sums->uses.count;
	if (number % PAGE_PLACES == 0) {
		EUSTALL_TRY(EUSTALL_RESERVE(&sums->pages, 1));
		struct eustall_place_sum *page =
			aligned_alloc(sizeof(*page), PAGE_PLACES * sizeof(*page));
		if (!page)
			return eustall_error_nomem();
		sums->pages.items[sums->pages.count++] = page;
	}
	*place_at(sums, number) = (struct eustall_place_sum){ .ip = NO_IP };
	uint32_t kernel = eustall_profile_kernel_count(sums->profile);
	if (sums->profile->has_kernel_times && is_code(sampled->place.kernel))
		kernel = (uint32_t)sampled->place.kernel;
	EUSTALL_TRY(EUSTALL_APPEND(&sums->uses, (struct eustall_place_use){ kernel }));
	return EUSTALL_APPEND(&sums->profile->places, *sampled);
}

static struct eustall_error *number_place(struct eustall_place_sums *sums, struct lookup *lookup)
{
	struct eustall_profile *profile = sums->profile;
	uint32_t number = lookup->number =
		eustall_code_positions_number(&sums->numbers, lookup->slot);
	if (number >= EUSTALL_MAX_ADDRESSES && profile->trace->run.imported)
		return eustall_error_new(
			"it has more distinct addresses than the limit of %s; were the records imported with the right layout?",
			eustall_format_count(EUSTALL_MAX_ADDRESSES).text);
	if (number == profile->places.count)
		return add_place(sums, &lookup->sampled);
	if (is_code(lookup->sampled.place.kernel))
		__builtin_prefetch(&profile->places.items[number], 1);
	__builtin_prefetch(&sums->uses.items[number], 1);
	__builtin_prefetch(place_at(sums, number), 1);
	return NULL;
}

static struct eustall_error *note_lookup(struct eustall_place_sums *sums,
					 const struct lookup *lookup)
{
	uint32_t number = lookup->number;
	struct eustall_sampled_place *sampled = &sums->profile->places.items[number];
	if (is_code(lookup->sampled.place.kernel) && lookup->sampled.address < sampled->address)
		sampled->address = lookup->sampled.address;
	if (!sums->uses.items[number].is_sampled)
		EUSTALL_TRY(EUSTALL_APPEND(&sums->sampled_places, number));
	sums->uses.items[number].is_sampled = true;
	if (lookup->ip == NO_IP)
		return NULL;
	if (place_at(sums, number)->ip == NO_IP)
		EUSTALL_TRY(EUSTALL_APPEND(&sums->places_with_ips, number));
	place_at(sums, number)->ip = lookup->ip;
	*guess_for(sums, lookup->ip) = number;
	return NULL;
}

static struct eustall_error *look_up_batch(struct eustall_place_sums *sums,
					   const struct eustall_ip_sum *ips, size_t count)
{
	struct lookup lookups[BATCH];
	for (size_t i = 0; i < count; i++)
		EUSTALL_TRY(find_place(sums, &ips[i], &lookups[i]));
	for (size_t i = 0; i < count; i++)
		EUSTALL_TRY(eustall_code_positions_find(
			&sums->numbers, lookups[i].sampled.place.kernel,
			lookups[i].sampled.place.position, &lookups[i].slot));
	for (size_t i = 0; i < count; i++)
		EUSTALL_TRY(number_place(sums, &lookups[i]));
	EUSTALL_TRY(grow_guesses(sums));
	for (size_t i = 0; i < count; i++) {
		EUSTALL_TRY(note_lookup(sums, &lookups[i]));
		EUSTALL_TRY(add_to_place(sums, lookups[i].number, &ips[i].counts));
	}
	return NULL;
}

/* Some ips whose places are being guessed. */
struct group {
	size_t count;
	struct eustall_ip_sum ips[GROUP];
	uint32_t numbers[GROUP];
};

struct wrong_guesses {
	size_t count;
	struct eustall_ip_sum ips[BATCH];
};

static void start_group(const struct eustall_place_sums *sums, struct eustall_block *block,
			struct group *group)
{
	group->count = eustall_block_collect(block, group->ips, GROUP);
	for (size_t i = 0; i < group->count; i++)
		__builtin_prefetch(guess_for(sums, group->ips[i].ip));
}

static void guess_group(const struct eustall_place_sums *sums, struct group *group)
{
	for (size_t i = 0; i < group->count; i++) {
		uint32_t number = group->numbers[i] = *guess_for(sums, group->ips[i].ip);
		__builtin_prefetch(place_at(sums, number), 1);
		if (sums->profile->slice_ns)
			__builtin_prefetch(&sums->uses.items[number]);
	}
}

static struct eustall_error *add_group(struct eustall_place_sums *sums, const struct group *group,
				       struct wrong_guesses *wrong)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct eustall_ip_sum *sum = &group->ips[i];
		if (place_at(sums, group->numbers[i])->ip == sum->ip)
			EUSTALL_TRY(add_to_place(sums, group->numbers[i], &sum->counts));
		else
			wrong->ips[wrong->count++] = *sum;
	}
	return NULL;
}

/* Groups go round a ring, so that memory is fetched for some while others are worked on. */
static struct eustall_error *add_by_guesses(struct eustall_place_sums *sums,
					    struct eustall_block *block)
{
	struct group ring[GROUPS];
	struct wrong_guesses wrong;
	wrong.count = 0;
	for (size_t i = 0; i < GROUPS; i++)
		ring[i].count = 0;
	for (size_t turn = GROUPS, idle = 0; idle <= 2 * DELAY; turn++) {
		start_group(sums, block, &ring[turn % GROUPS]);
		idle += !ring[turn % GROUPS].count;
		guess_group(sums, &ring[(turn - DELAY) % GROUPS]);
		EUSTALL_TRY(add_group(sums, &ring[(turn - 2 * DELAY) % GROUPS], &wrong));
		if (wrong.count > BATCH - GROUP) {
			EUSTALL_TRY(look_up_batch(sums, wrong.ips, wrong.count));
			wrong.count = 0;
		}
	}
	return look_up_batch(sums, wrong.ips, wrong.count);
}

struct eustall_error *eustall_place_sums_begin(struct eustall_place_sums *sums, uint32_t stream)
{
	sums->stream = stream;
	sums->query = eustall_code_query_for(&sums->profile->trace->run, stream);
	if (!sums->kernels)
		sums->kernels = calloc(eustall_profile_kernel_count(sums->profile) + 1,
				       sizeof(*sums->kernels));
	return sums->kernels ? NULL : eustall_error_nomem();
}

struct eustall_error *eustall_place_sums_add(struct eustall_place_sums *sums,
					     const struct eustall_moment *moment,
					     struct eustall_block *block)
{
	if (moment->slice != sums->slice)
		EUSTALL_TRY(end_slice(sums));
	sums->slice = moment->slice;
	sums->query.times = moment->span;
	if (!eustall_code_epochs_equal(&moment->epoch, &sums->epoch))
		forget_ips(sums);
	sums->epoch = moment->epoch;
	if (sums->places_with_ips.count)
		return add_by_guesses(sums, block);
	struct eustall_ip_sum ips[BATCH];
	for (size_t count; (count = eustall_block_collect(block, ips, BATCH));)
		EUSTALL_TRY(look_up_batch(sums, ips, count));
	return NULL;
}

static int compare_parts(const void *left, const void *right)
{
	return EUSTALL_COMPARE(((const struct eustall_slice_part *)left)->slice,
			       ((const struct eustall_slice_part *)right)->slice);
}

struct eustall_error *eustall_place_sums_end(struct eustall_place_sums *sums)
{
	EUSTALL_TRY(end_slice(sums));
	struct eustall_stream_profile *stream = stream_of(sums);
	EUSTALL_SORT(&stream->slices, compare_parts);
	for (size_t i = 0; i < sums->sampled_places.count; i++) {
		uint32_t number = sums->sampled_places.items[i];
		struct eustall_place_sum *place = place_at(sums, number);
		struct eustall_numbered_counts entry = { number, EUSTALL_ALL_REASONS,
							 eustall_small_counts_get(&place->counts,
										  &sums->carries) };
		eustall_counts_pack(&stream->samples, &entry);
		stream->sample_count += eustall_counts_sum(&entry.counts);
		*place = (struct eustall_place_sum){ .ip = NO_IP };
		sums->uses.items[number].is_sampled = false;
	}
	sums->sampled_places.count = sums->places_with_ips.count = sums->carries.all.count = 0;
	return eustall_buffer_check(&stream->samples);
}

void eustall_place_sums_deinit(struct eustall_place_sums *sums)
{
	eustall_code_positions_deinit(&sums->numbers);
	for (size_t i = 0; i < sums->pages.count; i++)
		free(sums->pages.items[i]);
	free(sums->pages.items);
	free(sums->uses.items);
	free(sums->carries.all.items);
	free(sums->places_with_ips.items);
	free(sums->sampled_places.items);
	free(sums->guesses);
	free(sums->kernels);
	free(sums->sampled_kernels.items);
}
