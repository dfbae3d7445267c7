#include "collect/inspector.h"

#include "collect/source_files.h"
#include "command/privilege.h"

/* About a hundred times what a request takes. */
#define BASE_LIMIT_MS 2000
#define BYTES_PER_LIMIT_MS 10000

/* A request starts with one of these, and its last field takes the rest of it. */
enum request {
	IDENTITY,
	BARE_KERNEL,
	REDUCED,
	SOURCE_TEXT,
};

static struct eustall_error *serve_identity(struct eustall_cursor *request,
					    struct eustall_buffer *reply)
{
	struct eustall_identity identity EUSTALL_CLEANUP(eustall_identity_deinit) = { 0 };
	size_t size = eustall_cursor_left(request);
	EUSTALL_TRY(eustall_identify(eustall_cursor_take(request, size), size, &identity));
	eustall_buffer_put_string(reply, identity.digest.hex);
	eustall_buffer_put_le(reply, identity.target.core, 4);
	eustall_buffer_put_le(reply, identity.target.product, 4);
	const uint8_t *code = identity.code.data;
	for (size_t i = 0; i < identity.kernels.count; i++) {
		struct eustall_kernel_extent extent = identity.kernels.items[i];
		eustall_buffer_put_le(reply, extent.address, 8);
		eustall_buffer_put_le(reply, extent.size_bytes, 8);
		if (extent.size_bytes) {
			eustall_buffer_put(reply, code, extent.size_bytes);
			code += extent.size_bytes;
		}
	}
	return NULL;
}

static struct eustall_error *serve_bare_kernel(struct eustall_cursor *request,
					       struct eustall_buffer *reply)
{
	struct eustall_bare_kernel kernel = { eustall_cursor_string(request) };
	kernel.address = eustall_cursor_le(request, 8);
	kernel.pci_id = (uint16_t)eustall_cursor_le(request, 2);
	kernel.has_resources = eustall_cursor_le(request, 1);
	memcpy(&kernel.resources, eustall_cursor_take(request, sizeof(kernel.resources)),
	       sizeof(kernel.resources));
	kernel.code_bytes = eustall_cursor_le(request, 8);
	kernel.code = eustall_cursor_take(request, kernel.code_bytes);
	kernel.debug_bytes = eustall_cursor_left(request);
	kernel.debug_elf = eustall_cursor_take(request, kernel.debug_bytes);
	return eustall_bare_kernel_to_elf(&kernel, reply);
}

static struct eustall_error *serve_source_text(struct eustall_cursor *request,
					       struct eustall_buffer *reply)
{
	uint64_t max_bytes = eustall_cursor_le(request, 8);
	const char *path = eustall_cursor_string(request);
	struct stat status;
	return eustall_source_look(path, max_bytes, &status)
		       ? eustall_source_read(path, &status, reply)
		       : NULL;
}

static struct eustall_error *serve_reduced(eustall_module_reducer *reduce,
					   struct eustall_cursor *request,
					   struct eustall_buffer *reply)
{
	struct eustall_reduced_module reduced EUSTALL_CLEANUP(
		eustall_reduced_module_deinit) = { 0 };
	bool reads_debug_info = eustall_cursor_le(request, 1);
	size_t size = eustall_cursor_left(request);
	EUSTALL_TRY(reduce(eustall_cursor_take(request, size), size, reads_debug_info, &reduced));
	for (int part = 0; part < EUSTALL_REDUCED_PARTS; part++) {
		eustall_buffer_put_le(reply, reduced.parts[part].size, 8);
		eustall_buffer_put(reply, reduced.parts[part].data, reduced.parts[part].size);
	}
	return NULL;
}

static struct eustall_error *dispatch(const struct eustall_inspector *inspector,
				      struct eustall_cursor *request, struct eustall_buffer *reply)
{
	switch (eustall_cursor_le(request, 1)) {
	case IDENTITY:
		return serve_identity(request, reply);
	case BARE_KERNEL:
		return serve_bare_kernel(request, reply);
	case REDUCED:
		return serve_reduced(inspector->reduce, request, reply);
	default:
		return serve_source_text(request, reply);
	}
}

static void serve(void *inspector, struct eustall_cursor *request, struct eustall_buffer *reply)
{
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		dispatch(inspector, request, reply);
	reply->failed |= eustall_error_is_nomem(error);
	if (error)
		reply->size = 0;
}

struct eustall_error *eustall_inspector_init(struct eustall_inspector *inspector,
					     eustall_module_reducer *reduce)
{
	*inspector = (struct eustall_inspector){
		{ .serve = serve, .context = inspector, .prepare = eustall_privilege_drop }, reduce
	};
	return eustall_worker_start(&inspector->worker);
}

