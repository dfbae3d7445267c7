#include "judge/work.h"

#include "gpu/product.h"
#include "judge/operations.h"
#include "judge/terms.h"
#include "store/launches.h"

struct eustall_rates eustall_rates_of(struct eustall_store *store,
				      const struct eustall_kernel_view *view)
{
	const struct eustall_work *work = &view->work;
	if (!eustall_has_work(work))
		return (struct eustall_rates){ NAN, NAN, NAN };
	struct eustall_launch_mean_row mean = eustall_store_launch_mean(store, view->kernel.id);
	double time_s = mean.gpu_ns > 0 ? mean.gpu_ns / 1e9 : NAN;
	struct eustall_bandwidth memory = eustall_bandwidth_of(
		mean.pci_id > 0 && mean.pci_id <= UINT16_MAX ? (uint16_t)mean.pci_id : 0);
	bool is_of_one_stack = memory.stacks > 1 && mean.on_one_tile == 1;
	bool is_known = memory.stacks == 1 || (memory.stacks && mean.on_one_tile != EUSTALL_NULL);
	return (struct eustall_rates){
		(work->loaded_bytes + work->stored_bytes) / time_s, work->flops / time_s,
		is_known ? memory.bytes_per_s / (is_of_one_stack ? memory.stacks : 1) : NAN,
		is_of_one_stack
	};
}

struct eustall_phrase eustall_phrase_amount(double amount, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	if (isnan(amount))
		return eustall_phrase("unknown");
	size_t prefix = 0;
	for (; prefix + 1 < EUSTALL_ARRAY_SIZE(prefixes) && amount >= 999.5; prefix++)
		amount /= 1000;
	return eustall_phrase("%.3g %s%s", amount, prefixes[prefix], unit);
}

/* What is known goes into one list, and the names of the rest into another. */
static void list_amounts(const struct eustall_work *work, struct eustall_phrase_list *known,
			 struct eustall_phrase_list *unknown)
{
	const struct {
		double amount;
		const char *verb, *unit, *none, *noun;
	} figures[] = {
		{ work->loaded_bytes, "loads", "B", "nothing", "loads" },
		{ work->stored_bytes, "stores", "B", "nothing", "stores" },
		{ work->flops, "does", "FLOP", "no flops", "flops" },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(figures); i++) {
		double amount = figures[i].amount;
		if (isnan(amount))
			eustall_phrase_list_add(unknown, "%s", figures[i].noun);
		else
			eustall_phrase_list_add(
				known, "%s %s", figures[i].verb,
				amount > 0 ? eustall_phrase_amount(amount, figures[i].unit).text
					   : figures[i].none);
	}
}

static void append_rates(struct eustall_phrase *text, struct eustall_rates rates)
{
	struct eustall_phrase_list parts = { 0 };
	if (rates.flops_per_s > 0)
		eustall_phrase_list_add(&parts, "%s GFLOP/s",
					eustall_phrase_mean(rates.flops_per_s / 1e9).text);
	if (rates.bytes_per_s > 0)
		eustall_phrase_list_add(&parts, "%s GB/s",
					eustall_phrase_mean(rates.bytes_per_s / 1e9).text);
	if (parts.count)
		eustall_phrase_append(text, " That is %s", eustall_phrase_list_join(&parts).text);
	if (rates.bytes_per_s > 0 && rates.published_bytes_per_s > 0)
		eustall_phrase_append(text, "; the published bandwidth of %s memory is %s GB/s",
				      rates.is_of_one_stack ? "one stack's" : "the GPU's",
				      eustall_phrase_mean(rates.published_bytes_per_s / 1e9).text);
	if (parts.count)
		eustall_phrase_append(text, ".");
}

bool eustall_can_have_work(const struct eustall_kernel_view *view)
{
	return view->kernel.stage <= 0 || view->kernel.stage == EUSTALL_STAGE_COMPUTE;
}

struct eustall_phrase eustall_phrase_work_obstacle(const struct eustall_kernel_view *view)
{
	return eustall_phrase_obstacle(view, view->work.obstacle);
}

struct eustall_phrase eustall_phrase_work(struct eustall_store *store,
					  const struct eustall_kernel_view *view, bool names_kernel)
{
	const struct eustall_work *work = &view->work;
	if (!eustall_can_have_work(view))
		return eustall_phrase("%s", "");
	struct eustall_phrase reason = eustall_phrase_work_obstacle(view);
	struct eustall_phrase launch = eustall_in_terms_of(view, "launch");
	if (names_kernel)
		eustall_phrase_append(&launch, " of %s",
				      eustall_phrase_name(view->kernel.label).text);
	if (!eustall_has_work(work))
		return eustall_phrase("The work of a %s is unknown, because %s.", launch.text,
				      reason.text);
	struct eustall_phrase_list known = { 0 }, unknown = { 0 };
	list_amounts(work, &known, &unknown);
	struct eustall_phrase text =
		eustall_phrase("A %s %s.", launch.text, eustall_phrase_list_join(&known).text);
	struct eustall_rates rates = eustall_rates_of(store, view);
	append_rates(&text, rates);
	if (rates.bytes_per_s > 0)
		eustall_phrase_append(&text, " " EUSTALL_RATE_CAVEAT);
	else if (work->loaded_bytes > 0 || work->stored_bytes > 0)
		eustall_phrase_append(&text, " " EUSTALL_BYTES_CAVEAT);
	if (unknown.count)
		eustall_phrase_append(&text, " The count of its %s is unknown, because %s.",
				      eustall_phrase_list_join(&unknown).text, reason.text);
	return text;
}
