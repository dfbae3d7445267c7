/*
 * A kernel with its launches, as lines of text. Any line that is none of these is an instruction,
 * and the nth lies at offset n:
 *
 *	kernel SIMD_WIDTH INLINE_BYTES REQUIRED_X REQUIRED_Y REQUIRED_Z
 *	shader STAGE HAS_WALKER ID_REGISTERS WALKS_LINEARLY POINTS_TO_PAYLOAD
 *	part OFFSET BYTES KIND
 *	launch LAUNCHES SIZE_X SIZE_Y SIZE_Z COUNT_X COUNT_Y COUNT_Z ARGUMENTS
 */
#include "fuzz.h"

#include <math.h>

#include "base/chars.h"
#include "isa/program.h"
#include "store/arguments.h"
#include "view/steps.h"

/* Few, so that many inputs are tried, and so that they often run out. */
#define STEPS 5000

struct kernel {
	struct eustall_kernel_launches launches;
	struct eustall_shader_start start;
	EUSTALL_ARRAY(struct eustall_parameter) parts;
	EUSTALL_ARRAY(struct eustall_launch_sample) samples;
	EUSTALL_ARRAY(struct eustall_code_line) lines;
};

static void kernel_deinit(struct kernel *kernel)
{
	EUSTALL_FOR_EACH_ITEM(sample, &kernel->samples) {
		free(sample->bytes);
		free(sample->states);
	}
	free(kernel->parts.items);
	free(kernel->samples.items);
	free(kernel->lines.items);
}

static void require(bool holds)
{
	if (!holds)
		abort();
}

static uint32_t take_number(struct eustall_chars *line, uint32_t most)
{
	uint64_t number;
	eustall_chars_number(line, 10, &number);
	eustall_chars_skip(line, " ");
	return (uint32_t)EUSTALL_MIN(number, most);
}

static void take_dimensions(struct eustall_chars *line, uint32_t *ret)
{
	for (int i = 0; i < 3; i++)
		ret[i] = take_number(line, UINT32_MAX);
}

static struct eustall_parameter read_part(struct eustall_chars line)
{
	struct eustall_parameter part;
	part.offset = (uint16_t)take_number(&line, EUSTALL_MAX_PAYLOAD_BYTES);
	part.bytes = (uint16_t)take_number(&line, EUSTALL_MAX_PAYLOAD_BYTES - part.offset);
	part.kind = take_number(&line, EUSTALL_PARAMETER_KIND_COUNT - 1);
	return part;
}

static struct eustall_launch_sample read_sample(struct eustall_chars line)
{
	struct eustall_launch_sample sample = { .launches = take_number(&line, UINT32_MAX) ?: 1 };
	take_dimensions(&line, sample.geometry.group_size);
	take_dimensions(&line, sample.geometry.group_count);
	int size = eustall_arguments_from_text(line.start, NULL, NULL);
	sample.has_arguments = size >= 0;
	if (size > 0) {
		sample.bytes = calloc((size_t)size, sizeof(*sample.bytes));
		sample.states = calloc((size_t)size, sizeof(*sample.states));
		sample.size = (uint32_t)eustall_arguments_from_text(line.start, sample.bytes,
								    sample.states);
	}
	return sample;
}

static struct eustall_shader_start read_start(struct eustall_chars line)
{
	struct eustall_shader_start start = { take_number(&line, EUSTALL_STAGE_COMPUTE) };
	start.has_walker = take_number(&line, 1);
	start.id_registers = (uint8_t)take_number(&line, EUSTALL_ID_REGISTERS);
	start.walks_linearly = take_number(&line, 1);
	start.points_to_payload = take_number(&line, 1);
	return start;
}

