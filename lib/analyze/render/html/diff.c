#include "render/diff.h"
const struct eustall_diff_report eustall_diff_html_report;
