/* The report as one web page. */
#include "judge/findings.h"
#include "render/html/page_data.h"

/* More rows of a listing than fit a page. */
#define MOST_ROWS 150000

extern const char eustall_html_report_body[];
extern const char eustall_html_report_script[];

static struct eustall_error *write_parts(struct eustall_html *page)
{
	eustall_store_prepare_page(page->store);
	EUSTALL_TRY(eustall_html_write_overview(page));
	int64_t kernel_count = eustall_html_write_kernels(page);
	eustall_html_write_timeline(page, kernel_count);
	EUSTALL_TRY(eustall_html_write_flames(page));
	EUSTALL_TRY(eustall_html_write_code(page, kernel_count));
	return eustall_store_check(page->store);
}

static struct eustall_error *write_report(struct eustall_run_view *run,
					  const struct eustall_report_options *options, FILE *out)
{
	return eustall_html_write_page(
		&(struct eustall_html){ run, run->store, .options = options, .out = out },
		eustall_html_report_body, eustall_html_report_script, write_parts);
}

static struct eustall_detail needs(const struct eustall_report_options *options)
{
	return (struct eustall_detail){
		.kernels = EUSTALL_FINDING_KERNELS,
		.instructions = MOST_ROWS,
		.bare_addresses = EUSTALL_MIN(eustall_report_limit(options, MOST_ROWS), MOST_ROWS),
		.launch_times = true,
		.summarized = EUSTALL_SUMMARIZE_WHOLE,
	};
}

const struct eustall_report eustall_html_report = { write_report, needs };
