#include "import/columns.h"

#define UNITRACE_UNIT "[Events]"

static const struct known_column {
	const char *name;
	int column;
} known_columns[] = {
	{ "Active[Events]", EUSTALL_REASON_ACTIVE },
	{ "SbidStall[Events]", EUSTALL_REASON_SBID },
	{ "SendStall[Events]", EUSTALL_REASON_SEND },
	{ "DistStall[Events]", EUSTALL_REASON_DIST_ACC },
	{ "PipeStall[Events]", EUSTALL_REASON_PIPESTALL },
	{ "SyncStall[Events]", EUSTALL_REASON_SYNC },
	{ "ControlStall[Events]", EUSTALL_REASON_CONTROL },
	{ "InstrFetchStall[Events]", EUSTALL_REASON_INST_FETCH },
	{ "PSDepStall[Events]", EUSTALL_REASON_PS_DEP },
	{ "Tdr[Events]", EUSTALL_REASON_PS_DEP },
	{ "OtherStall[Events]", EUSTALL_REASON_OTHER },
	{ "active_count", EUSTALL_REASON_ACTIVE },
	{ "sbid_count", EUSTALL_REASON_SBID },
	{ "send_count", EUSTALL_REASON_SEND },
	{ "dist_acc_count", EUSTALL_REASON_DIST_ACC },
	{ "pipestall_count", EUSTALL_REASON_PIPESTALL },
	{ "sync_count", EUSTALL_REASON_SYNC },
	{ "control_count", EUSTALL_REASON_CONTROL },
	{ "inst_fetch_count", EUSTALL_REASON_INST_FETCH },
	{ "tdr_count", EUSTALL_REASON_PS_DEP },
	{ "other_count", EUSTALL_REASON_OTHER },
	{ "IP[Address]", EUSTALL_COLUMN_POSITION },
	{ "Offset", EUSTALL_COLUMN_POSITION },
	{ "Kernel", EUSTALL_COLUMN_KERNEL },
	{ "Source", EUSTALL_COLUMN_SOURCE },
	{ "Instruction", EUSTALL_COLUMN_INSTRUCTION },
	{ "Dependency", EUSTALL_COLUMN_DEPENDENCY },
	{ "sum", EUSTALL_COLUMN_SUM },
};

/* What a line's cells hold besides the columns that we read. */
struct survey {
	bool has_unitrace_counter;
	bool has_instance_id;
	const char *repeated;
	struct eustall_chars unknown_counter;
	struct eustall_chars unknown;
};

static const struct known_column *find_column(struct eustall_chars name)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(known_columns); i++) {
		if (eustall_value_is(name, known_columns[i].name))
			return &known_columns[i];
	}
	return NULL;
}

static bool ends_with(struct eustall_chars span, const char *suffix)
{
	size_t length = strlen(suffix);
	return eustall_chars_size(span) > length &&
	       strncasecmp(span.end - length, suffix, length) == 0;
}

static struct survey match_columns(const struct eustall_cells *cells,
				   struct eustall_columns *columns)
{
	struct survey survey = { 0 };
	for (int column = 0; column < EUSTALL_COLUMN_COUNT; column++)
		columns->index[column] = EUSTALL_NO_COLUMN;

	for (size_t i = 0; i < cells->ends.count; i++) {
		struct eustall_chars name = eustall_cell(cells, i);
		const struct known_column *known = find_column(name);
		if (!known) {
			survey.has_instance_id |= eustall_value_is(name, "GlobalInstanceId");
			if (eustall_chars_size(name))
				survey.unknown = name;
			if (ends_with(name, UNITRACE_UNIT) || ends_with(name, "_count"))
				survey.unknown_counter = name;
			continue;
		}
		if (columns->names[known->column])
			survey.repeated = known->name;
		columns->index[known->column] = i;
		columns->names[known->column] = known->name;
		if (known->column < EUSTALL_REASON_COUNT)
			columns->reasons |= 1U << known->column;
		survey.has_unitrace_counter |= strstr(known->name, UNITRACE_UNIT) != NULL;
		columns->may_lack_other |= eustall_value_is(name, "Tdr[Events]");
	}
	columns->may_lack_other &= columns->index[EUSTALL_REASON_OTHER] == cells->ends.count - 1;
	return survey;
}

static enum eustall_table_kind table_kind(const struct eustall_columns *columns,
					  const struct survey *survey)
{
	const char *position = columns->names[EUSTALL_COLUMN_POSITION];
	if (!position || !columns->reasons)
		return survey->has_instance_id || survey->has_unitrace_counter
			       ? EUSTALL_TABLE_OTHER_METRICS
			       : EUSTALL_TABLE_NONE;
	if (!survey->has_unitrace_counter)
		return EUSTALL_TABLE_MONITOR;
	if (columns->names[EUSTALL_COLUMN_KERNEL])
		return EUSTALL_TABLE_NAMED;
	return strcmp(position, "Offset") == 0 ? EUSTALL_TABLE_SECTION : EUSTALL_TABLE_JOINED;
}

/* Spares nearly every line the splitting. */
static bool may_be_header(const char *text)
{
	return strcasestr(text, UNITRACE_UNIT) || strcasestr(text, "GlobalInstanceId") ||
	       (strcasestr(text, "offset") && strcasestr(text, "count"));
}

struct eustall_error *eustall_columns_read(const struct eustall_line *line,
					   struct eustall_cells *cells, struct eustall_columns *ret)
{
	ret->kind = EUSTALL_TABLE_NONE;
	if (!may_be_header(line->text))
		return NULL;

	struct survey survey = { 0 };
	for (const char *separator = EUSTALL_SEPARATORS; *separator && !ret->kind; separator++) {
		EUSTALL_TRY(eustall_cells_split(cells, line, *separator, EUSTALL_QUOTING_PADDED));
		*ret = (struct eustall_columns){ .separator = *separator,
						 .count = cells->ends.count };
		survey = match_columns(cells, ret);
		ret->kind = table_kind(ret, &survey);
	}
	if (ret->kind == EUSTALL_TABLE_OTHER_METRICS && !survey.has_instance_id)
		return eustall_error_new(
			"this is not a stall profile: the header has stall counters, "
			"but no IP[Address] or Offset column");
	if (ret->kind == EUSTALL_TABLE_NONE || ret->kind == EUSTALL_TABLE_OTHER_METRICS)
		return NULL;
	if (survey.repeated)
		return eustall_error_new("two columns stand for %s; keep one", survey.repeated);
	if (eustall_chars_size(survey.unknown_counter))
		return eustall_error_new("the counter '%.*s' is not one that eustall knows; remove "
					 "the column to go on without its samples",
					 EUSTALL_VALUE_SHOWN(survey.unknown_counter));

	unsigned missing = EUSTALL_ALL_REASONS & ~ret->reasons;
	if (ret->kind != EUSTALL_TABLE_MONITOR)
		missing &= ~(1U << EUSTALL_REASON_PS_DEP);
	if (missing && eustall_chars_size(survey.unknown))
		return eustall_error_new(
			"no column counts %s, and '%.*s' may be that column with a "
			"damaged name; restore the name, or remove the column",
			eustall_reasons[__builtin_ctz(missing)].name,
			EUSTALL_VALUE_SHOWN(survey.unknown));
	return NULL;
}
