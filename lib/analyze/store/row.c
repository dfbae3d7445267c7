#include "store/row.h"

#include <string.h>

unsigned eustall_enum_value(const struct eustall_field *field, const char *name)
{
	for (unsigned value = 0; name && value < field->null_value; value++)
		if (field->names[value] && strcmp(name, field->names[value]) == 0)
			return value;
	return field->null_value;
}

void eustall_row_clear(const struct eustall_row_type *type, void *row)
{
	memset(row, 0, type->size);
	for (const struct eustall_field *field = type->fields; field->name; field++) {
		void *value = (char *)row + field->offset;
		if (field->type == EUSTALL_FIELD_INTEGER)
			*(int64_t *)value = EUSTALL_NULL;
		else if (field->type == EUSTALL_FIELD_REAL)
			*(double *)value = NAN;
		else if (field->type == EUSTALL_FIELD_ENUM)
			*(unsigned *)value = field->null_value;
	}
}

struct eustall_error *eustall_row_copy(const struct eustall_row_type *type, const void *row,
				       void *copy)
{
	bool is_whole = true;
	memcpy(copy, row, type->size);
	for (const struct eustall_field *field = type->fields; field->name; field++) {
		char **text = (char **)((char *)copy + field->offset);
		if (field->type == EUSTALL_FIELD_TEXT && *text)
			is_whole &= (*text = strdup(*text)) != NULL;
	}
	return is_whole ? NULL : eustall_error_nomem();
}

void eustall_row_free_texts(const struct eustall_row_type *type, void *row)
{
	for (const struct eustall_field *field = type->fields; field->name; field++)
		if (field->type == EUSTALL_FIELD_TEXT)
			free(*(char **)((char *)row + field->offset));
}
