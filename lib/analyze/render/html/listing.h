/* The page's tables for one kernel, or for the addresses that have none. */
#pragma once

#include "judge/source.h"
#include "render/html/page_data.h"

/** @param view Whole. */
struct eustall_error *eustall_html_write_listing(struct eustall_html *page,
						 struct eustall_sources *sources,
						 const struct eustall_kernel_view *view,
						 int64_t room_bytes);
struct eustall_error *eustall_html_write_addresses(struct eustall_html *page, int64_t room_bytes);
