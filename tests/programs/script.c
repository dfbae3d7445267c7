#include "script.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *program;
static char **remaining;

void die(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
	_exit(97);
}

char *read_file(const char *path, size_t *size_ret)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	REQUIRE(fd >= 0 && fstat(fd, &status) == 0);
	char *bytes = calloc(1, status.st_size + 1);
	REQUIRE(bytes && read(fd, bytes, status.st_size) == status.st_size);
	close(fd);
	*size_ret = status.st_size;
	return bytes;
}

static void (*last_function)(int status, void *unused);

void call_last(void (*function)(int status, void *unused))
{
	last_function = function;
}

/* A handler that is added while the destructors run comes after all of them. */
__attribute__((destructor)) static void add_last_handler(void)
{
	REQUIRE(!last_function || on_exit(last_function, NULL) == 0);
}

/* run:JSON or run:@FILE */
static void run(const char *argument)
{
	size_t size;
	char *workload = argument[0] == '@' ? read_file(argument + 1, &size) : strdup(argument);
	char *steps;
	FILE *out = open_memstream(&steps, &size);
	REQUIRE(workload && out);
	char *rest = workload;
	for (char *mark; (mark = strchr(rest, '@'));) {
		int length = (int)strcspn(mark + 1, "+");
		fwrite(rest, 1, mark - rest, out);
		unsigned long offset = strtoul(mark + 1 + length, &rest, 0);
		char name[256];
		snprintf(name, sizeof(name), "%.*s", length, mark + 1);
		fprintf(out, "%#lx", (kernel_address(name) & 0xffffffffffff) + offset);
	}
	REQUIRE(fputs(rest, out) >= 0 && fclose(out) == 0);

	void (*submit)(const char *steps_json, int wait) =
		dlsym(RTLD_DEFAULT, "eustall_sim_submit");
	REQUIRE(submit);
	submit(steps, 1);
	free(steps);
	free(workload);
}

/* The child takes the steps up to "join"; the parent waits for it and goes on from there. */
static void fork_and_wait(__attribute__((unused)) const char *argument)
{
	pid_t child = fork();
	int status;
	if (child == 0)
		return;
	REQUIRE(waitpid(child, &status, 0) == child && status == 0);
	while (strcmp(*remaining++, "join") != 0)
		continue;
}

static void join(__attribute__((unused)) const char *argument)
{
	_exit(0);
}

/* The parent ends, and the child takes the remaining steps. */
static void detach(__attribute__((unused)) const char *argument)
{
	if (fork() != 0)
		_exit(0);
}

static void exec_again(__attribute__((unused)) const char *argument)
{
	remaining[-1] = program;
	REQUIRE(execv(program, remaining - 1) == 0);
}

/* forks:COUNT,STEP. One child after another takes the step. */
static void fork_many(const char *argument)
{
	char *step;
	for (unsigned long count = strtoul(argument, &step, 10); count > 0; count--) {
		pid_t child = fork();
		int status;
		if (child == 0) {
			take_step(step + 1);
			_exit(0);
		}
		REQUIRE(waitpid(child, &status, 0) == child && status == 0);
	}
}

/* No further descriptor can be opened while the step is taken. */
static void without_descriptors(const char *step)
{
	struct rlimit usual;
	REQUIRE(getrlimit(RLIMIT_NOFILE, &usual) == 0);
	REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, usual.rlim_max }) == 0);
	take_step(step);
	REQUIRE(setrlimit(RLIMIT_NOFILE, &usual) == 0);
}

static void kill_self(__attribute__((unused)) const char *argument)
{
	raise(SIGKILL);
}

/* Closes every descriptor, and gives the low numbers to a file that must stay empty. */
static void reuse_descriptors(const char *path)
{
	closefrom(STDERR_FILENO + 1);
	for (int i = 0; i < 64; i++)
		REQUIRE(open(path, O_RDWR | O_CREAT, 0600) >= 0);
}

static void touch(const char *path)
{
	REQUIRE(close(open(path, O_WRONLY | O_CREAT, 0644)) == 0);
}

static void await_file(const char *path)
{
	for (int i = 0; access(path, F_OK) != 0; i++) {
		REQUIRE(i < 60000);
		usleep(2000);
	}
}

static void rest(const char *ms)
{
	usleep(1000 * strtoul(ms, NULL, 10));
}

static void run_command(const char *command)
{
	REQUIRE(system(command) == 0);
}

static void open_library(const char *name)
{
	REQUIRE(dlopen(name, RTLD_NOW));
}

static void *open_in_thread(void *name)
{
	open_library(name);
	return NULL;
}

static void open_in_background(const char *name)
{
	pthread_t thread;
	REQUIRE(pthread_create(&thread, NULL, open_in_thread, (void *)name) == 0);
	pthread_detach(thread);
}

static void print_file(const char *path)
{
	FILE *file = fopen(path, "r");
	REQUIRE(file);
	for (int byte; (byte = getc(file)) != EOF;)
		putchar(byte);
	fclose(file);
	fflush(stdout);
}

static const struct step common_steps[] = {
	{ "run", run },
	{ "fork", fork_and_wait },
	{ "join", join },
	{ "forks", fork_many },
	{ "without-descriptors", without_descriptors },
	{ "detach", detach },
	{ "exec", exec_again },
	{ "kill", kill_self },
	{ "reuse-descriptors", reuse_descriptors },
	{ "touch", touch },
	{ "await", await_file },
	{ "rest", rest },
	{ "system", run_command },
	{ "dlopen", open_library },
	{ "dlopen-in-background", open_in_background },
	{ "print", print_file },
	{ 0 },
};

static int try_steps(const struct step *steps, const char *word)
{
	size_t length = strcspn(word, ":");
	while (steps->name &&
	       (strlen(steps->name) != length || strncmp(steps->name, word, length) != 0))
		steps++;
	if (steps->name)
		steps->run(word + length + (word[length] == ':'));
	return steps->name != NULL;
}

void take_step(const char *word)
{
	REQUIRE(try_steps(common_steps, word) || try_steps(api_steps, word));
}

int main(__attribute__((unused)) int argc, char **argv)
{
	program = argv[0];
	for (remaining = argv + 1; *remaining;)
		take_step(*remaining++);
	return 0;
}
