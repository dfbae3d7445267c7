#include "hook/mesa/driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "base/macros.h"
#include "hook/mesa/batch.h"
#include "hook/mesa/program.h"
#include "hook/mesa/xe.h"

/* Mesa tells of its heaps in one of the first few. */
#define MAX_SEARCHED_BATCHES 64

EUSTALL_HOOK_THREAD_LOCAL struct eustall_hook_observer *eustall_hook_observer;

/* The driver asks for a buffer's offset in the device file just before it maps that. */
static EUSTALL_HOOK_THREAD_LOCAL struct {
	int fd;
	uint32_t handle;
	uint64_t offset;
} last_offset;

static void see_copy(const void *to, const void *from, size_t size,
		     enum eustall_shader_source source)
{
	static EUSTALL_HOOK_THREAD_LOCAL const char *last_end;
	int saved_errno = errno;
	eustall_hook_lock_mesa();
	uint64_t address;
	struct eustall_hook_space *space = eustall_hook_locate_code(to, &address);
	struct eustall_hook_shader *shader =
		space ? eustall_hook_take_upload(space, address, from, size, from == last_end)
		      : NULL;
	last_end = space ? (const char *)from + size : NULL;
	struct eustall_hook_observer *observer = eustall_hook_observer;
	if (shader && observer && observer->see_shader) {
		shader->source = EUSTALL_SHADER_OF_VULKAN;
		observer->see_shader(observer, shader);
	} else if (shader) {
		shader->source = source;
		eustall_hook_make_due(shader);
	}
	eustall_hook_unlock_mesa();
	errno = saved_errno;
}

static inline void *copy(void *to, const void *from, size_t size, enum eustall_shader_source source)
{
	if ((uintptr_t)to % EUSTALL_HOOK_PROGRAM_ALIGNMENT == 0 && size &&
	    __builtin_expect(eustall_hook_may_hold_code(to), false))
		see_copy(to, from, size, source);
	return memcpy(to, from, size);
}

static void *copy_for_vulkan(void *to, const void *from, size_t size)
{
	return copy(to, from, size, EUSTALL_SHADER_OF_DRIVER);
}

static void *copy_for_gallium(void *to, const void *from, size_t size)
{
	return copy(to, from, size, EUSTALL_SHADER_OF_GALLIUM);
}

/* Whole pages, as the kernel takes them. */
static struct eustall_hook_span span_at(const void *start, size_t size)
{
	uintptr_t page_bytes = (uintptr_t)getpagesize();
	return (struct eustall_hook_span){ (uintptr_t)start, ((uintptr_t)start + size + page_bytes -
							      1) & -page_bytes };
}

/* Before the memory goes, since another thread may be reading it for us. */
static void forget_mappings(const void *start, size_t size)
{
	eustall_hook_lock_mesa();
	eustall_hook_unmap_buffers(span_at(start, size));
	eustall_hook_unlock_mesa();
}

static int unmap(void *start, size_t size)
{
	forget_mappings(start, size);
	return munmap(start, size);
}

static void *map(void *wanted, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (flags & MAP_FIXED)
		forget_mappings(wanted, size);
	void *start = mmap(wanted, size, protection, flags, fd, offset);
	if (start == MAP_FAILED || !(protection & PROT_READ) || !last_offset.handle ||
	    fd != last_offset.fd || (uint64_t)offset != last_offset.offset)
		return start;
	eustall_hook_lock_mesa();
	struct eustall_hook_space *space = eustall_hook_space_of(fd);
	if (space)
		eustall_hook_map_buffer(space, last_offset.handle, span_at(start, size));
	eustall_hook_unlock_mesa();
	return start;
}

static void see_binding(struct eustall_hook_space *space, const struct eustall_xe_binding *binding)
{
	uint64_t start = eustall_hook_gpu_address(binding->address);
	struct eustall_hook_span addresses = { start, start + binding->size };
	if (binding->operation > EUSTALL_XE_MAP_USER_MEMORY || !binding->size)
		return;
	eustall_hook_end_shaders(space, addresses);
	bool is_buffer = binding->operation == EUSTALL_XE_MAP && !binding->offset;
	eustall_hook_bind_buffer(space, is_buffer ? binding->handle : 0, addresses);
}

static void end_space(struct eustall_hook_space *space)
{
	eustall_hook_end_shaders(space, (struct eustall_hook_span){ 0, UINTPTR_MAX });
	eustall_hook_destroy_space(space);
}

static void see_batch(struct eustall_hook_space *space, const struct eustall_xe_exec *exec)
{
	if (!space || exec->batch_count != 1)
		return;
	if (!space->instructions.end && !eustall_hook_find_heaps(space, exec->address)) {
		if (space->shaders && ++space->searched_batches == MAX_SEARCHED_BATCHES)
			eustall_hook_report(EUSTALL_HOOK_UNKNOWN_HEAP);
		return;
	}
	struct eustall_hook_observer *observer = eustall_hook_observer;
	if (observer && observer->see_batch)
		observer->see_batch(observer, space, exec->address);
	eustall_hook_send_due_shaders(space);
}

