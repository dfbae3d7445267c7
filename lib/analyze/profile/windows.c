#include "profile/windows.h"

static int compare_windows(const void *left, const void *right)
{
	const struct eustall_window *a = left;
	const struct eustall_window *b = right;
	return a->cause != b->cause ? EUSTALL_COMPARE(a->cause, b->cause)
				    : EUSTALL_COMPARE(a->start_ns, b->start_ns);
}

void eustall_windows_merge(struct eustall_windows *windows)
{
	if (!windows->list.count)
		return;
	EUSTALL_SORT(&windows->list, compare_windows);
	struct eustall_window *last = windows->list.items;
	for (size_t i = 1; i < windows->list.count; i++) {
		const struct eustall_window *next = &windows->list.items[i];
		if (next->cause == last->cause && next->start_ns <= last->end_ns) {
			last->end_ns = EUSTALL_MAX(last->end_ns, next->end_ns);
			last->inferred &= next->inferred;
		} else {
			*++last = *next;
		}
	}
	windows->list.count = (size_t)(last - windows->list.items) + 1;
}

bool eustall_windows_touch(const struct eustall_windows *windows, int64_t start_ns, int64_t end_ns)
{
	for (size_t low = 0, high = windows->list.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (windows->list.items[middle].end_ns < start_ns)
			low = middle + 1;
		else if (windows->list.items[middle].start_ns > end_ns)
			high = middle;
		else
			return true;
	}
	return false;
}
