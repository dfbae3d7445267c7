#include "judge/notices.h"

#include <stdio.h>
#include <string.h>

#include "gpu/gt.h"
#include "store/run.h"

#define IGC_PACKAGES "(package libigc2 or intel-igc-core-2)"

/* $1 and $2 stand for the parts of the detail. A kind that is not here has a sentence as detail. */
static const struct {
	const char *kind;
	const char *sentence;
} sentences[] = {
	{ "repeated_input", "$1 was given more than once, and is counted once." },
	{ "repeated_trace", "$1 and $2 hold the same trace; only $1 is counted." },
	{ "no_kernel_matches", "No sampled kernel matches '$1'; * stands for any text." },
	{ "nearest_kernels",
	  "No sampled kernel matches '$1'; * stands for any text. The nearest: $2." },
	{ "unused_code",
	  "No sample falls in the code given as $1; is it from the same run, and at the right address?" },
	{ "unused_dumps", "$1 had no effect: no kernel of this report lacked its instructions." },
	{ "unused_frames", "$1 had no effect: there are no CPU stacks; record with -g." },
	{ "unused_own_code",
	  "--own-code had no effect: no source file of this report has '$1' in its path." },
	{ "unused_library_code",
	  "--library-code had no effect: no source file of this report has '$1' in its path." },
	{ "wrapped_functor",
	  "Some kernels are labelled by a line of $1, which calls a functor of yours. If that file only launches them, analyze the trace with --library-code $1 to get the functor's line." },
	{ "named_code_missing",
	  "--module and --asm-dir have no code with the name of some kernels." },
	{ "named_code_stale",
	  "The code given for some kernels is of another build, as their samples fall inside its instructions; it is not used." },
	{ "named_code_ambiguous",
	  "Several builds that were given fit the samples of one kernel; none is used. Give only the one that ran." },
	{ "unusable_modules", "Samples in $1 recorded modules have no names ($2)." },
	{ "range_past_end", "$1 ends at $2 s, before the range of --time." },
	{ "sampling_off", "$1 " EUSTALL_SAMPLING_OFF_WARNING "." },
	{ "unknown_gpu", "No instructions or causes for code that was compiled for a GPU that "
			 "eustall does not know." },
	{ "disassembler_missing",
	  "For instructions and causes, install libiga64 " IGC_PACKAGES "." },
	{ "disassembler_too_old",
	  "For instructions and causes on $1, install a newer libiga64 " IGC_PACKAGES "." },
	{ "disassembler_not_started",
	  "No instructions or causes: no process could be started for the disassembler." },
	{ "disassembler_failed",
	  "No instructions or causes for some kernels: libiga64 cannot decode their code." },
	{ "dump_missing", "--asm-dir has no dump of some kernels." },
	{ "dump_stale",
	  "--asm-dir has dumps of another build of some kernels; they are not used." },
	{ "dump_ambiguous", "--asm-dir has differing dumps that fit one kernel; none is used." },
	{ "shader_damaged",
	  "No instructions or causes for $1: other output is mixed into a line, the dump stops early, or its Mesa is too new. A plain 'eustall record -- ./app' captures the shaders, and needs no dump." },
	{ "dumps_unreadable", "--asm-dir: $1." },
	{ "lines_lost",
	  "$1 was edited, and a version of it is not at hand, so it is compared as a whole. To compare its lines, record with --embed-source, or keep a copy beneath --source-dir." },
	{ "lines_damaged",
	  "Some kernels have no source lines: their module's debug information is damaged." },
	{ "lines_distrusted",
	  "Some instructions are shown without a line, because the compiler gave them a wrong one or lost the call that they belong to. That is usual for matrix multiplies and block loads; see eustall-symbols(7)." },
	{ "lines_generated",
	  "Some kernels have no source lines, because a library such as oneDNN generated them as machine code." },
	{ "lines_of_shaders", "Shaders have no source lines, because Mesa keeps none." },
	{ "lines_missing",
	  "Some kernels have no source lines: for OpenCL C, build them with -gline-tables-only; for other compilers, see eustall-symbols(7)." },
	{ "lines_missing_sycl",
	  "Some SYCL kernels have no source lines: compile and link them with -O2 -g." },
	{ "lines_missing_openmp",
	  "Some OpenMP kernels have no source lines: compile and link them with -O2 -g." },
};

static char *fill_in(const char *sentence, const char *detail)
{
	const char *separator =
		strstr(sentence, "$2") ? strchr(detail, EUSTALL_DETAIL_SEPARATOR) : NULL;
	int first_length = (int)(separator ? (size_t)(separator - detail) : strlen(detail));
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		return NULL;
	for (; *sentence; sentence++) {
		if (*sentence != '$')
			fputc(*sentence, out);
		else if (*++sentence == '1')
			fprintf(out, "%.*s", first_length, detail);
		else if (separator)
			fputs(separator + 1, out);
	}
	if (fclose(out) != 0)
		free(EUSTALL_TAKE(text));
	return text;
}

char *eustall_notice_text(const struct eustall_notice_row *notice)
{
	const char *detail = eustall_or_empty(notice->detail);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(sentences); i++)
		if (strcmp(eustall_or_empty(notice->kind), sentences[i].kind) == 0)
			return fill_in(sentences[i].sentence, detail);
	return strdup(detail);
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

struct eustall_error *eustall_notices_collect(struct eustall_store *store,
					      struct eustall_notices *notices)
{
	EUSTALL_FOR_EACH(notice, eustall_select_notices(store)) {
		EUSTALL_TRY(EUSTALL_RESERVE(&notices->texts, 1));
		char *text = eustall_notice_text(notice);
		if (!text)
			return eustall_error_nomem();
		notices->texts.items[notices->texts.count++] = text;
	}
	EUSTALL_SORT(&notices->texts, compare_texts);
	/* A version 1 database has only the words of a notice that its trace gives again. */
	size_t count = 0;
	for (size_t i = 0; i < notices->texts.count; i++) {
		char *text = notices->texts.items[i];
		if (count && strcmp(text, notices->texts.items[count - 1]) == 0)
			free(text);
		else
			notices->texts.items[count++] = text;
	}
	notices->texts.count = count;
	return eustall_store_check(store);
}

void eustall_notices_deinit(struct eustall_notices *notices)
{
	for (size_t i = 0; i < notices->texts.count; i++)
		free(notices->texts.items[i]);
	free(notices->texts.items);
}
