/* Joins the collector of GPU code to the capture and to the command. */
#include <errno.h>

#include "base/clock.h"
#include "record/code.h"
#include "symbols/disassembler.h"
#include "symbols/host_code.h"
#include "symbols/reduce.h"

/* Samples can arrive this long after their code was unloaded, and so in the next piece. */
#define LINGER_NS (5 * EUSTALL_SECOND)

static struct eustall_error *drain(void *collector, struct eustall_writer *writer,
				   int64_t origin_ns)
{
	return eustall_collector_drain(collector, writer, origin_ns);
}

static struct eustall_error *begin_piece(void *collector, struct eustall_writer *writer,
					 int64_t origin_ns)
{
	return eustall_collector_begin_piece(collector, writer, origin_ns);
}

static struct eustall_error *note_pause(void *collector, struct eustall_writer *writer,
					int64_t origin_ns)
{
	return eustall_collector_note_pause(collector, writer, origin_ns);
}

static struct eustall_error *complete(void *collector, bool is_last, int64_t deadline_ns, bool *ret)
{
	return eustall_collector_complete(collector, is_last, deadline_ns, ret);
}

static void see_records(void *collector, enum eustall_layout layout, const uint8_t *records,
			size_t count)
{
	eustall_collector_see_records(collector, layout, records, count);
}

static int64_t last_launch_ns(void *collector, const char *pci_address)
{
	return eustall_collector_last_launch_ns(collector, pci_address);
}

/* These two run in child processes that have given up all privilege. */

static struct eustall_error *name_call(const char *path, uint64_t offset,
				       struct eustall_buffer *names)
{
	static struct eustall_host_code code;
	/* Or libdw would tell a server which programs run here. */
	unsetenv("DEBUGINFOD_URLS");
	return eustall_host_code_name(&code, path, offset, names);
}

static struct eustall_error *disassemble(struct eustall_elf_target target, const uint8_t *code,
					 size_t size, struct eustall_buffer *texts)
{
	static struct eustall_disassembler *disassembler;
	if (!disassembler) {
		/* After setcap, the dynamic linker has ignored this variable. */
		eustall_disassembler_prefer(getenv("LD_LIBRARY_PATH"));
		EUSTALL_TRY(eustall_disassembler_create(NULL, &disassembler));
	}
	return eustall_disassemble_code(disassembler, target, code, size, texts);
}

static struct eustall_error *set_up(const struct record_settings *settings, struct gpu_code *code)
{
	struct eustall_collector_options options = {
		.linger_ns = splits_output(settings) ? LINGER_NS + settings->interval_ns : 0,
		.reduce = eustall_reduce_module,
		.embeds_source = settings->embed_source,
		.disassemble = disassemble,
		.observes_launches = !settings->no_launches,
		.times_launches = settings->gpu_time,
		.judge_payload = settings->no_arguments ? NULL : eustall_judge_payload,
		.name_call = settings->call_graph ? name_call : NULL,
	};
	EUSTALL_TRY(eustall_hook_library_find(&code->library));
	EUSTALL_TRY(eustall_collector_create(&options, &code->collector));
	EUSTALL_TRY(eustall_hook_command(code->library.path,
					 eustall_collector_address(code->collector),
					 settings->command, &code->command));
	EUSTALL_TRY(eustall_hook_environment(code->library.path,
					     eustall_collector_address(code->collector),
					     &code->environment));
	code->source = (struct eustall_code_source){
		.drain = drain,
		.begin_piece = begin_piece,
		.context = code->collector,
		.complete = complete,
		.see_records = see_records,
		.note_pause = note_pause,
		.last_launch_ns = last_launch_ns,
	};
	return NULL;
}

struct eustall_error *gpu_code_init(const struct record_settings *settings, struct gpu_code *code)
{
	if (settings->no_symbols || !settings->command_count)
		return NULL;
	struct eustall_error *error = set_up(settings, code);
	if (!error || eustall_error_is_nomem(error))
		return error;
	/* Samples without names are still worth the run. */
	fail(eustall_error_wrap(error, "kernel names and lines will be missing"));
	return NULL;
}

void gpu_code_conclude(struct gpu_code *code)
{
	uint32_t notices = code->collector ? eustall_collector_notices(code->collector) : 0;
	for (enum eustall_code_notice notice = 0; notice < EUSTALL_NOTICE_COUNT; notice++)
		if (notices & 1U << notice)
			say("%s", eustall_code_notice_text(notice));
	if (code->collector && eustall_collector_lacks_instructions(code->collector))
		say("some kernels could not be disassembled here, so their instructions and causes need libiga64 where you analyze");
	if (code->collector && eustall_collector_lacks_frame_names(code->collector))
		say("some frames of stacks show only their file, which is another one here (as with a container), is unreadable, or took too long to read");
	eustall_collector_destroy(EUSTALL_TAKE(code->collector));
}

void gpu_code_deinit(struct gpu_code *code)
{
	eustall_words_deinit(&code->environment);
	eustall_words_deinit(&code->command);
	eustall_collector_destroy(code->collector);
	eustall_hook_library_deinit(&code->library);
}
