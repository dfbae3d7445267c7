#include <string.h>

#include "base/intern.h"
#include "judge/trust/statements.h"

/* A host or a GPU is named once, for what it is most unusual in. */
struct unit {
	bool is_gpu;
	double weight;
	struct eustall_phrase text;
};

struct units {
	/** Numbers `all`. */
	struct eustall_intern names;
	EUSTALL_ARRAY(struct unit) all;
};

static void units_deinit(struct units *units)
{
	eustall_intern_deinit(&units->names);
	free(units->all.items);
}

static struct eustall_phrase describe(const char *name, const struct eustall_outlier_row *outlier)
{
	if (outlier->measure != EUSTALL_MEASURE_LOAD)
		return eustall_phrase("%s (%s %.0f%%, typically %.0f%%)", name,
				      eustall_measures[outlier->measure], 100 * outlier->value,
				      100 * outlier->typical);
	if (outlier->value > 0)
		return eustall_phrase("%s (%.2f times the typical samples)", name,
				      outlier->value / outlier->typical);
	return eustall_phrase("%s (no samples)", name);
}

/* A stall that grew says more than one that shrank. */
static double weight_of(const struct eustall_outlier_row *outlier)
{
	bool has_shrunk =
		outlier->measure != EUSTALL_MEASURE_LOAD && outlier->value < outlier->typical;
	return outlier->excess / (has_shrunk || outlier->measure == EUSTALL_MEASURE_ACTIVE ? 2 : 1);
}

static struct eustall_error *add_outlier(struct units *units,
					 const struct eustall_outlier_row *outlier)
{
	struct eustall_phrase name =
		eustall_phrase("%s%s%s", outlier->host, outlier->pci_address ? " " : "",
			       eustall_or_empty(outlier->pci_address));
	uint32_t index;
	EUSTALL_TRY(eustall_intern_add(&units->names, name.text, strlen(name.text), &index));
	if (index == units->all.count)
		EUSTALL_TRY(
			EUSTALL_APPEND(&units->all, (struct unit){ outlier->pci_address != NULL }));
	struct unit *unit = &units->all.items[index];
	if (weight_of(outlier) > unit->weight) {
		unit->weight = weight_of(outlier);
		unit->text = describe(eustall_phrase_name(name.text).text, outlier);
	}
	return NULL;
}

static int weightiest_first(const void *left, const void *right)
{
	const struct unit *a = left, *b = right;
	return EUSTALL_COMPARE(b->weight, a->weight) ?: strcmp(a->text.text, b->text.text);
}

struct eustall_error *eustall_trust_outliers(struct eustall_store *store,
					     struct eustall_trust *trust)
{
	struct units units EUSTALL_CLEANUP(units_deinit) = { 0 };
	EUSTALL_FOR_EACH(outlier, eustall_select_outliers(store))
		if (!outlier->follows_host)
			EUSTALL_TRY(add_outlier(&units, outlier));
	EUSTALL_SORT(&units.all, weightiest_first);
	for (int gpus = 0; gpus <= 1; gpus++) {
		struct eustall_phrase_list list = { 0 };
		for (size_t i = 0; i < units.all.count; i++)
			if (units.all.items[i].is_gpu == gpus)
				eustall_phrase_list_add(&list, "%s", units.all.items[i].text.text);
		if (list.count)
			eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_OUTLIERS,
					  "%s that stand out: %s.", gpus ? "GPUs" : "Hosts",
					  eustall_phrase_list_join(&list).text);
	}
	return NULL;
}
