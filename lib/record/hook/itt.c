/* A collector of ITT's tasks, which is how PyTorch names its operators. ITT loads it by name. */
#include <pthread.h>
#include <string.h>

#include "base/macros.h"
#include "hook/launches.h"
#include "hook/stack.h"
#include "hook/table.h"

/* A program may make a name for each step, and no name can ever be freed. */
#define MAX_NAMES (1 << 18)

struct domain {
	int is_enabled;
	const char *name;
	void *reserved[3];
	struct domain *next;
};

struct string {
	const char *text;
	void *reserved[4];
};

struct task_id {
	uint64_t parts[3];
};

/* What each copy of ITT's static part tells its collector. */
struct copy {
	uint64_t before[7];
	pthread_mutex_t lock;
	void *library, *error_handler, *path;
	struct function {
		const char *name;
		void **pointer;
		void *first_call;
		void *absent;
		int group;
	} * functions;
	void *next, *threads;
	struct domain *domains;
};

// NOLINTNEXTLINE(bugprone-reserved-identifier)
EUSTALL_EXPORT void __itt_api_init(struct copy *copy, int groups);

static struct domain *create_domain(const char *name)
{
	static struct eustall_hook_table domains = { sizeof(struct domain) };
	eustall_hook_lock();
	struct domain *domain = name && domains.count < MAX_NAMES
					? eustall_hook_table_add(&domains, name, strlen(name) + 1)
					: NULL;
	if (domain && !domain->name)
		*domain = (struct domain){ true, eustall_hook_table_key(&domains, domain) };
	eustall_hook_unlock();
	return domain;
}

static struct string *create_string(const char *text)
{
	static struct eustall_hook_table strings = { sizeof(struct string) };
	if (!text)
		return NULL;
	eustall_hook_lock();
	struct string *string = strings.count < MAX_NAMES
					? eustall_hook_table_add(&strings, text, strlen(text) + 1)
					: eustall_hook_table_find(&strings, text, strlen(text) + 1);
	if (string && !string->text)
		string->text = eustall_hook_table_key(&strings, string);
	eustall_hook_unlock();
	return string;
}

static void begin_task(__attribute__((unused)) const struct domain *domain,
		       __attribute__((unused)) struct task_id task,
		       __attribute__((unused)) struct task_id parent, const struct string *name)
{
	eustall_hook_begin_range(name ? name->text : NULL);
}

static void end_task(__attribute__((unused)) const struct domain *domain)
{
	eustall_hook_end_range();
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
void __itt_api_init(struct copy *copy, __attribute__((unused)) int groups)
{
	static const struct {
		const char *name;
		void *function;
	} ours[] = {
		{ "__itt_domain_create", create_domain },
		{ "__itt_string_handle_create", create_string },
		{ "__itt_task_begin", begin_task },
		{ "__itt_task_end", end_task },
	};
	bool is_wanted = eustall_hook_launches_start();
	for (const struct function *function = copy->functions; function->name; function++) {
		*function->pointer = function->absent;
		for (size_t i = 0; is_wanted && i < EUSTALL_ARRAY_SIZE(ours); i++)
			if (strcmp(function->name, ours[i].name) == 0)
				*function->pointer = ours[i].function;
	}
	for (struct domain *domain = copy->domains; is_wanted && domain; domain = domain->next)
		domain->is_enabled = true;
}
