/*
 * Whether another process's samples can have fallen on the program's shaders. Each of Mesa's
 * drivers fills every process's heap from the same address, and a sample does not tell its process.
 */
#include "gpu/stage.h"
#include "judge/trust/statements.h"
#include "store/coverage.h"

/* A share of the samples in shaders. Fewer can be of a shader that was captured late. */
#define NOTABLE_STRAYS 0.01

bool eustall_has_strays(struct eustall_store *store)
{
	const struct eustall_overview_row *run = eustall_store_overview(store);
	return run->shader_samples && run->stray_share > NOTABLE_STRAYS;
}

static const char *driver_of(const struct eustall_coverage_row *covered)
{
	if (covered->least_shader_source == EUSTALL_SHADER_OF_GALLIUM)
		return "OpenGL or rusticl";
	return covered->most_shader_source > 0 &&
			       covered->most_shader_source < EUSTALL_SHADER_OF_GALLIUM
		       ? "Vulkan"
		       : "the same driver";
}

static struct eustall_phrase describe_suspects(const struct eustall_overview_row *run,
					       const struct eustall_coverage_row *covered)
{
	struct eustall_phrase text = { 0 };
	if (run->had_other_clients && covered->other_busy_ns > 0 && run->sampled_ns > 0)
		text = eustall_phrase("Other processes worked for up to %s of the time. ",
				      eustall_phrase_share((int64_t)fmin(covered->other_busy_ns,
									 (double)run->sampled_ns),
							   run->sampled_ns)
					      .text);
	if (covered->has_unseen_display)
		eustall_phrase_append(
			&text,
			"A display was on, and its compositor, if any, was hidden from the recorder. ");
	return text;
}

void eustall_trust_shaders(struct eustall_store *store, struct eustall_trust *trust)
{
	const struct eustall_overview_row *run = eustall_store_overview(store);
	if (!run->shader_samples)
		return;
	struct eustall_coverage_row covered = eustall_store_coverage(store);
	bool has_strays = eustall_has_strays(store);
	if (!run->had_other_clients && !covered.has_unseen_display && !has_strays)
		return;
	struct eustall_phrase text = describe_suspects(run, &covered);
	if (has_strays)
		eustall_phrase_append(
			&text,
			"%s of the samples near the program's shaders lie beside them, where another process would have its own. ",
			eustall_phrase_share((int64_t)(run->stray_share * INT32_MAX), INT32_MAX)
				.text);
	eustall_trust_say(
		trust,
		run->had_other_clients || has_strays ? EUSTALL_SEVERITY_WARNING
						     : EUSTALL_SEVERITY_NOTE,
		EUSTALL_TOPIC_SHARED_ADDRESSES,
		"%sIf another process uses %s too, its shaders have the same addresses, and its samples can count as the program's.",
		text.text, driver_of(&covered));
}
