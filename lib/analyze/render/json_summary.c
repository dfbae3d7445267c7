#include "render/json_summary.h"

#include "view/kernel.h"

static void put_counts(struct eustall_json *json, const struct eustall_summary *summary)
{
	eustall_json_begin_object(json, "mix");
	for (int i = 0; i < EUSTALL_MIX_COUNT; i++)
		eustall_json_real(json, eustall_mix_name(i), eustall_view_mean(summary->mix[i]));
	eustall_json_end_object(json);
	eustall_json_begin_object(json, "purposes");
	for (int i = EUSTALL_NO_PURPOSE + 1; i < EUSTALL_PURPOSE_COUNT; i++)
		eustall_json_real(json, eustall_purpose_name(i),
				  summary->has_purposes ? eustall_view_mean(summary->purposes[i])
							: NAN);
	eustall_json_end_object(json);
}

static void put_shape(struct eustall_json *json, const struct eustall_summary_shape *shape)
{
	eustall_json_begin_object(json, NULL);
	eustall_json_int(json, "width", shape->block.width);
	eustall_json_int(json, "rows", shape->block.rows);
	eustall_json_int(json, "blocks", shape->block.blocks);
	eustall_json_text(json, "form", eustall_block_form_name(shape->block.form));
	eustall_json_int(json, "element_bytes", shape->value_bytes);
	eustall_json_real(json, "loads", eustall_view_mean(shape->loads));
	eustall_json_end_object(json);
}

void eustall_json_summary(struct eustall_json *json, const struct eustall_summary *summary)
{
	struct eustall_loop_row row = eustall_view_describe_summary(summary);
	EUSTALL_JSON_MEMBERS(json, &row, instructions, flops, loaded_bytes, stored_bytes,
			     multiplies, multiply_type, accumulators);
	EUSTALL_JSON_MEMBERS(json, &row, prefetches, barriers, scratch_accesses, spills,
			     live_registers);
	if (summary->is_known) {
		put_counts(json, summary);
	} else {
		eustall_json_null(json, "mix");
		eustall_json_null(json, "purposes");
	}
	if (!eustall_json_begin_array_if(json, "block_shapes", summary->is_known))
		return;
	for (int i = 0; i < EUSTALL_SUMMARY_SHAPES && summary->shapes[i].loads; i++)
		put_shape(json, &summary->shapes[i]);
	eustall_json_end_array(json);
}
