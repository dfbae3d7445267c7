#include "judge/findings/subject.h"

#include "judge/summary.h"
#include "store/run.h"

struct eustall_peak eustall_subject_peak(const struct eustall_subject *subject)
{
	const struct eustall_kernel_view *view = subject->view;
	const struct eustall_view_place *places = view->places.items;
	struct eustall_peak peak = { .place = places };
	memset(subject->line_sums, 0, view->places.count * sizeof(*subject->line_sums));
	for (size_t i = 0; i < view->places.count; i++)
		subject->line_sums[subject->lines[i]] += subject->chosen[i];
	int64_t *before = subject->chosen, most = 0;
	for (size_t i = 0; i < view->places.count; i++) {
		int64_t samples = subject->chosen[i], line = subject->line_sums[subject->lines[i]];
		if (line > peak.line_samples || (line == peak.line_samples && samples > most)) {
			peak.place = &places[i];
			peak.line_samples = line;
			most = samples;
		}
		before[i] = peak.samples;
		peak.samples += samples;
	}
	before[view->places.count] = peak.samples;
	/* The loops with more than half lie within each other, and the inner ones come later. */
	const struct eustall_view_loop *innermost = NULL;
	EUSTALL_FOR_EACH_ITEM(loop, &view->loops)
		if (before[eustall_view_seek(view, loop->end_offset + 1)] -
			    before[eustall_view_seek(view, loop->start_offset)] >
		    peak.samples / 2)
			innermost = loop;
	peak.scope = eustall_scope_of(view, innermost);
	return peak;
}

int64_t eustall_subject_group_items(const struct eustall_subject *subject)
{
	const struct eustall_geometry_row *shape = subject->geometry;
	const struct eustall_kernel_total_row *kernel = subject->kernel;
	double items =
		shape && shape->size_x > 0
			? (double)shape->size_x * (double)shape->size_y * (double)shape->size_z
			: (double)kernel->group_x * (double)kernel->group_y *
				  (double)kernel->group_z;
	return items > 0 && items <= UINT16_MAX ? (int64_t)items : 0;
}

bool eustall_subject_may_fill(const struct eustall_subject *subject, double times)
{
	const struct eustall_geometry_row *shape = subject->geometry;
	return !shape || shape->threads == EUSTALL_NULL || shape->capacity_threads <= 0 ||
	       (double)shape->threads >= times * (double)shape->capacity_threads;
}

bool eustall_subject_may_read_entry(const struct eustall_subject *subject)
{
	bool may_read = false, has_read = false, was_launched = false;
	EUSTALL_FOR_PLACES(place, &subject->body) {
		const struct eustall_view_operation *operation =
			eustall_view_operation(subject->view, place);
		bool is_entry = place->class == EUSTALL_CLASS_GLOBAL_LOAD && !operation->loop &&
				!operation->reads_descriptor &&
				eustall_has_one_address(&operation->access),
		     has_run = operation->access.basis == EUSTALL_BASIS_LAUNCH;
		may_read |= is_entry;
		has_read |= is_entry && has_run;
		was_launched |= has_run;
	}
	/* Mesa has such a load for gl_NumWorkGroups, which only an indirect dispatch runs. */
	return eustall_is_shader(subject->view) && was_launched ? has_read : may_read;
}

struct eustall_finding eustall_finding_about(const struct eustall_subject *subject,
					     const char *kind, int64_t samples,
					     struct eustall_cure cure)
{
	struct eustall_phrase words = eustall_phrase_cure(cure, subject->view);
	return (struct eustall_finding){
		.kind = kind,
		.kernel_id = subject->kernel->id,
		.offset = EUSTALL_NULL,
		.file_id = EUSTALL_NULL,
		.line = EUSTALL_NULL,
		.column = EUSTALL_NULL,
		.samples = samples,
		.address = EUSTALL_NULL,
		.class = EUSTALL_UNKNOWN_CLASS,
		.loop_offset = EUSTALL_NULL,
		.cure_id = *words.text ? cure.id : EUSTALL_NO_CURE,
		.cure = words,
	};
}

void eustall_finding_place(struct eustall_finding *finding, const struct eustall_view_place *place,
			   struct eustall_view_frame site)
{
	finding->offset = place->offset;
	finding->file_id = site.file->id;
	finding->line = eustall_value_if(site.file->path && site.line, site.line);
}

