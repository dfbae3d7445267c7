#include "store/samples.h"

struct eustall_error *eustall_samples_add_stream(struct eustall_samples *samples, int64_t stream)
{
	while (samples->stream_indexes.count <= (size_t)stream)
		EUSTALL_TRY(EUSTALL_APPEND(&samples->stream_indexes, 0));
	samples->stream_indexes.items[stream] = samples->streams.count;
	return EUSTALL_APPEND(&samples->streams, (struct eustall_stream_samples){
							 stream, .removed_stream = EUSTALL_NULL });
}

void eustall_samples_remove_stream(struct eustall_samples *samples, int64_t stream)
{
	struct eustall_stream_samples *removed = eustall_samples_of(samples, stream);
	removed->removed_stream = stream;
	removed->stream = EUSTALL_NULL;
}

static struct eustall_error *number_key(struct eustall_samples *samples,
					struct eustall_location_key key, uint32_t *ret)
{
	return eustall_code_positions_add(&samples->location_keys,
					  (uint64_t)key.owner * EUSTALL_LOCATION_KINDS + key.kind,
					  (uint64_t)key.position, ret);
}

/* A new location gets the index after the last. */
static struct eustall_error *find_location(struct eustall_samples *samples,
					   struct eustall_location_key key, uint32_t *ret)
{
	*ret = (uint32_t)samples->locations.count;
	if (samples->are_locations_new)
		return NULL;
	for (size_t i = samples->location_keys.count; i < samples->locations.count; i++)
		EUSTALL_TRY(number_key(samples, samples->locations.items[i].key, ret));
	return number_key(samples, key, ret);
}

struct eustall_error *eustall_samples_add_location(struct eustall_samples *samples,
						   const struct eustall_location_row *row,
						   bool is_misaligned, int64_t *ret)
{
	enum eustall_location_kind kind = row->kind;
	bool is_code = kind == EUSTALL_LOCATION_CODE;
	int64_t owner = is_code ? row->kernel : row->recording;
	if (kind == EUSTALL_LOCATION_KINDS || owner < 0 || (is_code && row->offset == EUSTALL_NULL))
		return eustall_error_new("a location is neither in a kernel nor in a recording");

	struct eustall_location_key key = { is_code ? row->offset : row->address, (uint32_t)owner,
					    kind };
	uint32_t index;
	EUSTALL_TRY(EUSTALL_RESERVE(&samples->locations, 1));
	EUSTALL_TRY(find_location(samples, key, &index));
	struct eustall_location *location = &samples->locations.items[index];
	if (index == samples->locations.count) {
		*location = (struct eustall_location){ key, row->address };
		samples->locations.count++;
	}
	if (row->address != EUSTALL_NULL)
		location->address = EUSTALL_MIN(location->address, row->address);
	location->is_misaligned = is_misaligned;
	*ret = (int64_t)index + 1;
	return NULL;
}

static struct eustall_error *add_to_totals(struct eustall_samples *samples, int64_t stream,
					   int64_t more)
{
	/* Then no part of the total can overflow either. */
	if (__builtin_add_overflow(samples->total, more, &samples->total))
		return eustall_error_new("the samples add up to more than 2^63");
	eustall_samples_of(samples, stream)->total += more;
	return NULL;
}

struct eustall_error *eustall_samples_take(struct eustall_samples *samples, int64_t stream,
					   struct eustall_buffer *packed, int64_t total)
{
	eustall_samples_of(samples, stream)->packed = *packed;
	*packed = (struct eustall_buffer){ 0 };
	return add_to_totals(samples, stream, total);
}

struct eustall_error *eustall_samples_add(struct eustall_samples *samples,
					  const struct eustall_sample_row *row)
{
	EUSTALL_TRY(add_to_totals(samples, row->stream, row->sums.samples));
	struct eustall_buffer *packed = &eustall_samples_of(samples, row->stream)->packed;
	eustall_counts_pack(packed,
			    &(struct eustall_numbered_counts){ (uint32_t)(row->location - 1),
							       row->sums.known, row->sums.counts });
	return eustall_buffer_check(packed);
}

void eustall_samples_end_input(struct eustall_samples *samples, bool keep)
{
	samples->are_locations_new = false;
	if (!keep) {
		while (samples->streams.count > samples->earlier_stream_count)
			eustall_buffer_deinit(
				&samples->streams.items[--samples->streams.count].packed);
		samples->total = samples->earlier_total;
	}
	for (size_t i = 0; i < samples->streams.count; i++) {
		struct eustall_stream_samples *stream = &samples->streams.items[i];
		if (stream->removed_stream == EUSTALL_NULL)
			continue;
		if (keep) {
			eustall_buffer_deinit(&stream->packed);
		} else {
			stream->stream = stream->removed_stream;
			samples->stream_indexes.items[stream->stream] = i;
		}
		stream->removed_stream = EUSTALL_NULL;
	}
	samples->earlier_stream_count = samples->streams.count;
	samples->earlier_total = samples->total;
}

void eustall_samples_renumber(struct eustall_samples *samples)
{
	int64_t next = 0;
	for (size_t i = 0; i < samples->streams.count; i++) {
		if (samples->streams.items[i].stream == EUSTALL_NULL)
			continue;
		samples->stream_indexes.items[next] = i;
		samples->streams.items[i].stream = next++;
	}
}

void eustall_samples_deinit(struct eustall_samples *samples)
{
	for (size_t i = 0; i < samples->streams.count; i++)
		eustall_buffer_deinit(&samples->streams.items[i].packed);
	free(samples->streams.items);
	free(samples->stream_indexes.items);
	free(samples->locations.items);
	eustall_code_positions_deinit(&samples->location_keys);
}

struct eustall_location_row eustall_samples_location(const struct eustall_samples *samples,
						     size_t index)
{
	const struct eustall_location *location = &samples->locations.items[index];
	bool is_code = location->key.kind == EUSTALL_LOCATION_CODE;
	return (struct eustall_location_row){
		.id = (int64_t)index + 1,
		.kind = location->key.kind,
		.kernel = eustall_value_if(is_code, location->key.owner),
		.offset = eustall_value_if(is_code, location->key.position),
		.recording = eustall_value_if(!is_code, location->key.owner),
		.address = location->address,
	};
}

bool eustall_samples_next(const struct eustall_samples *samples,
			  const struct eustall_stream_samples *stream, size_t *position,
			  uint32_t *index, struct eustall_sums *ret)
{
	for (struct eustall_numbered_counts entry;
	     eustall_counts_unpack(&stream->packed, position, &entry);) {
		if (samples->locations.items[entry.number].is_left_out)
			continue;
		*index = entry.number;
		*ret = (struct eustall_sums){ (int64_t)eustall_counts_sum(&entry.counts),
					      entry.known, entry.counts };
		return true;
	}
	return false;
}
