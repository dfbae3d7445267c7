#include "symbols/iga.h"

#include <dlfcn.h>
#include <errno.h>

#include "symbols/assembly.h"

#define IGA_UNSUPPORTED_PLATFORM 10
/* Prints load.ugm.d32.a64 rather than send.ugm with a descriptor. */
#define IGA_PRINT_LOAD_STORE 0x40
/* About a hundred times what decoding takes. */
#define BASE_LIMIT_MS 1000
#define LIMIT_MS_PER_INSTRUCTION 1

#define MAX_CACHED_INSTRUCTIONS (1 << 16)
#define BRANCH_OPCODE_MASK 0x70
#define BRANCH_OPCODES 0x20

struct encoding {
	uint32_t platform;
	uint8_t bytes[16];
};

/* No package ships the header, kv.h. */
struct library {
	void *(*create)(uint32_t platform, const void *code, size_t size, int *status, char *errors,
			size_t capacity, uint32_t scoreboard_mode);
	size_t (*get_syntax)(void *view, int32_t offset, char *text, size_t capacity,
			     uint32_t options, void *name_label, void *context);
	int32_t (*get_size)(void *view, int32_t offset);
	void (*destroy)(void *view);
};

static bool open_library(struct library *library)
{
	static const char *const names[] = { "libiga64.so.2", "libiga64.so.1" };
	void *handle = NULL;
	/* Only the first request pays for searching the disk. */
	for (size_t i = 0; !handle && i < 2 * EUSTALL_ARRAY_SIZE(names); i++) {
		int flags = i < EUSTALL_ARRAY_SIZE(names) ? RTLD_NOLOAD : 0;
		handle = dlopen(names[i % EUSTALL_ARRAY_SIZE(names)], RTLD_NOW | flags);
	}
	if (!handle)
		return false;
	library->create = dlsym(handle, "kv_create");
	library->get_syntax = dlsym(handle, "kv_get_inst_syntax");
	library->get_size = dlsym(handle, "kv_get_inst_size");
	library->destroy = dlsym(handle, "kv_delete");
	return library->create && library->get_syntax && library->get_size && library->destroy;
}

static struct eustall_error *remember(struct eustall_iga_cache *cache,
				      const struct encoding *encoding, const char *text)
{
	uint32_t text_id;
	uint32_t id;
	EUSTALL_TRY(EUSTALL_RESERVE(&cache->text_ids, 1));
	EUSTALL_TRY(eustall_intern_add(&cache->texts, text, strlen(text) + 1, &text_id));
	EUSTALL_TRY(eustall_intern_add(&cache->encodings, encoding, sizeof(*encoding), &id));
	return EUSTALL_APPEND(&cache->text_ids, text_id);
}

static void print(const struct library *library, void *view, int32_t offset,
		  const struct encoding *encoding, struct eustall_iga_cache *cache,
		  struct eustall_buffer *reply)
{
	uint32_t id = eustall_intern_find(&cache->encodings, encoding, sizeof(*encoding));
	if (id != EUSTALL_NOT_FOUND) {
		eustall_buffer_put_string(
			reply, eustall_intern_key(&cache->texts, cache->text_ids.items[id]));
		return;
	}
	char text[1024] = "";
	library->get_syntax(view, offset, text, sizeof(text) - 1, IGA_PRINT_LOAD_STORE, NULL, NULL);
	eustall_buffer_put_string(reply, text);
	/* A branch's text depends on where it is. */
	bool is_branch = (encoding->bytes[0] & BRANCH_OPCODE_MASK) == BRANCH_OPCODES;
	if (!is_branch && cache->text_ids.count < MAX_CACHED_INSTRUCTIONS)
		eustall_error_destroy(remember(cache, encoding, text));
}

/*
 * Request: the platform, the code's size, the code, and each instruction's offset and size.
 * Reply: each instruction's text if it was decoded, and last the outcome in one byte.
 */
