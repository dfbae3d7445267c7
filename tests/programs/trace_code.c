/* Prints the GPU code that a trace holds, which no command shows in full, as JSON. */
#include <cjson/cJSON.h>
#include <stdio.h>

#include "base/file.h"
#include "trace/reader.h"

static void check(struct eustall_error *error)
{
	if (error) {
		fprintf(stderr, "%s\n", error->message);
		_exit(1);
	}
}

static cJSON *add_object(cJSON *array)
{
	cJSON *object = cJSON_CreateObject();
	cJSON_AddItemToArray(array, object);
	return object;
}

static void add_loads(cJSON *array, const struct eustall_trace *trace)
{
	for (size_t i = 0; i < trace->loads.count; i++) {
		const struct eustall_load *load = &trace->loads.items[i];
		cJSON *entry = add_object(array);
		cJSON_AddNumberToObject(entry, "id", load->id);
		cJSON_AddNumberToObject(entry, "module", load->module);
		cJSON_AddNumberToObject(entry, "pid", load->pid);
		cJSON_AddNumberToObject(entry, "time_ns", (double)load->time_ns);
		cJSON_AddStringToObject(entry, "pci_address", load->pci_address);
		cJSON_AddNumberToObject(entry, "tile_mask", load->tile_mask);
		cJSON *addresses = cJSON_AddArrayToObject(entry, "addresses");
		for (size_t j = 0; j < load->address_count; j++) {
			char text[32];
			snprintf(text, sizeof(text), "%#lx", load->addresses[j]);
			cJSON_AddItemToArray(addresses, cJSON_CreateString(text));
		}
	}
}

static void add_events(cJSON *root, const struct eustall_trace *trace)
{
	cJSON *unloads = cJSON_AddArrayToObject(root, "unloads");
	cJSON *notices = cJSON_AddArrayToObject(root, "notices");
	for (size_t i = 0; i < trace->events.count; i++) {
		const struct eustall_event *event = &trace->events.items[i];
		const double unload[] = { (double)event->value, (double)event->start_ns };
		if (event->kind == EUSTALL_EVENT_UNLOAD)
			cJSON_AddItemToArray(unloads, cJSON_CreateDoubleArray(unload, 2));
		else if (event->kind == EUSTALL_EVENT_NOTICE)
			cJSON_AddItemToArray(notices, cJSON_CreateString(event->text));
	}
}

static void add_sources(cJSON *array, const struct eustall_trace *trace)
{
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (size_t i = 0; i < trace->sources.count; i++) {
		bool intact;
		check(eustall_trace_fetch(trace, &trace->sources.items[i], &content, &intact));
		const char *path = (const char *)content.data;
		cJSON *entry = add_object(array);
		cJSON_AddStringToObject(entry, "path", path);
		cJSON_AddStringToObject(entry, "text", path + strlen(path) + 1);
	}
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	int fd;
	check(eustall_open_seekable(argv[1], &fd));
	struct eustall_trace *trace EUSTALL_AUTO(eustall_trace_close) = NULL;
	check(eustall_trace_open(fd, argv[1], &trace));

	cJSON *root = cJSON_CreateObject();
	cJSON_AddNumberToObject(root, "module_count", (double)trace->modules.count);
	add_loads(cJSON_AddArrayToObject(root, "loads"), trace);
	add_events(root, trace);
	add_sources(cJSON_AddArrayToObject(root, "sources"), trace);
	char *text EUSTALL_AUTO(free) = cJSON_PrintUnformatted(root);
	cJSON_Delete(root);
	return !text || puts(text) < 0;
}
