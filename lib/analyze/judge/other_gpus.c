#include "judge/other_gpus.h"

#include <inttypes.h>

#include "store/run.h"

/* Short enough that three of them leave room for the rest of a phrase. */
#define NAME_BYTES 40

/* As --device takes it. */
static struct eustall_phrase name_gpu(struct eustall_store *store,
				      const struct eustall_gpu_row *gpu)
{
	bool names_host = eustall_store_overview(store)->hosts > 1 && gpu->host;
	return eustall_phrase(
		"%s%s%s", names_host ? eustall_phrase_shortened(gpu->host, 64, 0).text : "",
		names_host ? ":" : "",
		eustall_phrase_shortened(eustall_or_empty(gpu->pci_address), NAME_BYTES, 0).text);
}

/* The busiest comes first. */
struct gpus {
	struct eustall_phrase_list names;
	struct eustall_phrase_list processes;
	int64_t samples;
};

static void add_gpu(struct eustall_store *store, struct gpus *gpus,
		    const struct eustall_gpu_row *gpu)
{
	eustall_phrase_list_add(&gpus->names, "%s", name_gpu(store, gpu).text);
	gpus->samples += gpu->sums.samples;
}

struct eustall_phrase eustall_phrase_apart(struct eustall_store *store)
{
	struct gpus gpus = { 0 };
	EUSTALL_FOR_EACH(gpu, eustall_select_apart_gpus(store)) {
		add_gpu(store, &gpus, gpu);
		EUSTALL_FOR_EACH(process, eustall_select_apart_processes(store, gpu))
			eustall_phrase_list_add(
				&gpus.processes, "%s (pid %" PRId64 ")",
				eustall_phrase_shortened(eustall_unless_empty(process->name)
								 ?: "a process",
							 NAME_BYTES, 0)
					.text,
				process->pid);
	}
	if (!gpus.names.count)
		return eustall_phrase("%s", "");
	bool is_one = gpus.names.count == 1;
	struct eustall_phrase text =
		eustall_phrase("%s %s %s left out: the command did not use %s, and %s did.",
			       is_one ? "GPU" : "GPUs", eustall_phrase_list_join(&gpus.names).text,
			       is_one ? "is" : "are", is_one ? "it" : "them",
			       gpus.processes.count ? eustall_phrase_list_join(&gpus.processes).text
						    : "another process");
	if (gpus.samples)
		eustall_phrase_append(&text, " %s %s.", is_one ? "It has" : "They have",
				      eustall_phrase_counted(gpus.samples, "sample").text);
	eustall_phrase_append(&text, " --device %s shows %s, and --device all counts every GPU.",
			      gpus.names.first[0].text, is_one ? "it" : "the first");
	return text;
}

struct eustall_phrase eustall_phrase_doubtful_gpus(struct eustall_store *store)
{
	struct gpus gpus = { 0 };
	EUSTALL_FOR_EACH(gpu, eustall_select_doubtful_gpus(store))
		add_gpu(store, &gpus, gpu);
	if (!gpus.names.count)
		return eustall_phrase("%s", "");
	return eustall_phrase(
		"%s of samples come from %s %s, where the command was not seen at work. They may be another process's; --device chooses the GPUs that count.",
		eustall_phrase_share(gpus.samples, eustall_store_overview(store)->sums.samples)
			.text,
		gpus.names.count == 1 ? "GPU" : "GPUs", eustall_phrase_list_join(&gpus.names).text);
}
