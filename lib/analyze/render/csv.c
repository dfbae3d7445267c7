/* One ranking as CSV, for spreadsheets. */
#include <csv.h>
#include <string.h>

#include "base/text.h"
#include "render/views.h"

#define COUNTS "samples, " EUSTALL_REASON_COLUMNS

// clang-format off
static const char ips_sql[] =
	"SELECT ip, kind, kernel, " EUSTALL_SQL_HEX("offset") " AS offset, function, file, line,"
	" instruction, " COUNTS ", origin FROM (SELECT * FROM ip_totals"
	" LEFT JOIN recording_names USING (recording) " EUSTALL_IP_ORDER " LIMIT ?)";

static const char *const statements[] = {
	[EUSTALL_BY_DEFAULT] = ips_sql,
	[EUSTALL_BY_IP] = ips_sql,
	[EUSTALL_BY_KERNEL] =
		"SELECT kind, kernel, " COUNTS ", simd_width, registers, spill_bytes,"
		" local_memory_bytes, threads_per_eu FROM kernel_totals"
		" LEFT JOIN kernels ON id = kernel_id " EUSTALL_KERNEL_ORDER " LIMIT ?",
	[EUSTALL_BY_FUNCTION] =
		"SELECT kind, kernel, function, " COUNTS " FROM function_totals "
		EUSTALL_FUNCTION_ORDER " LIMIT ?",
	[EUSTALL_BY_LINE] =
		"SELECT kind, kernel, file, line, " COUNTS " FROM line_totals "
		EUSTALL_LINE_ORDER " LIMIT ?",
};
// clang-format on

/*
 * An apostrophe goes where a spreadsheet could start a formula: at the start, and after a
 * semicolon, which is the separator in many locales.
 */
static char *defuse(const char *text)
{
	char *defused = malloc(2 * strlen(text) + 2);
	if (!defused)
		return NULL;
	char *end = defused;
	for (bool cell_starts = true; *text; cell_starts = *text++ == ';') {
		const char *first = cell_starts ? text + strspn(text, " \"") : "";
		if (*first && strchr("=+-@", *first))
			*end++ = '\'';
		*end++ = *text;
	}
	*end = '\0';
	return defused;
}

static struct eustall_error *put_text(FILE *out, const char *text)
{
	char *printable EUSTALL_AUTO(free) = eustall_text_to_printable(text);
	char *defused EUSTALL_AUTO(free) = printable ? defuse(printable) : NULL;
	if (!defused)
		return eustall_error_nomem();
	csv_fwrite(out, defused, strlen(defused));
	return NULL;
}

struct eustall_error *eustall_report_csv(struct eustall_store *store,
					 const struct eustall_report_options *options, FILE *out)
{
	struct eustall_query *row EUSTALL_AUTO(eustall_query_end) = eustall_query_start(
		store, statements[options->by], "i", eustall_report_limit(options, -1));
	int columns = eustall_query_column_count(row);
	for (int i = 0; i < columns; i++)
		fprintf(out, "%s%c", eustall_query_column_name(row, i),
			i + 1 < columns ? ',' : '\n');
	while (eustall_query_next(row)) {
		for (int i = 0; i < columns; i++) {
			if (eustall_query_type(row, i) == EUSTALL_VALUE_TEXT)
				EUSTALL_TRY(put_text(out, eustall_query_text(row, i)));
			else
				fputs(eustall_query_text(row, i), out);
			fputc(i + 1 < columns ? ',' : '\n', out);
		}
	}
	return eustall_store_check(store);
}
