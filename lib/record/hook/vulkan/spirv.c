#include "hook/vulkan/spirv.h"

#include <stdbool.h>
#include <string.h>

#include "hook/table.h"

#define HEADER_WORDS 5

enum opcode {
	OP_SOURCE = 3,
	OP_STRING = 7,
	OP_IMPORT = 11,
	OP_FUNCTION = 54
};

struct module {
	const uint32_t *words;
	size_t count;
};

/* The next instruction of that kind and with that many words, or NULL. None follows a function. */
static const uint32_t *find(struct module module, const uint32_t *after, enum opcode opcode,
			    uint32_t least_words)
{
	size_t at = after ? (size_t)(after - module.words) + (*after >> 16) : HEADER_WORDS;
	for (uint32_t length;
	     at < module.count && (length = module.words[at] >> 16) &&
	     length <= module.count - at && (uint16_t)module.words[at] != OP_FUNCTION;
	     at += length)
		if ((uint16_t)module.words[at] == opcode && length >= least_words)
			return module.words + at;
	return NULL;
}

/* Of an instruction that has a result and then a string. */
static const char *text_of(const uint32_t *instruction)
{
	const char *text = (const char *)(instruction + 2);
	return memchr(text, '\0', ((*instruction >> 16) - 2) * sizeof(uint32_t)) ? text : "";
}

static bool has_debug_info(struct module module)
{
	for (const uint32_t *import = NULL; (import = find(module, import, OP_IMPORT, 3));)
		if (strstr(text_of(import), "NonSemantic.Shader.DebugInfo"))
			return true;
	return false;
}

/* Other strings are types, source text and the formats of debugPrintfEXT. */
static const char *find_path(struct module module)
{
	const uint32_t *source = find(module, NULL, OP_SOURCE, 4);
	const uint32_t *string =
		source || has_debug_info(module) ? find(module, NULL, OP_STRING, 3) : NULL;
	while (source && string && string[1] != source[3])
		string = find(module, string, OP_STRING, 3);
	return string ? text_of(string) : "";
}

struct eustall_vk_source eustall_vk_read_source(const uint32_t *words, size_t bytes)
{
	const char *name = find_path((struct module){ words, bytes / sizeof(*words) });
	for (const char *separator; (separator = strpbrk(name, "/\\"));)
		name = separator + 1;
	/* Compilers put such words as <stdin> in the place of a file. */
	bool is_file = *name != '<' && strchr(name, '.') && !strchr(name, '\n');
	return (struct eustall_vk_source){ is_file ? strdup(name) : NULL,
					   (uint32_t)eustall_hook_hash(words, bytes, 0) };
}
