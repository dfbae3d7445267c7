/* Strict access to scenario values: a misspelt scenario must not pass as another test. */
#include "sim.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const cJSON *sim_get(const cJSON *object, const char *key)
{
	const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
	return cJSON_IsNull(item) ? NULL : item;
}

static const cJSON *get_typed(const cJSON *object, const char *key,
			      cJSON_bool (*has_type)(const cJSON *), const char *type)
{
	const cJSON *item = sim_get(object, key);
	if (item && !has_type(item))
		sim_die("\"%s\" must be %s", key, type);
	return item;
}

/* Strings allow hexadecimal, and addresses beyond 2^53. */
uint64_t sim_to_integer(const cJSON *item)
{
	if (cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble <= 0x1p53)
		return (uint64_t)item->valuedouble;
	if (cJSON_IsString(item)) {
		char *end;
		uint64_t value = strtoull(item->valuestring, &end, 0);
		if (end != item->valuestring && !*end)
			return value;
	}
	sim_die("expected an integer up to 2^53 or a string such as \"0x10\", not %s",
		item ? cJSON_PrintUnformatted(item) : "nothing");
}

uint64_t sim_integer(const cJSON *object, const char *key, uint64_t fallback)
{
	const cJSON *item = sim_get(object, key);
	return item ? sim_to_integer(item) : fallback;
}

double sim_number(const cJSON *object, const char *key, double fallback)
{
	const cJSON *item = get_typed(object, key, cJSON_IsNumber, "a number");
	return item ? item->valuedouble : fallback;
}

bool sim_flag(const cJSON *object, const char *key, bool fallback)
{
	const cJSON *item = get_typed(object, key, cJSON_IsBool, "true or false");
	return item ? cJSON_IsTrue(item) : fallback;
}

const char *sim_string(const cJSON *object, const char *key, const char *fallback)
{
	const cJSON *item = get_typed(object, key, cJSON_IsString, "a string");
	return item ? item->valuestring : fallback;
}

int sim_errno(const cJSON *object, const char *key, int fallback)
{
	const char *name = sim_string(object, key, NULL);
	if (!name)
		return fallback;
	for (int number = 1; number < 256; number++) {
		const char *known = strerrorname_np(number);
		if (known && strcmp(known, name) == 0)
			return number;
	}
	sim_die("unknown errno %s", name);
}

bool sim_selects(const cJSON *object, const char *key, int value)
{
	const cJSON *selection = sim_get(object, key);
	if (!cJSON_IsArray(selection))
		return !selection || sim_to_integer(selection) == (uint64_t)value;
	for (const cJSON *item = selection->child; item; item = item->next) {
		if (sim_to_integer(item) == (uint64_t)value)
			return true;
	}
	return false;
}

void sim_check_keys(const cJSON *object, const char *known)
{
	if (!object || !cJSON_IsObject(object))
		sim_die("expected an object with keys among:%s", known);
	for (const cJSON *item = object->child; item; item = item->next) {
		char word[64];
		snprintf(word, sizeof(word), " %s ", item->string);
		if (!strstr(known, word))
			sim_die("unknown key \"%s\"; known here:%s", item->string, known);
	}
}
