/* The report as one web page that needs no network. */
#pragma once

#include "report/report.h"

/** Stays under 10 MB by leaving out the least sampled rows, and says so on the page. */
eustall_report_fn eustall_report_html;
