/*
 * The library takes over a kilobyte and several microseconds for an instruction, and kernels repeat
 * them. So it is given each distinct instruction once, a few thousand at a time. For that to work
 * branches are made to lead to themselves, and get their real targets back in the text.
 */
#include "symbols/iga.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

#include "symbols/assembly.h"

#define IGA_UNSUPPORTED_PLATFORM 10
/* Prints load.ugm.d32.a64 rather than send.ugm with a descriptor. */
#define IGA_PRINT_LOAD_STORE 0x40
/* About a hundred times what decoding takes. */
#define BASE_LIMIT_MS 1000
#define LIMIT_MS_PER_INSTRUCTION 1

#define BATCH_INSTRUCTIONS 4096
#define MAX_CACHED_INSTRUCTIONS (1 << 16)

#define OPCODE_MASK 0x7f
#define BRANCH_OPCODE_MASK 0x70
#define BRANCH_OPCODES 0x20
/* The only branch whose target is not counted from itself. */
#define OPCODE_CALLA 0x2b
#define TARGET_FLAGS_BYTE 5

/* Where a branch, which is never compacted, has its targets, and the flags that say if it does. */
static const struct {
	uint8_t flag;
	uint8_t start;
} target_fields[] = { { 0x40, 12 }, { 0x80, 8 } };

struct encoding {
	uint32_t platform;
	uint32_t size_bytes;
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

static bool open_library(struct eustall_iga *iga, struct library *library)
{
	static const char *const names[] = { EUSTALL_IGA_LIBRARY, "libiga64.so.1" };
	void *handle = iga->library;
	/* One that is loaded already comes first. */
	for (size_t i = 0; !handle && i < 2 * EUSTALL_ARRAY_SIZE(names); i++) {
		int flags = i < EUSTALL_ARRAY_SIZE(names) ? RTLD_NOLOAD : 0;
		handle = dlopen(names[i % EUSTALL_ARRAY_SIZE(names)], RTLD_NOW | flags);
	}
	if (!handle)
		return false;
	iga->library = handle;
	library->create = dlsym(handle, "kv_create");
	library->get_syntax = dlsym(handle, "kv_get_inst_syntax");
	library->get_size = dlsym(handle, "kv_get_inst_size");
	library->destroy = dlsym(handle, "kv_delete");
	return library->create && library->get_syntax && library->get_size && library->destroy;
}

/*
 * Request: the platform, the code's size, the code, and each instruction's size.
 * Reply: each instruction's text if it was decoded, and last the outcome in one byte.
 */
static enum eustall_iga_outcome decode(struct eustall_iga *iga, struct eustall_cursor *request,
				       struct eustall_buffer *reply)
{
	struct library library;
	if (!open_library(iga, &library))
		return EUSTALL_IGA_MISSING;
	uint32_t platform = eustall_cursor_le(request, 4);
	size_t size = eustall_cursor_le(request, 4);
	const uint8_t *code = eustall_cursor_take(request, size);

	char errors[256];
	int status = 0;
	void *view = library.create(platform, code, size, &status, errors, sizeof(errors), 0);
	bool decoded = view && !status;
	for (int32_t offset = 0; decoded && eustall_cursor_left(request);) {
		int32_t size_bytes = (int32_t)eustall_cursor_le(request, 1);
		char text[1024] = "";
		decoded = library.get_size(view, offset) == size_bytes;
		if (decoded)
			library.get_syntax(view, offset, text, sizeof(text) - 1,
					   IGA_PRINT_LOAD_STORE, NULL, NULL);
		eustall_buffer_put_string(reply, text);
		offset += size_bytes;
	}
	if (view)
		library.destroy(view);
	if (status == IGA_UNSUPPORTED_PLATFORM)
		return EUSTALL_IGA_TOO_OLD;
	return decoded ? EUSTALL_IGA_DECODED : EUSTALL_IGA_BAD_CODE;
}

static void serve(void *iga, struct eustall_cursor *request, struct eustall_buffer *reply)
{
	errno = 0;
	enum eustall_iga_outcome outcome = decode(iga, request, reply);
	reply->failed |= outcome == EUSTALL_IGA_MISSING && errno == ENOMEM;
	eustall_buffer_put_le(reply, outcome, 1);
}

void eustall_iga_init(struct eustall_iga *iga)
{
	*iga = (struct eustall_iga){ .lock = PTHREAD_MUTEX_INITIALIZER,
				     .worker = { .serve = serve, .context = iga } };
	/* A failure is met again, and reported, at the first request. */
	eustall_error_destroy(eustall_worker_start(&iga->worker));
}

static void empty_cache(struct eustall_iga *iga)
{
	eustall_intern_deinit(&iga->encodings);
	while (iga->texts.count)
		free(iga->texts.items[--iga->texts.count]);
}

void eustall_iga_deinit(struct eustall_iga *iga)
{
	empty_cache(iga);
	free(iga->texts.items);
	eustall_worker_deinit(&iga->worker);
	pthread_mutex_destroy(&iga->lock);
}

static struct encoding cached_encoding(const struct eustall_iga *iga, size_t id)
{
	struct encoding encoding;
	memcpy(&encoding, eustall_intern_key(&iga->encodings, id), sizeof(encoding));
	return encoding;
}

static void write_request(const struct eustall_iga *iga, size_t first, size_t end,
			  struct eustall_buffer *request)
{
	size_t size = 0;
	for (size_t id = first; id < end; id++)
		size += cached_encoding(iga, id).size_bytes;
	eustall_buffer_put_le(request, cached_encoding(iga, first).platform, 4);
	eustall_buffer_put_le(request, size, 4);
	for (size_t id = first; id < end; id++) {
		struct encoding encoding = cached_encoding(iga, id);
		eustall_buffer_put(request, encoding.bytes, encoding.size_bytes);
	}
	for (size_t id = first; id < end; id++)
		eustall_buffer_put_le(request, cached_encoding(iga, id).size_bytes, 1);
}

/* Gives the next encodings in the cache their texts. */
static struct eustall_error *decode_batch(struct eustall_iga *iga, enum eustall_iga_outcome *ret)
{
	size_t first = iga->texts.count;
	size_t count =
		EUSTALL_MIN(eustall_intern_count(&iga->encodings) - first, BATCH_INSTRUCTIONS);
	EUSTALL_TRY(EUSTALL_RESERVE(&iga->texts, count));
	struct eustall_buffer request EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	write_request(iga, first, first + count, &request);

	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	uint32_t limit_ms = BASE_LIMIT_MS + count * LIMIT_MS_PER_INSTRUCTION;
	bool answered = false;
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_worker_ask(&iga->worker, &request, limit_ms, &reply, &answered);
	if (eustall_error_is_nomem(error))
		return EUSTALL_TAKE(error);
	*ret = error ? EUSTALL_IGA_NOT_STARTED : EUSTALL_IGA_BAD_CODE;
	if (answered && reply.size)
		*ret = reply.data[reply.size - 1];

