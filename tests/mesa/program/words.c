#include "program.h"

void split(const char *argument, struct words *ret)
{
	*ret = (struct words){ 0 };
	REQUIRE(snprintf(ret->text, sizeof(ret->text), "%s", argument) < (int)sizeof(ret->text));
	char *rest = *argument ? ret->text : NULL;
	for (int i = 0; rest; i++) {
		REQUIRE(i < MAX_WORDS);
		ret->list[i] = strsep(&rest, ",");
	}
}

bool has_word(const struct words *words, const char *word)
{
	for (const char *const *each = words->list; *each; each++)
		if (strcmp(*each, word) == 0)
			return true;
	return false;
}

const char *value_in(const char *word, const char *key)
{
	size_t length = strlen(key);
	return strncmp(word, key, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

const char *value_of(const struct words *words, const char *key)
{
	for (const char *const *each = words->list; *each; each++)
		if (value_in(*each, key))
			return value_in(*each, key);
	return NULL;
}

uint32_t number_of(const struct words *words, const char *key, uint32_t fallback)
{
	const char *value = value_of(words, key);
	return value ? bits_of(value) : fallback;
}

uint32_t number_at(const struct words *words, int index, uint32_t fallback)
{
	const char *word = words->list[index];
	return word && *word >= '0' && *word <= '9' ? bits_of(word) : fallback;
}

uint32_t bits_of(const char *number)
{
	char *end;
	union {
		float real;
		uint32_t bits;
	} value;
	if (strchr(number, '.'))
		value.real = strtof(number, &end);
	else
		value.bits = strtol(number, &end, 0);
	REQUIRE(end != number && !*end);
	return value.bits;
}
