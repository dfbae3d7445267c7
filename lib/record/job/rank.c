#include "job/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"

#define MAX_ENVIRONMENT_BYTES (16 << 20)

struct launcher {
	const char *rank;
	const char *job_wide_rank;
	const char *count;
	/**
	 * Together they name the job, and the first must be set. Where there are none, the job is
	 * named by the launcher's process.
	 */
	const char *ids[5];
};

/* Innermost first: torchrun and mpirun often run under srun. */
static const struct launcher launchers[] = {
	{ "RANK",
	  "RANK",
	  "LOCAL_WORLD_SIZE",
	  { "TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_ADDR", "MASTER_PORT" } },
	{ "PALS_LOCAL_RANKID", "PALS_RANKID", "PALS_LOCAL_SIZE", { "PALS_APID" } },
	{ "OMPI_COMM_WORLD_LOCAL_RANK",
	  "OMPI_COMM_WORLD_RANK",
	  "OMPI_COMM_WORLD_LOCAL_SIZE",
	  { "PMIX_NAMESPACE" } },
	{ "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE" },
	/* Hydra, the launcher of MPICH and Intel MPI. */
	{ "MPI_LOCALRANKID", "PMI_RANK", "MPI_LOCALNRANKS" },
	/* A batch script has SLURM_LOCALID too, but no step. */
	{ "SLURM_LOCALID",
	  "SLURM_PROCID",
	  "SLURM_STEP_TASKS_PER_NODE",
	  { "SLURM_STEP_ID", "SLURM_JOB_ID" } },
};

/* Empty if it cannot be read, as that of another user cannot. */
static struct eustall_error *read_environment(pid_t pid, struct eustall_buffer *ret)
{
	ret->size = 0;
	/* A program with file capabilities may not read even its own. */
	if (pid == getpid()) {
		for (char **entry = environ; *entry; entry++)
			eustall_buffer_put(ret, *entry, strlen(*entry) + 1);
		return eustall_buffer_check(ret);
	}
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/environ", pid);
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_read_file(path, MAX_ENVIRONMENT_BYTES, ret);
	if (error)
		ret->size = 0;
	return eustall_error_is_nomem(error) ? EUSTALL_TAKE(error) : NULL;
}

/* Empty if unset. */
static const char *lookup(const struct eustall_buffer *environment, const char *name)
{
	const char *entries = (const char *)environment->data;
	size_t length = strlen(name);
	for (size_t at = 0; at < environment->size; at += strlen(entries + at) + 1)
		if (strncmp(entries + at, name, length) == 0 && entries[at + length] == '=')
			return entries + at + length + 1;
	return "";
}

/* A plain number, or Slurm's list for all nodes, as in "4(x2),3". 0 if it is neither. */
static uint32_t parse_count(const char *text, unsigned long node)
{
	if (!text[strspn(text, "0123456789")])
		return strtoul(text, NULL, 10);
	for (char *end;; text = end + 1) {
		uint32_t count = strtoul(text, &end, 10);
		unsigned long repeats = 1;
		if (strncmp(end, "(x", 2) == 0) {
			repeats = strtoul(end + 2, &end, 10);
			end += *end == ')';
		}
		if (node < repeats)
			return count;
		node -= repeats;
		if (*end != ',')
			return 0;
	}
}

/* Wrapper scripts may lie between: the launcher is the nearest ancestor that is not this rank. */
static struct eustall_error *find_launcher(pid_t pid, const char *name, const char *value,
					   struct eustall_process *ret)
{
	struct eustall_buffer environment EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_process_inspect(pid, ret);
	while (eustall_process_inspect(ret->parent, ret)) {
		EUSTALL_TRY(read_environment(ret->pid, &environment));
		if (strcmp(lookup(&environment, name), value) != 0)
			break;
	}
	return NULL;
}

static struct eustall_error *name_job(pid_t pid, const struct launcher *launcher,
				      const struct eustall_buffer *environment,
				      struct eustall_rank *rank)
{
	struct eustall_process process;
	EUSTALL_TRY(
		find_launcher(pid, launcher->rank, lookup(environment, launcher->rank), &process));
	rank->launcher = process.pid;

	struct eustall_buffer name EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put_le(&name, geteuid(), 4);
	eustall_buffer_put_string(&name, launcher->rank);
	for (const char *const *id = launcher->ids; *id; id++)
		eustall_buffer_put_string(&name, lookup(environment, *id));
	if (!launcher->ids[0]) {
		eustall_buffer_put_le(&name, process.pid, 4);
		eustall_buffer_put_le(&name, process.start_ticks, 8);
	}
	EUSTALL_TRY(eustall_buffer_check(&name));
	rank->job = eustall_digest_of(name.data, name.size);
	return NULL;
}

struct eustall_error *eustall_rank_of(pid_t pid, struct eustall_rank *ret)
{
	*ret = (struct eustall_rank){ .count = 1 };
	struct eustall_buffer environment EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(read_environment(pid, &environment));
	unsigned long node = strtoul(lookup(&environment, "SLURM_NODEID"), NULL, 10);

	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(launchers); i++) {
		const struct launcher *launcher = &launchers[i];
		const char *number = lookup(&environment, launcher->rank);
		uint32_t count = parse_count(lookup(&environment, launcher->count), node);
		if (!*number || count == 1 ||
		    (launcher->ids[0] && !*lookup(&environment, launcher->ids[0])))
			continue;
		ret->number = strtoul(number, NULL, 10);
		const char *job_wide = lookup(&environment, launcher->job_wide_rank);
		ret->job_wide_number = strtoul(*job_wide ? job_wide : number, NULL, 10);
		ret->count = count;
		return name_job(pid, launcher, &environment, ret);
	}
	return NULL;
}
