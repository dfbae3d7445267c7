#include "isa/marks.h"

struct eustall_error *eustall_marks_init(struct eustall_marks *marks,
					 const struct eustall_flow *flow)
{
	marks->flow = flow;
	marks->of = calloc(flow->node_count + 1, sizeof(*marks->of));
	/* A node that is a start may also be reached. */
	marks->pending = calloc(flow->node_count + 1, 2 * sizeof(*marks->pending));
	return marks->of && marks->pending ? NULL : eustall_error_nomem();
}

void eustall_marks_deinit(struct eustall_marks *marks)
{
	free(marks->of);
	free(marks->pending);
}

void eustall_spread(const struct eustall_marks *marks, struct eustall_spread spread)
{
	const struct eustall_flow *flow = marks->flow;
	size_t count = 0;
	for (uint32_t node = 0; node < flow->node_count; node++)
		if (marks->of[node] & spread.from)
			marks->pending[count++] = node;
	while (count) {
		uint32_t node = marks->pending[--count];
		EUSTALL_FOR_LINKS(link, flow, node, spread.direction) {
			uint32_t *other = &marks->of[link->node];
			if (*other & spread.mark || !(link->input & spread.inputs) ||
			    (link->is_carried && spread.stays_in_turn) ||
			    (link->node < flow->instruction_count && !(*other & spread.into)))
				continue;
			*other |= spread.mark;
			if (!(*other & spread.until))
				marks->pending[count++] = link->node;
		}
	}
}
