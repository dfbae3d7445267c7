/*
 * A call through the layer takes several times as long as the driver does to set an argument, and
 * a launch sets many. The loader asks the layer by name for its tables, so those requests are
 * diverted. Where that fails, the layer's callback sees the arguments.
 */
#include "hook/ze_shortcut.h"

#include <dlfcn.h>

#include "hook/arguments.h"
#include "hook/level_zero.h"
#include "hook/library.h"

static struct {
	int (*get_kernel_table)(int version, struct eustall_ze_kernel_table *);
	int (*get_tracer_table)(int version, struct eustall_ze_tracer_table *);
	int (*_Atomic create_tracer)(const struct eustall_ze_tracer_desc *, void **tracer);
	eustall_ze_argument_setter *_Atomic set_argument;
} real;

static eustall_ze_argument_setter *_Atomic set_beneath_layer;
/* One of the program's own must see every call. */
static atomic_bool has_other_tracer;

static int set_argument(void *kernel, uint32_t index, size_t size, const void *value)
{
	if (has_other_tracer)
		return real.set_argument(kernel, index, size, value);
	int result = set_beneath_layer(kernel, index, size, value);
	if (result == 0)
		eustall_hook_set_argument(kernel, index, size, value);
	return result;
}

/* The layer keeps the functions that the table has, and puts in its own. */
static int get_kernel_table(int version, struct eustall_ze_kernel_table *table)
{
	if (table && table->set_argument == set_argument)
		table->set_argument = set_beneath_layer;
	eustall_ze_argument_setter *beneath = table ? table->set_argument : NULL;
	int result = real.get_kernel_table(version, table);
	if (result != 0 || !beneath)
		return result;
	set_beneath_layer = beneath;
	real.set_argument = table->set_argument;
	table->set_argument = set_argument;
	return result;
}

static int create_tracer(const struct eustall_ze_tracer_desc *description, void **ret)
{
	has_other_tracer = true;
	return real.create_tracer(description, ret);
}

static int get_tracer_table(int version, struct eustall_ze_tracer_table *table)
{
	int result = real.get_tracer_table(version, table);
	if (result == 0) {
		real.create_tracer = table->create;
		table->create = create_tracer;
	}
	return result;
}

void eustall_ze_make_shortcut(void *layer)
{
	static const char tracer_name[] = "zelGetTracerApiProcAddrTable";
	/* A second copy of the layer does without. */
	if (real.get_tracer_table)
		return;
	real.get_tracer_table = dlsym(layer, tracer_name);
	real.get_kernel_table = dlsym(layer, "zeGetKernelProcAddrTable");
	eustall_hook_redirect(real.get_tracer_table, get_tracer_table);
	if (dlsym(layer, tracer_name) == (void *)get_tracer_table)
		eustall_hook_redirect(real.get_kernel_table, get_kernel_table);
}
