/* The report as one web page: the template with its style, its data and its script filled in. */
#include <string.h>

#include "judge/findings.h"
#include "render/html/page_data.h"

/* More rows of a listing than fit a page. */
#define MOST_ROWS 150000

extern const char eustall_html_page[];
extern const char eustall_html_style[];
extern const char eustall_html_script[];

/* Write the template up to a marker. Returns what follows the marker. */
static const char *write_until(const char *template, const char *marker, FILE *out)
{
	const char *found = strstr(template, marker);
	fwrite(template, 1, (size_t)(found - template), out);
	return found + strlen(marker);
}

static struct eustall_error *write_parts(struct eustall_html *page)
{
	eustall_store_prepare_page(page->store);
	EUSTALL_TRY(eustall_html_write_overview(page));
	int64_t kernel_count = eustall_html_write_kernels(page);
	eustall_html_write_timeline(page, kernel_count);
	return eustall_html_write_code(page, kernel_count);
}

static struct eustall_error *write_data(struct eustall_html *page)
{
	EUSTALL_TRY(eustall_html_begin(page));
	struct eustall_error *error = write_parts(page);
	struct eustall_error *end_error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_html_end(page);
	return error ? error : EUSTALL_TAKE(end_error);
}

static struct eustall_error *write_report(struct eustall_store *store,
					  const struct eustall_report_options *options, FILE *out)
{
	const char *rest = write_until(eustall_html_page, "@STYLE@", out);
	fputs(eustall_html_style, out);
	rest = write_until(rest, "@DATA@", out);
	EUSTALL_TRY(write_data(
		&(struct eustall_html){ .store = store, .options = options, .out = out }));
	rest = write_until(rest, "@SCRIPT@", out);
	fputs(eustall_html_script, out);
	fputs(rest, out);
	return NULL;
}

static struct eustall_detail needs(const struct eustall_report_options *options)
{
	return (struct eustall_detail){
		.kernels = EUSTALL_FINDING_KERNELS,
		.instructions = MOST_ROWS,
		.bare_addresses = EUSTALL_MIN(eustall_report_limit(options, MOST_ROWS), MOST_ROWS),
	};
}

const struct eustall_report eustall_html_report = { write_report, needs };
