#include "hook/python.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "base/macros.h"
#include "hook/table.h"

#define FIRST_MINOR 9
#define ABSENT (-1)
#define OBJECT_TYPE 8
#define STRING_LENGTH 16
#define STRING_STATE 32

/* Offsets into CPython's structs, which are fixed within a minor version. */
static const struct layout {
	/* From the thread to its frame, in one step or two. */
	int16_t thread_frame, inner_frame;
	int16_t frame_previous, frame_code, frame_position;
	/* Up to 3.10 a position counts units of so many bytes. Later it is a pointer. */
	int16_t position_unit, code_instructions;
	int16_t frame_is_entry;
	/* From 3.12 on, a frame of this owner or a later one only marks an entry. */
	int16_t frame_owner, marker_owner;
	int16_t code_file, code_name, code_first_line;
	int16_t ascii_text, compact_text;
} layouts[] = {
	{ 24, ABSENT, 24, 32, 104, 1, ABSENT, ABSENT, ABSENT, 0, 104, 112, 40, 48, 72 },
	{ 24, ABSENT, 24, 32, 96, 2, ABSENT, ABSENT, ABSENT, 0, 104, 112, 40, 48, 72 },
	{ 56, 8, 48, 32, 56, 0, 184, 68, ABSENT, 0, 112, 128, 72, 48, 72 },
	{ 56, 0, 8, 0, 56, 0, 192, ABSENT, 70, 3, 112, 128, 68, 40, 56 },
	{ 72, ABSENT, 8, 0, 56, 0, 200, ABSENT, 70, 3, 112, 128, 68, 40, 56 },
	{ 72, ABSENT, 8, 0, 56, 0, 208, ABSENT, 74, 3, 112, 128, 68, 40, 56 },
};

static struct {
	const struct layout *_Atomic layout;
	bool is_present;
	int (*is_initialized)(void);
	const char *(*this_thread)(void);
	int (*line_at)(const void *code, int offset);
	const void *code_type;
	uintptr_t loop_start, loop_bytes;
} python;

void eustall_python_start(void)
{
	const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
	python.is_present = get_version;
	unsigned minor;
	if (!get_version || sscanf(get_version(), "3.%u", &minor) != 1 ||
	    minor - FIRST_MINOR >= EUSTALL_ARRAY_SIZE(layouts) ||
	    strstr(get_version(), "free-threading") || strstr(get_version(), "PyPy"))
		return;
	python.is_initialized = dlsym(RTLD_DEFAULT, "Py_IsInitialized");
	python.this_thread = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
	python.line_at = dlsym(RTLD_DEFAULT, "PyCode_Addr2Line");
	python.code_type = dlsym(RTLD_DEFAULT, "PyCode_Type");
	void *loop = dlsym(RTLD_DEFAULT, "_PyEval_EvalFrameDefault");
	const ElfW(Sym) *symbol = NULL;
	if (!python.is_initialized || !python.this_thread || !python.line_at || !python.code_type ||
	    !loop || !dladdr1(loop, &(Dl_info){ 0 }, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
		return;
	python.loop_start = (uintptr_t)loop;
	python.loop_bytes = symbol->st_size;
	python.layout = &layouts[minor - FIRST_MINOR];
}

bool eustall_python_is_unknown(void)
{
	return python.is_present && !python.layout;
}

bool eustall_python_is_loop(const void *address)
{
	return (uintptr_t)address - python.loop_start < python.loop_bytes;
}

static const char *pointer_at(const char *object, int offset)
{
	return object && offset != ABSENT ? *(const char *const *)(object + offset) : object;
}

static int32_t int_at(const char *object, int offset)
{
	return *(const int32_t *)(object + offset);
}

size_t eustall_python_frames(struct eustall_python_frame *frames, size_t capacity)
{
	const struct layout *layout = python.layout;
	if (!layout || !python.is_initialized())
		return 0;
	const char *top = pointer_at(python.this_thread(), layout->thread_frame);
	/* An interpreter that ends frees the states of its daemon threads, though not their frames.
	 */
	if (!python.is_initialized())
		return 0;
	size_t count = 0;
	for (const char *frame = pointer_at(top, layout->inner_frame); frame && count < capacity;
	     frame = pointer_at(frame, layout->frame_previous)) {
		if (layout->frame_owner != ABSENT &&
		    frame[layout->frame_owner] >= layout->marker_owner) {
			if (count)
				frames[count - 1].is_entry = true;
			continue;
		}
		/* From 3.14 on, the low bits say how the reference is counted. */
		const char *code = pointer_at(frame, layout->frame_code);
		code -= (uintptr_t)code & 3;
		if (pointer_at(code, OBJECT_TYPE) != python.code_type)
			continue;
		frames[count++] = (struct eustall_python_frame){
			code,
			layout->position_unit
				? int_at(frame, layout->frame_position) * layout->position_unit
				: (int32_t)(pointer_at(frame, layout->frame_position) - code -
					    layout->code_instructions),
			layout->position_unit ||
				(layout->frame_is_entry != ABSENT && frame[layout->frame_is_entry]),
		};
	}
	return count;
}

struct string {
	const char *characters;
	size_t length;
	/** In bytes. */
	size_t width;
};

static struct string string_at(const char *code, int offset)
{
	const char *object = pointer_at(code, offset);
	unsigned state = (uint8_t)object[STRING_STATE];
	bool is_compact = state & 0x20, is_ascii = state & 0x40;
	return (struct string){
		object + (is_ascii ? python.layout->ascii_text : python.layout->compact_text),
		is_compact ? *(const size_t *)(object + STRING_LENGTH) : 0, state >> 2 & 7
	};
}

uint64_t eustall_python_hash(const struct eustall_python_frame *frame, uint64_t seed)
{
	struct string name = string_at(frame->code, python.layout->code_name);
	struct string file = string_at(frame->code, python.layout->code_file);
	const uint64_t parts[] = { (uintptr_t)frame->code, (uint32_t)frame->instruction_offset,
				   (uint32_t)int_at(frame->code, python.layout->code_first_line),
				   eustall_hook_hash(name.characters, name.length * name.width, 0),
				   eustall_hook_hash(file.characters, file.length * file.width,
						     0) };
	return eustall_hook_hash(parts, sizeof(parts), seed);
}

/* As UTF-8, which Python would make only with the GIL. */
static void print_string(struct string string, FILE *out)
{
	for (size_t i = 0; i < string.length; i++) {
		uint32_t point = 0;
		memcpy(&point, string.characters + i * string.width, string.width);
		int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
		fputc(point < ' ' ? ' '
				  : (int)((more ? 0xff80 >> more : 0) | point >> 6 * more) & 0xff,
		      out);
		while (more--)
			fputc((int)(0x80 | (point >> 6 * more & 0x3f)), out);
	}
}

void eustall_python_print(const struct eustall_python_frame *frame, FILE *out)
{
	print_string(string_at(frame->code, python.layout->code_name), out);
	fputc('\t', out);
	print_string(string_at(frame->code, python.layout->code_file), out);
	fprintf(out, "\t%d", python.line_at(frame->code, frame->instruction_offset));
}