static void see_call(int fd, uint32_t request, const void *argument)
{
	const struct eustall_xe_vm_create *create = argument;
	const struct eustall_xe_vm_destroy *destroy = argument;
	const struct eustall_xe_vm_bind *bind = argument;
	int saved_errno = errno;
	eustall_hook_lock_mesa();
	struct eustall_hook_space *space = eustall_hook_space_of(fd);
	if (request == EUSTALL_XE_EXEC) {
		see_batch(space, argument);
	} else if (request == EUSTALL_XE_VM_BIND) {
		for (uint32_t i = 0; space && space->vm == bind->vm && i < bind->count; i++)
			see_binding(space, bind->count == 1 ? &bind->one : &bind->several[i]);
	} else if (request == EUSTALL_XE_VM_DESTROY) {
		if (space && space->vm == destroy->vm)
			end_space(space);
	} else {
		/* The same number again means that the file was closed, and this is another. */
		if (space && space->vm == create->vm)
			end_space(EUSTALL_TAKE(space));
		if (!space)
			eustall_hook_create_space(fd, create->vm);
	}
	eustall_hook_unlock_mesa();
	errno = saved_errno;
}

/* A caller may have widened the request with its sign. */
static int control(int fd, unsigned long wide_request, void *argument)
{
	uint32_t request = (uint32_t)wide_request;
	if (request == EUSTALL_XE_EXEC)
		see_call(fd, request, argument);
	int result = ioctl(fd, wide_request, argument);
	if (result)
		return result;
	if (request == EUSTALL_XE_MMAP_OFFSET) {
		const struct eustall_xe_mmap_offset *answer = argument;
		last_offset.fd = fd;
		last_offset.handle = answer->handle;
		last_offset.offset = answer->offset;
	} else if (request == EUSTALL_XE_VM_CREATE || request == EUSTALL_XE_VM_DESTROY ||
		   request == EUSTALL_XE_VM_BIND) {
		see_call(fd, request, argument);
	}
	return 0;
}

struct driver {
	/** Of its library's name. */
	const char *prefix;
	void *copy;
};

static int watch_library(struct dl_phdr_info *library, __attribute__((unused)) size_t size,
			 void *context)
{
	const struct driver *driver = context;
	const struct eustall_hook_import imports[] = {
		{ "munmap", unmap },	    { "mmap", map },	  { "mmap64", map },
		{ "memcpy", driver->copy }, { "ioctl", control }, { NULL },
	};
	if (strncmp(basename(library->dlpi_name), driver->prefix, strlen(driver->prefix)) == 0)
		eustall_hook_replace_imports(library, imports);
	return 0;
}

/* Those of launches come first, so that fork() takes the locks in their order. */
static void watch_forks(void)
{
	eustall_hook_launches_start();
	pthread_atfork(eustall_hook_lock_mesa, eustall_hook_unlock_mesa, eustall_hook_unlock_mesa);
}

static void watch(struct driver driver)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int saved_errno = errno;
	pthread_once(&once, watch_forks);
	dl_iterate_phdr(watch_library, &driver);
	errno = saved_errno;
}

void eustall_hook_watch_vulkan_driver(void)
{
	watch((struct driver){ EUSTALL_HOOK_VULKAN_DRIVER, copy_for_vulkan });
}

/* The start of libdrm's drmVersion. */
struct drm_version {
	int numbers[3], name_bytes;
	const char *name;
};

EUSTALL_EXPORT struct drm_version *drmGetVersion(int fd);

/* OpenGL and rusticl have no layers, but this is how they learn that the kernel's driver is xe. */
struct drm_version *drmGetVersion(int fd)
{
	struct drm_version *(*next)(int) = dlsym(RTLD_NEXT, "drmGetVersion");
	/* A driver's libraries are not in the global scope, and it may have brought its own libdrm.
	 */
	Dl_info caller = { 0 };
	dladdr(__builtin_return_address(0), &caller);
	const char *libraries[] = { caller.dli_fname, "libdrm.so.2" };
	for (size_t i = 0; (!next || next == drmGetVersion) && i < EUSTALL_ARRAY_SIZE(libraries);
	     i++) {
		void *library = libraries[i] ? dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD) : NULL;
		next = library ? dlsym(library, "drmGetVersion") : NULL;
		if (library)
			dlclose(library);
	}
	struct drm_version *version = next && next != drmGetVersion ? next(fd) : NULL;
	if (version && version->name && strcmp(version->name, "xe") == 0 &&
	    eustall_hook_is_recording()) {
		watch((struct driver){ "libgallium", copy_for_gallium });
		watch((struct driver){ "libRusticlOpenCL", copy_for_gallium });
	}
	return version;
}