	struct eustall_cursor texts = { .data = reply.data, .size = reply.size };
	for (; *ret == EUSTALL_IGA_DECODED && iga->texts.count < first + count; iga->texts.count++)
		EUSTALL_TRY(eustall_assembly_tidy(eustall_chars_of(eustall_cursor_string(&texts)),
						  NULL, &iga->texts.items[iga->texts.count]));
	return NULL;
}

static bool has_target(const uint8_t *bytes, uint32_t size_bytes, size_t index)
{
	return size_bytes == 16 && (bytes[0] & BRANCH_OPCODE_MASK) == BRANCH_OPCODES &&
	       bytes[TARGET_FLAGS_BYTE] & target_fields[index].flag;
}

static struct encoding without_targets(uint32_t platform, const uint8_t *bytes, uint32_t size_bytes)
{
	struct encoding encoding = { platform, size_bytes };
	memcpy(encoding.bytes, bytes, size_bytes);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(target_fields); i++) {
		if (has_target(bytes, size_bytes, i))
			memset(encoding.bytes + target_fields[i].start, 0, 4);
	}
	return encoding;
}

static struct eustall_error *set_text(struct eustall_listed_instruction *instruction,
				      const uint8_t *bytes, const char *text)
{
	struct eustall_buffer result EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	uint32_t base = (bytes[0] & OPCODE_MASK) == OPCODE_CALLA ? 0 : instruction->offset;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(target_fields); i++) {
		const char *mark = has_target(bytes, instruction->size_bytes, i)
					   ? strstr(text, EUSTALL_TARGET_PREFIX)
					   : NULL;
		if (!mark)
			break;
		uint32_t distance = eustall_load_le(bytes + target_fields[i].start, 4);
		char target[32];
		snprintf(target, sizeof(target), EUSTALL_TARGET_PREFIX "%x", base + distance);
		eustall_buffer_put(&result, text, mark - text);
		eustall_buffer_put(&result, target, strlen(target));
		text = strchrnul(mark, '>');
	}
	eustall_buffer_put(&result, text, strlen(text) + 1);
	instruction->text = result.failed ? NULL : strdup((const char *)result.data);
	return instruction->text ? NULL : eustall_error_nomem();
}

static struct eustall_error *decode_listing(struct eustall_iga *iga, uint32_t platform,
					    const uint8_t *code, struct eustall_listing *listing,
					    enum eustall_iga_outcome *ret)
{
	struct eustall_listed_instruction *instructions = listing->instructions.items;
	size_t count = listing->instructions.count;
	uint32_t *ids EUSTALL_AUTO(free) = calloc(count, sizeof(*ids));
	if (!ids)
		return eustall_error_nomem();
	for (size_t i = 0; i < count; i++) {
		struct encoding encoding = without_targets(platform, code + instructions[i].offset,
							   instructions[i].size_bytes);
		EUSTALL_TRY(
			eustall_intern_add(&iga->encodings, &encoding, sizeof(encoding), &ids[i]));
	}
	*ret = EUSTALL_IGA_DECODED;
	while (*ret == EUSTALL_IGA_DECODED &&
	       iga->texts.count < eustall_intern_count(&iga->encodings))
		EUSTALL_TRY(decode_batch(iga, ret));
	for (size_t i = 0; *ret == EUSTALL_IGA_DECODED && i < count; i++)
		EUSTALL_TRY(set_text(&instructions[i], code + instructions[i].offset,
				     iga->texts.items[ids[i]]));
	return NULL;
}

struct eustall_error *eustall_iga_decode(struct eustall_iga *iga,
					 const struct eustall_family *family, const uint8_t *code,
					 struct eustall_listing *listing,
					 enum eustall_iga_outcome *ret)
{
	pthread_mutex_lock(&iga->lock);
	struct eustall_error *error = decode_listing(iga, family->iga_platform, code, listing, ret);
	if (error || *ret != EUSTALL_IGA_DECODED || iga->texts.count > MAX_CACHED_INSTRUCTIONS)
		empty_cache(iga);
	pthread_mutex_unlock(&iga->lock);
	return error;
}
