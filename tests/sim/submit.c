/* Jobs are lines in STATE/jobs. A GT that has finished one leaves a file in STATE/done. */
#include "submit.h"
#include "sim.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A stream that is being reopened after a reset is not gone. */
#define CLOSED_FOR_GOOD_NS (500 * SIM_MS)
#define TIMEOUT_NS (120000 * SIM_MS)

static bool is_held(const char *stream)
{
	struct flock lock = { .l_type = F_WRLCK };
	int fd = open(stream, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	bool held = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
	close(fd);
	return held;
}

static void await_job(const char *directory, const char *id, const char *stream, uint64_t *held_ns)
{
	char done[PATH_MAX];
	sim_path(done, "%s/done/%s.%s", directory, id, strrchr(stream, '/') + 1);
	uint64_t deadline_ns = sim_now_ns() + TIMEOUT_NS;
	while (unlink(done) != 0) {
		uint64_t now_ns = sim_now_ns();
		if (is_held(stream))
			*held_ns = now_ns;
		else if (now_ns > *held_ns + CLOSED_FOR_GOOD_NS)
			return;
		if (now_ns > deadline_ns)
			sim_die("the job did not finish on %s", stream);
		usleep(1000);
	}
	*held_ns = sim_now_ns();
}

static void post_job(const char *directory, const char *id, const char *steps_json)
{
	cJSON *steps = cJSON_Parse(steps_json);
	if (!steps)
		sim_die("the job is not JSON: %s", steps_json);
	char *compact = cJSON_PrintUnformatted(steps);
	char *line;
	int length = asprintf(&line, "{\"id\":\"%s\",\"steps\":%s}\n", id, compact);
	if (length < 0)
		sim_die("out of memory");

	char path[PATH_MAX];
	sim_path(path, "%s/done/", directory);
	sim_make_parents(path);
	sim_path(path, "%s/jobs", directory);
	sim_append(path, line, (size_t)length);
	free(line);
	free(compact);
	cJSON_Delete(steps);

	uint32_t *doorbell = sim_map_doorbell(directory);
	sim_ring_doorbell(doorbell);
	munmap(doorbell, sizeof(*doorbell));
}

static int is_stream(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

void eustall_sim_submit(const char *steps_json, int wait)
{
	char directory[PATH_MAX], path[PATH_MAX], id[64];
	sim_find_directory(directory);
	snprintf(id, sizeof(id), "%d-%" PRIu64, gettid(), sim_now_ns());

	/* Only streams that were open before the job was posted are sure to see it. */
	struct dirent **streams = NULL;
	sim_path(path, "%s/streams", directory);
	int count = scandir(path, &streams, is_stream, NULL);
	for (int i = 0; i < count; i++) {
		sim_path(path, "%s/streams/%s", directory, streams[i]->d_name);
		if (!wait || !is_held(path))
			streams[i]->d_name[0] = '\0';
	}

	post_job(directory, id, steps_json);
	uint64_t held_ns = sim_now_ns();
	for (int i = 0; i < count; i++) {
		sim_path(path, "%s/streams/%s", directory, streams[i]->d_name);
		if (streams[i]->d_name[0])
			await_job(directory, id, path, &held_ns);
		free(streams[i]);
	}
	free(streams);
}