void eustall_inspector_deinit(struct eustall_inspector *inspector)
{
	eustall_worker_deinit(&inspector->worker);
}

/* Takes the request. */
static struct eustall_error *ask(struct eustall_inspector *inspector,
				 struct eustall_buffer *request, struct eustall_buffer *reply)
{
	bool answered = false;
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) = eustall_worker_ask(
		&inspector->worker, request, BASE_LIMIT_MS + request->size / BYTES_PER_LIMIT_MS,
		reply, &answered);
	eustall_buffer_deinit(request);
	if (!answered)
		reply->size = 0;
	return eustall_error_is_nomem(error) ? EUSTALL_TAKE(error) : NULL;
}

struct eustall_error *eustall_inspect_identity(struct eustall_inspector *inspector, const void *elf,
					       size_t size, struct eustall_identity *ret)
{
	struct eustall_buffer request = { 0 }, reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put_le(&request, IDENTITY, 1);
	eustall_buffer_put(&request, elf, size);
	EUSTALL_TRY(ask(inspector, &request, &reply));
	struct eustall_cursor fields = { .data = reply.data, .size = reply.size };
	const char *digest = eustall_cursor_string(&fields);
	memcpy(ret->digest.hex, digest, strnlen(digest, sizeof(ret->digest.hex) - 1));
	ret->target.core = (uint32_t)eustall_cursor_le(&fields, 4);
	ret->target.product = (uint32_t)eustall_cursor_le(&fields, 4);
	while (eustall_cursor_left(&fields)) {
		struct eustall_kernel_extent extent = { eustall_cursor_le(&fields, 8) };
		extent.size_bytes = eustall_cursor_le(&fields, 8);
		const uint8_t *code = eustall_cursor_take(&fields, extent.size_bytes);
		if (!code)
			break;
		eustall_buffer_put(&ret->code, code, extent.size_bytes);
		EUSTALL_TRY(EUSTALL_APPEND(&ret->kernels, extent));
	}
	return eustall_buffer_check(&ret->code);
}

struct eustall_error *eustall_inspect_bare_kernel(struct eustall_inspector *inspector,
						  const struct eustall_bare_kernel *kernel,
						  struct eustall_buffer *elf)
{
	struct eustall_buffer request = { 0 };
	eustall_buffer_put_le(&request, BARE_KERNEL, 1);
	eustall_buffer_put_string(&request, kernel->name);
	eustall_buffer_put_le(&request, kernel->address, 8);
	eustall_buffer_put_le(&request, kernel->pci_id, 2);
	eustall_buffer_put_le(&request, kernel->has_resources, 1);
	eustall_buffer_put(&request, &kernel->resources, sizeof(kernel->resources));
	eustall_buffer_put_le(&request, kernel->code_bytes, 8);
	eustall_buffer_put(&request, kernel->code, kernel->code_bytes);
	eustall_buffer_put(&request, kernel->debug_elf, kernel->debug_bytes);
	return ask(inspector, &request, elf);
}

struct eustall_error *eustall_inspect_reduced(struct eustall_inspector *inspector, const void *elf,
					      size_t size, struct eustall_reduced_module *ret)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (int reads_debug_info = 1; reads_debug_info >= 0 && !reply.size; reads_debug_info--) {
		struct eustall_buffer request = { 0 };
		eustall_buffer_put_le(&request, REDUCED, 1);
		eustall_buffer_put_le(&request, reads_debug_info, 1);
		eustall_buffer_put(&request, elf, size);
		EUSTALL_TRY(ask(inspector, &request, &reply));
	}
	struct eustall_cursor fields = { .data = reply.data, .size = reply.size };
	for (int part = 0; part < EUSTALL_REDUCED_PARTS; part++) {
		size_t part_bytes = eustall_cursor_le(&fields, 8);
		const uint8_t *bytes = eustall_cursor_take(&fields, part_bytes);
		bool is_text = part != EUSTALL_REDUCED_ELF && part != EUSTALL_REDUCED_PAYLOAD_MAPS;
		if (bytes && part_bytes && (!is_text || !bytes[part_bytes - 1]))
			eustall_buffer_put(&ret->parts[part], bytes, part_bytes);
		EUSTALL_TRY(eustall_buffer_check(&ret->parts[part]));
	}
	return NULL;
}

struct eustall_error *eustall_inspect_source_text(struct eustall_inspector *inspector,
						  const char *path, size_t max_bytes,
						  struct eustall_buffer *text)
{
	struct eustall_buffer request = { 0 };
	eustall_buffer_put_le(&request, SOURCE_TEXT, 1);
	eustall_buffer_put_le(&request, max_bytes, 8);
	eustall_buffer_put_string(&request, path);
	return ask(inspector, &request, text);
}
