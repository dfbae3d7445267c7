/* dladdr() would wait for a thread that runs a constructor, and may give a relative path. */
#include "hook/mappings.h"

#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct mapping {
	struct mapping *next;
	uintptr_t start, end;
	uint64_t offset;
	struct eustall_hook_file file;
	char path[];
} * mappings;

static int read_changes(struct dl_phdr_info *library, __attribute__((unused)) size_t size,
			void *ret)
{
	*(uint64_t *)ret = library->dlpi_adds + library->dlpi_subs;
	return 1;
}

uint64_t eustall_hook_library_changes(void)
{
	uint64_t changes = 0;
	dl_iterate_phdr(read_changes, &changes);
	return changes;
}

static void add_mapping(const char *line)
{
	struct mapping head = { mappings };
	char access[5];
	const char *path = strchr(line, '/');
	if (!path ||
	    sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %" SCNx64, &head.start, &head.end, access,
		   &head.offset) != 4 ||
	    !strchr(access, 'x'))
		return;
	size_t length = strcspn(path, "\t\n");
	struct mapping *mapping = calloc(1, sizeof(*mapping) + length + 1);
	if (!mapping)
		return;
	*mapping = head;
	memcpy(mapping->path, path, length);
	mapping->file =
		(struct eustall_hook_file){ mapping->path, eustall_file_stamp_of(mapping->path) };
	mappings = mapping;
}

void eustall_hook_refresh_mappings(uint64_t changes)
{
	static uint64_t known_changes;
	FILE *file = changes != known_changes ? fopen("/proc/self/maps", "re") : NULL;
	if (!file)
		return;
	known_changes = changes;
	for (struct mapping *next; mappings; mappings = next) {
		next = mappings->next;
		free(mappings);
	}
	char *line = NULL;
	for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
		add_mapping(line);
	free(line);
	fclose(file);
}

const struct eustall_hook_file *eustall_hook_file_at(uintptr_t address, uint64_t *offset_ret)
{
	for (const struct mapping *mapping = mappings; mapping; mapping = mapping->next) {
		if (address >= mapping->start && address < mapping->end) {
			*offset_ret = address - mapping->start + mapping->offset;
			return &mapping->file;
		}
	}
	return NULL;
}