/* The instructions point into the text. */
static void read_kernel(char *text, struct kernel *kernel)
{
	struct eustall_kernel_launches *launches = &kernel->launches;
	while (text) {
		struct eustall_chars line = eustall_chars_of(strsep(&text, "\n"));
		struct eustall_code_line code = { (uint32_t)kernel->lines.count, line.start };
		if (eustall_chars_skip(&line, "kernel ")) {
			launches->simd_width = take_number(&line, EUSTALL_MAX_LANES);
			launches->layout.inline_bytes =
				take_number(&line, EUSTALL_MAX_PAYLOAD_BYTES);
			take_dimensions(&line, launches->required_size);
		} else if (eustall_chars_skip(&line, "shader ")) {
			kernel->start = read_start(line);
		} else if (eustall_chars_skip(&line, "part ")) {
			require(!EUSTALL_APPEND(&kernel->parts, read_part(line)));
		} else if (eustall_chars_skip(&line, "launch ")) {
			require(!EUSTALL_APPEND(&kernel->samples, read_sample(line)));
		} else if (eustall_chars_size(line)) {
			require(!EUSTALL_APPEND(&kernel->lines, code));
		}
	}
	launches->layout.parameters = kernel->parts.items;
	launches->layout.count = (uint32_t)kernel->parts.count;
	launches->samples = kernel->samples.items;
	launches->count = (uint32_t)kernel->samples.count;
}

static bool is_amount(double number)
{
	return isfinite(number) && number >= 0;
}

static void check_work(const struct eustall_work *work)
{
	const double figures[] = { work->flops, work->loaded_bytes, work->stored_bytes };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(figures); i++)
		require(is_amount(figures[i]) || (isnan(figures[i]) && work->obstacle));
}

static void check_access(const struct eustall_access *access)
{
	require(access->active_items <= access->group_items);
	require(!access->pattern != !access->obstacle);
	require(!access->repeats_in_loop || !access->moves_in_loop);
	require(!access->turn_bytes || access->moves_in_loop);
	require(!access->record_lanes == !access->record_bytes);
	require(!access->is_nearly_contiguous || access->pattern == EUSTALL_PATTERN_GATHER);
	require(is_amount(access->cache_lines) && is_amount(access->fewest_cache_lines));
	require(is_amount(access->active_lanes) && access->active_lanes <= EUSTALL_MAX_LANES);
}

static void check_summaries(struct eustall_program *program, size_t loop_count,
			    const struct eustall_replay *replay)
{
	uint32_t count = eustall_program_code(program)->count;
	uint64_t *active EUSTALL_AUTO(free) = calloc(count + 1, sizeof(*active));
	struct eustall_view_loop *loops EUSTALL_AUTO(free) = calloc(loop_count + 1, sizeof(*loops));
	require(active && loops);
	for (uint32_t i = 0; i < count; i++)
		active[i] = i * i % 23;
	struct eustall_kernel_view view = { .loops = { loops, loop_count } };
	require(!eustall_view_summarize(&view, program, active, replay->loops));
	require(view.body.is_known == (count > 0));
	for (size_t i = 0; i < loop_count; i++)
		require(loops[i].summary.is_known && loops[i].summary.instructions >= 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text EUSTALL_AUTO(free) = strndup((const char *)data, size);
	struct kernel kernel EUSTALL_CLEANUP(kernel_deinit) = { 0 };
	read_kernel(text, &kernel);
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) = NULL;
	require(!eustall_program_create(kernel.lines.items, (uint32_t)kernel.lines.count, true,
					&program));
	require(!eustall_program_set_start(program, kernel.start));

	bool is_needed[EUSTALL_MAX_PAYLOAD_BYTES];
	require(!eustall_program_needed_payload(program, &kernel.launches.layout, is_needed));
	const struct eustall_replay *replay;
	const struct eustall_loops *loops;
	require(!eustall_program_replay(program, &kernel.launches, STEPS, &replay));
	require(!eustall_program_loops(program, &loops));
	check_work(&replay->work);
	for (size_t i = 0; i < kernel.lines.count; i++)
		if (eustall_is_access(&eustall_program_instructions(program)[i]))
			check_access(&replay->accesses[i]);
	for (size_t i = 0; i < loops->all.count; i++)
		require(isnan(replay->loops[i].turns) || is_amount(replay->loops[i].turns));
	check_summaries(program, loops->all.count, replay);
	return 0;
}