static enum eustall_iga_outcome decode(struct eustall_iga_cache *cache,
				       struct eustall_cursor *request, struct eustall_buffer *reply)
{
	struct library library;
	if (!open_library(&library))
		return EUSTALL_IGA_MISSING;
	uint32_t platform = eustall_cursor_le(request, 4);
	size_t size = eustall_cursor_le(request, 4);
	const uint8_t *code = eustall_cursor_take(request, size);

	char errors[256];
	int status = 0;
	void *view = library.create(platform, code, size, &status, errors, sizeof(errors), 0);
	bool decoded = view && !status;
	while (decoded && eustall_cursor_left(request)) {
		int32_t offset = (int32_t)eustall_cursor_le(request, 4);
		int32_t size_bytes = (int32_t)eustall_cursor_le(request, 1);
		decoded = library.get_size(view, offset) == size_bytes;
		struct encoding encoding = { platform };
		memcpy(encoding.bytes, code + offset, size_bytes);
		if (decoded)
			print(&library, view, offset, &encoding, cache, reply);
	}
	if (view)
		library.destroy(view);
	if (status == IGA_UNSUPPORTED_PLATFORM)
		return EUSTALL_IGA_TOO_OLD;
	return decoded ? EUSTALL_IGA_DECODED : EUSTALL_IGA_BAD_CODE;
}

static void serve(void *cache, struct eustall_cursor *request, struct eustall_buffer *reply)
{
	errno = 0;
	enum eustall_iga_outcome outcome = decode(cache, request, reply);
	reply->failed |= outcome == EUSTALL_IGA_MISSING && errno == ENOMEM;
	eustall_buffer_put_le(reply, outcome, 1);
}

void eustall_iga_init(struct eustall_iga *iga)
{
	*iga = (struct eustall_iga){ .lock = PTHREAD_MUTEX_INITIALIZER,
				     .worker = { .serve = serve, .context = &iga->cache } };
	/* A failure is met again, and reported, at the first request. */
	eustall_error_destroy(eustall_worker_start(&iga->worker));
}

void eustall_iga_deinit(struct eustall_iga *iga)
{
	eustall_worker_deinit(&iga->worker);
	pthread_mutex_destroy(&iga->lock);
}

struct eustall_error *eustall_iga_decode(struct eustall_iga *iga,
					 const struct eustall_family *family, const uint8_t *code,
					 struct eustall_listing *listing,
					 enum eustall_iga_outcome *ret)
{
	struct eustall_instruction *instructions = listing->instructions.items;
	size_t count = listing->instructions.count;
	size_t size = instructions[count - 1].offset + instructions[count - 1].size_bytes;
	struct eustall_buffer request EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put_le(&request, family->iga_platform, 4);
	eustall_buffer_put_le(&request, size, 4);
	eustall_buffer_put(&request, code, size);
	for (size_t i = 0; i < count; i++) {
		eustall_buffer_put_le(&request, instructions[i].offset, 4);
		eustall_buffer_put_le(&request, instructions[i].size_bytes, 1);
	}

	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	uint32_t limit_ms = BASE_LIMIT_MS + count * LIMIT_MS_PER_INSTRUCTION;
	bool answered = false;
	pthread_mutex_lock(&iga->lock);
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_worker_ask(&iga->worker, &request, limit_ms, &reply, &answered);
	pthread_mutex_unlock(&iga->lock);
	if (error && error->os_code == ENOMEM)
		return EUSTALL_TAKE(error);
	*ret = error ? EUSTALL_IGA_NOT_STARTED : EUSTALL_IGA_BAD_CODE;
	if (answered && reply.size)
		*ret = reply.data[reply.size - 1];

	struct eustall_cursor texts = { .data = reply.data, .size = reply.size };
	for (size_t i = 0; *ret == EUSTALL_IGA_DECODED && i < count; i++) {
		struct eustall_chars text = eustall_chars_of(eustall_cursor_string(&texts));
		EUSTALL_TRY(eustall_assembly_tidy(text, NULL, &instructions[i].text));
	}
	return NULL;
}
