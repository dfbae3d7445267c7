/* The table of steps, and those that take other steps. */
#include "program.h"

#define ENTRY(name, function) { name, step_##function },
const struct step api_steps[] = { STEPS(ENTRY){ 0 } };

unsigned long kernel_address(UNUSED const char *name)
{
	die("Vulkan does not tell a shader's address", __FILE__, __LINE__);
}

struct turn {
	const char *steps;
	char mark, separator;
	unsigned long number;
	pthread_t thread;
};

static void take_turn(const struct turn *turn)
{
	char *steps;
	size_t size;
	FILE *out = open_memstream(&steps, &size);
	REQUIRE(out);
	for (const char *c = turn->steps; *c; c++) {
		if (*c == turn->mark)
			fprintf(out, "%lu", turn->number);
		else
			putc(*c, out);
	}
	REQUIRE(fclose(out) == 0);
	for (char *rest = steps; rest;)
		take_step(strsep(&rest, (char[]){ turn->separator, 0 }));
	free(steps);
}

void step_repeat(const char *argument)
{
	char *steps;
	unsigned long count = strtoul(argument, &steps, 10);
	for (unsigned long i = 0; i < count; i++)
		take_turn(&(struct turn){ steps + 1, '#', ';', .number = i });
}

static void *run_thread(void *turn)
{
	char id[32];
	snprintf(id, sizeof(id), "thread %lu", ((struct turn *)turn)->number);
	switch_commands(id);
	take_turn(turn);
	return NULL;
}

void step_threads(const char *argument)
{
	char *steps;
	unsigned long count = strtoul(argument, &steps, 10);
	struct turn turns[64];
	REQUIRE(count <= COUNT(turns) && device());
	for (unsigned long i = 0; i < count; i++) {
		turns[i] = (struct turn){ steps + 1, '%', '|', .number = i };
		REQUIRE(pthread_create(&turns[i].thread, NULL, run_thread, &turns[i]) == 0);
	}
	for (unsigned long i = 0; i < count; i++)
		REQUIRE(pthread_join(turns[i].thread, NULL) == 0);
}
