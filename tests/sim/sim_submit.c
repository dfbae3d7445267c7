/* A stand-in for a program that uses the GPU. */
#include "sim.h"
#include "submit.h"

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
	int wait = argc < 2 || strcmp(argv[1], "--no-wait") != 0;
	const char *job = argv[wait ? 1 : 2];
	if (argc > (wait ? 2 : 3))
		sim_die("usage: sim-submit [--no-wait] [STEPS | @FILE]");
	if (!job)
		job = "{\"await_scenario\":true}";

	char *text = job[0] == '@' ? sim_read_file(job + 1, 0) : strdup(job);
	if (!text)
		sim_die("cannot read %s", job + 1);
	eustall_sim_submit(text, wait);
	free(text);
	return 0;
}
