#include "judge/work.h"

#include "gpu/product.h"
#include "store/launches.h"
#include "view/obstacles.h"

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
		return eustall_phrase("%s", "");
	size_t prefix = 0;
	for (; prefix + 1 < EUSTALL_ARRAY_SIZE(prefixes) && amount >= 999.5; prefix++)
		amount /= 1000;
	return eustall_phrase("%.3g %s%s", amount, prefixes[prefix], unit);
}

static struct eustall_phrase list_amounts(const struct eustall_work *work)
{
	struct eustall_phrase_list parts = { 0 };
	if (!isnan(work->loaded_bytes))
		eustall_phrase_list_add(&parts, "loads %s",
					eustall_phrase_amount(work->loaded_bytes, "B").text);
	if (!isnan(work->stored_bytes))
		eustall_phrase_list_add(&parts, "stores %s",
					eustall_phrase_amount(work->stored_bytes, "B").text);
	if (!isnan(work->flops))
		eustall_phrase_list_add(&parts, "does %s",
					eustall_phrase_amount(work->flops, "FLOP").text);
	return eustall_phrase_list_join(&parts);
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

struct eustall_phrase eustall_phrase_work(struct eustall_store *store,
					  const struct eustall_kernel_view *view, bool names_kernel)
{
	const struct eustall_work *work = &view->work;
	const char *reason = eustall_obstacles[work->obstacle].reason;
	struct eustall_phrase launch = eustall_phrase("launch");
	if (names_kernel)
		eustall_phrase_append(&launch, " of %s",
				      eustall_phrase_name(view->kernel.label).text);
	if (!eustall_has_work(work))
		return eustall_phrase("The work of a %s is unknown, because %s.", launch.text,
				      eustall_or_empty(reason));
	struct eustall_phrase text =
		eustall_phrase("A %s %s.", launch.text, list_amounts(work).text);
	struct eustall_rates rates = eustall_rates_of(store, view);
	append_rates(&text, rates);
	if (reason)
		eustall_phrase_append(&text, " The rest is unknown, because %s.", reason);
	if (rates.bytes_per_s > 0)
		eustall_phrase_append(&text, " " EUSTALL_RATE_CAVEAT);
	else if (work->loaded_bytes > 0 || work->stored_bytes > 0)
		eustall_phrase_append(&text, " " EUSTALL_BYTES_CAVEAT);
	return text;
}