void eustall_finding_summarize(struct eustall_finding *finding, const struct eustall_scope *scope)
{
	if (!scope->summary->is_known || (!scope->loop && scope->view->loops.count))
		return;
	finding->summary = eustall_phrase_summary(scope->view, scope->summary,
						  scope->loop ? &scope->loop->run : NULL);
	finding->loop_offset = scope->loop ? scope->loop->start_offset : EUSTALL_NULL;
}

void eustall_finding_add_registers(const struct eustall_subject *subject,
				   struct eustall_finding *finding)
{
	const struct eustall_kernel_total_row *kernel = subject->kernel;
	const char *knob = eustall_cure_knob(EUSTALL_CURE_FEWER_REGISTERS, subject->view->origin);
	int live = subject->view->body.live_registers;
	if (live <= EUSTALL_FITS_SMALL_FILE || kernel->registers <= EUSTALL_SMALL_FILE)
		return;
	eustall_phrase_append(&finding->explanation, "%sneeds its %s registers, with up to %d live",
			      *finding->explanation.text ? "; the kernel " : "",
			      eustall_phrase_count(kernel->registers).text, live);
	if (kernel->simd_width == 32 && knob)
		eustall_phrase_append(
			&finding->explanation,
			" at SIMD32, so 128 (%s) could hold it only at SIMD16, and may spill even then",
			knob);
}

static struct eustall_finding in_own_terms(const struct eustall_subject *subject,
					   struct eustall_finding finding)
{
	const struct eustall_kernel_view *view = subject->view;
	const char *predicate = finding.statement.text + strlen(subject->prefix.text);
	finding.statement = eustall_phrase("%s%s", subject->prefix.text,
					   eustall_in_terms_of(view, predicate).text);
	finding.subject = eustall_in_terms_of(view, finding.subject.text);
	finding.explanation = eustall_in_terms_of(view, finding.explanation.text);
	finding.evidence = eustall_in_terms_of(view, finding.evidence.text);
	if (view->kernel.shader_source == EUSTALL_SHADER_OF_DRIVER)
		eustall_phrase_append(&finding.statement, " (in the driver's own code)");
	else if (view->origin == EUSTALL_ORIGIN_LIBRARY)
		eustall_phrase_append(&finding.statement, EUSTALL_IN_LIBRARY);
	return finding;
}

void eustall_finding_add(const struct eustall_subject *subject, double weight,
			 const struct eustall_finding *finding)
{
	struct eustall_findings *findings = subject->findings;
	if (findings->count == EUSTALL_MAX_FINDINGS &&
	    weight <= findings->weights[EUSTALL_MAX_FINDINGS - 1])
		return;
	findings->count += findings->count < EUSTALL_MAX_FINDINGS;
	size_t position = findings->count - 1;
	for (; position > 0 && findings->weights[position - 1] < weight; position--) {
		findings->items[position] = findings->items[position - 1];
		findings->weights[position] = findings->weights[position - 1];
	}
	findings->items[position] = in_own_terms(subject, *finding);
	findings->weights[position] = weight;
}

void eustall_subject_explain(struct eustall_subject *subject, const struct eustall_scope *scope,
			     unsigned reasons)
{
	struct eustall_sums all = subject->kernel->sums,
			    own = scope->loop ? eustall_view_loop_sums(scope->view, scope->loop)
					      : all;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (own.counts.of[reason] > all.counts.of[reason] / 2)
			subject->explained_reasons |= reasons & 1U << reason;
}

struct eustall_phrase eustall_subject_share(const struct eustall_subject *subject, int64_t samples)
{
	int own = eustall_whole_percent(samples, subject->kernel->sums.samples);
	int of_all = eustall_whole_percent(samples,
					   eustall_store_overview(subject->store)->sums.samples);
	struct eustall_phrase text = eustall_phrase("%s%d%% of %s samples", subject->prefix.text,
						    own, *subject->prefix.text ? "its" : "all");
	if (own != of_all)
		eustall_phrase_append(&text, " (%d%% of all)", of_all);
	return text;
}

struct eustall_phrase eustall_subject_count(const struct eustall_subject *subject, int64_t samples,
					    const char *what)
{
	return eustall_phrase("%s of %s samples are %s", eustall_phrase_count(samples).text,
			      eustall_phrase_count(subject->kernel->sums.samples).text, what);
}

struct eustall_phrase eustall_phrase_scope(const struct eustall_scope *scope)
{
	return scope->loop ? eustall_phrase_loop_name(scope->loop) : eustall_phrase("the kernel");
}
