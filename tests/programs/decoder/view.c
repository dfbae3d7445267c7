#include "view.h"

#include <dlfcn.h>
#include <err.h>

static void *find(const char *name)
{
	void *library = dlopen("libiga64.so.2", RTLD_NOW);
	void *function = library ? dlsym(library, name) : NULL;
	if (!function)
		errx(1, "%s", dlerror());
	return function;
}

void view_init(struct view *view, uint32_t platform, const uint8_t *code, size_t size_bytes)
{
#define IGA_FIND(result, name, ...) .name = find(#name),
	*view = (struct view){ IGA_FUNCTIONS(IGA_FIND).platform = platform };
	char errors[256];
	int status = 0;
	view->kernel =
		view->kv_create(platform, code, size_bytes, &status, errors, sizeof(errors), 0);
	if (status)
		errx(1, "libiga64: %s", errors);
}

void view_deinit(struct view *view)
{
	view->kv_delete(view->kernel);
}

const char *view_mnemonic_of(const struct view *view, void *opcode)
{
	static char mnemonic[32];
	size_t size = sizeof(mnemonic);
	if (view->iga_opspec_mnemonic(opcode, mnemonic, &size))
		errx(1, "libiga64 has no mnemonic for an opcode");
	return mnemonic;
}

const char *view_mnemonic(const struct view *view)
{
	void *opcode = NULL;
	view->iga_opspec_from_op(view->platform, ASK(view, get_opcode), &opcode);
	return view_mnemonic_of(view, opcode);
}
