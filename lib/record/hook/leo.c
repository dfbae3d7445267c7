/*
 * LEO answers no query for debug information, and the one for a kernel's address crashes it. The
 * Level Zero modules behind a program do answer, but no query gives their handles either. So they
 * are looked for in the program's object, which keeps them in a std::map.
 *
 * That is private to the driver. Hence every read is one that fails instead of faulting, and a
 * handle is used only if C++'s type information says that it is a module.
 */
#include "hook/leo.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/macros.h"

#define SEARCHED_BYTES 1024
#define MAX_DEPTH 8

/* A std::map starts with a node without a value, which is its root's parent and child at once. */
struct map_node {
	uint64_t color;
	const char *parent, *left, *right;
	uint64_t key;
	char *value;
};

static bool peek(const void *address, void *ret, size_t size)
{
	return process_vm_readv(getpid(), &(struct iovec){ ret, size }, 1,
				&(struct iovec){ (void *)address, size }, 1, 0) == (ssize_t)size;
}

static const char *pointer_at(const char *base, ptrdiff_t index)
{
	const char *pointer;
	return base && peek(base + index * (ptrdiff_t)sizeof(pointer), &pointer, sizeof(pointer))
		       ? pointer
		       : NULL;
}

/* A handle follows the pointer to its virtual functions, before which is that to its type. */
static bool is_module(const char *handle)
{
	static const char *const types[] = { "N2L09ModuleImpE", "N2L014ModulesPackageE" };
	const char *type = pointer_at(pointer_at(pointer_at(handle, -1), -1), 1);
	char name[32];
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(types); i++)
		if (peek(type, name, strlen(types[i]) + 1) &&
		    memcmp(name, types[i], strlen(types[i]) + 1) == 0)
			return true;
	return false;
}

static eustall_ze_debug_info_query *find_query(void)
{
	static eustall_ze_debug_info_query *_Atomic query;
	void *driver = query ? NULL : dlopen("libze_intel_gpu.so.1", RTLD_LAZY | RTLD_NOLOAD);
	if (driver)
		query = (eustall_ze_debug_info_query *)dlsym(driver, "zetModuleGetDebugInfo");
	return query;
}

static bool send_tree(const char *address, struct eustall_hook_module program, int depth)
{
	struct map_node node;
	if (depth == MAX_DEPTH || !peek(address, &node, sizeof(node)) || !is_module(node.value))
		return false;
	/* It has a module for each GPU, under a number that OpenCL does not tell. */
	if (node.left || node.right)
		program.pci_address[0] = '\0';
	eustall_hook_send_module(find_query(), node.value, &program);
	send_tree(node.left, program, depth + 1);
	send_tree(node.right, program, depth + 1);
	return true;
}

void eustall_leo_send_modules(struct eustall_hook_module program)
{
	const char *object = program.handle;
	for (const char *map = object; map < object + SEARCHED_BYTES; map += sizeof(void *)) {
		const char *root = pointer_at(map, 1);
		if (pointer_at(root, 1) == map && send_tree(root, program, 0))
			return;
	}
	eustall_hook_report(EUSTALL_HOOK_NO_ELF);
}
