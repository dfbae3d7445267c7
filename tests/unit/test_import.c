#include "unit.h"

#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/limits.h"
#include "import/import.h"
#include "import/values.h"

#define MONITOR_HEADER "offset,sbid_count\n"

static const char *const examples[] = {
	"unitrace-u1.csv", "unitrace-u2.csv",	"unitrace-u4-xe2.csv", "unitrace-u4-xe2-short.csv",
	"unitrace-u5.csv", "intel-monitor.csv", "iaprof.txt",
};

static struct eustall_error *import(const void *text, size_t size, struct eustall_imported **ret)
{
	int fd EUSTALL_AUTO(close) = memfd_create("input", 0);
	assert_ok(eustall_write_all(fd, "input", text, size));
	return eustall_import_profile(fd, "input", ret);
}

/* NULL if the text is refused. */
static struct eustall_imported *try_import(const void *text, size_t size)
{
	struct eustall_imported *profile;
	eustall_error_destroy(import(text, size, &profile));
	return profile;
}

static void read_example(const char *name, struct eustall_buffer *text)
{
	char path[4096];
	snprintf(path, sizeof(path), "%s/imports/%s", TEST_DATA, name);
	assert_ok(eustall_read_file(path, 1 << 20, text));
}

static const char *kernel_of(const struct eustall_imported *profile, size_t row)
{
	uint32_t kernel = profile->rows.items[row].kernel;
	return kernel == EUSTALL_NOT_FOUND
		       ? ""
		       : eustall_intern_key(&profile->strings, profile->kernels.items[kernel].name);
}

static bool have_same_rows(const struct eustall_imported *a, const struct eustall_imported *b)
{
	bool same = a->rows.count == b->rows.count;
	for (size_t i = 0; same && i < a->rows.count; i++)
		same = strcmp(kernel_of(a, i), kernel_of(b, i)) == 0 &&
		       a->rows.items[i].position == b->rows.items[i].position &&
		       memcmp(&a->rows.items[i].counts, &b->rows.items[i].counts,
			      sizeof(struct eustall_counts)) == 0;
	return same;
}

static bool admits_a_cut(const struct eustall_imported *profile)
{
	return profile->caveat && strstr(profile->caveat, "cut off");
}

TEST(a_cut_at_any_byte_is_refused_or_admitted_or_costs_nothing_of_its_line)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(examples); i++) {
		struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
		read_example(examples[i], &text);
		for (size_t size = 1; size < text.size; size++) {
			struct eustall_imported *cut EUSTALL_AUTO(eustall_imported_destroy) =
				try_import(text.data, size);
			if (!cut || admits_a_cut(cut))
				continue;
			size_t line_end = size + strcspn((char *)text.data + size - 1, "\n");
			struct eustall_imported *whole EUSTALL_AUTO(eustall_imported_destroy) =
				try_import(text.data, line_end);
			if (whole && !have_same_rows(cut, whole))
				fail_msg("%s is misread when cut to %zu bytes", examples[i], size);
		}
	}
}

TEST(console_text_at_any_byte_of_a_table_is_refused_or_changes_nothing)
{
	static const char console[] = "[info] step finished\n";
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(examples); i++) {
		struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
		read_example(examples[i], &text);
		struct eustall_imported *clean EUSTALL_AUTO(eustall_imported_destroy) = NULL;
		assert_ok(import(text.data, text.size, &clean));
		/* The text of iaprof's strings, which come first, may be anything. */
		const char *interval = strstr((char *)text.data, "interval\t");
		for (size_t at = interval ? (size_t)(interval - (char *)text.data) : 0;
		     at <= text.size; at++) {
			struct eustall_buffer mixed EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
			eustall_buffer_put(&mixed, text.data, at);
			eustall_buffer_put(&mixed, console, strlen(console));
			eustall_buffer_put(&mixed, text.data + at, text.size - at);
			struct eustall_imported *torn EUSTALL_AUTO(eustall_imported_destroy) =
				try_import(mixed.data, mixed.size);
			bool is_between_lines = !at || text.data[at - 1] == '\n';
			if (torn ? !have_same_rows(torn, clean) : is_between_lines)
				fail_msg("%s is misread with text at byte %zu", examples[i], at);
		}
	}
}

static struct eustall_error *count_of(const char *text, uint64_t *ret)
{
	return eustall_value_to_count(eustall_chars_of(text), "it", ret);
}

TEST(counts_may_be_grouped_or_have_a_zero_fraction)
{
	static const char *const spellings[] = {
		"1234000",	"1,234,000",	       "1.234.000",    "1 234 000",
		"1'234'000",	"1\u202f234\u202f000", "1234000.0",    "1234000,000",
		"1,234,000.00", "1.234.000,00",	       "1.234000E+06",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(spellings); i++) {
		uint64_t count;
		assert_ok(count_of(spellings[i], &count));
		assert_int_equal(count, 1234000);
	}
}

TEST(counts_that_are_rounded_or_ambiguous_are_refused)
{
	static const char *const inexact[] = { "1.23E+11", "12.5", "0.035", "1234,567", "-4",
					       "1,23,456", "NaN",  "0x10",  "1,234.567" };
	uint64_t count;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(inexact); i++)
		assert_fails_with(count_of(inexact[i], &count), "not an exact whole number");
	assert_fails_with(count_of("8.000", &count), "could be 8 or a thousand times that");
	assert_fails_with(count_of("9223372036854775808", &count), "past the limit");
	assert_fails_with(count_of("18446744073709551617", &count), "past the limit");
}

TEST(lines_may_straddle_reads_in_any_encoding)
{
	enum {
		ROWS = 30000
	};
	for (int width = 1; width <= 2; width++) {
		struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
		eustall_buffer_put(&text, "\xff\xfe", width == 2 ? 2 : 0);
		/* Rows of an odd length, so that some read ends between CR and LF. */
		for (int row = 0; row <= ROWS + 1; row++) {
			const char *line = !row		 ? MONITOR_HEADER
					   : row <= ROWS ? "0x100,3\r\n"
							 : "0x8,x";
			for (const char *c = line; *c; c++)
				eustall_buffer_put_le(&text, (uint8_t)*c, width);
		}
		struct eustall_imported *profile EUSTALL_AUTO(eustall_imported_destroy) = NULL;
		assert_fails_with(import(text.data, text.size, &profile), "line 30002:");
		assert_ok(import(text.data, text.size - 5 * width, &profile));
		assert_int_equal(profile->rows.items[0].counts.of[EUSTALL_REASON_SBID], 3 * ROWS);
	}
}

static struct eustall_error *import_repeated(const char *start, const char *piece, size_t count,
					     const char *end, struct eustall_imported **ret)
{
	struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put(&text, start, strlen(start));
	for (size_t i = 0; i < count; i++)
		eustall_buffer_put(&text, piece, strlen(piece));
	eustall_buffer_put(&text, end, strlen(end));
	return import(text.data, text.size, ret);
}

TEST(input_past_a_limit_is_refused)
{
	static const char named[] = "Kernel,IP[Address],Active[Events]\n";
	struct eustall_imported *profile EUSTALL_AUTO(eustall_imported_destroy) = NULL;
	assert_fails_with(
		import_repeated(named, "k", EUSTALL_MAX_NAME_BYTES + 1, ",0x8,1\n", &profile),
		"bytes in a name");
	assert_fails_with(
		import_repeated(named, "12345678", EUSTALL_MAX_LINE_BYTES / 8 + 1, "", &profile),
		"line 2 is longer than the limit");
	assert_fails_with(
		import_repeated(MONITOR_HEADER, "0x8,4611686018427387904\n", 2, "", &profile),
		"line 3: the counts add up to more");

	char line[1025] = { [1023] = '\n' };
	memset(line, '.', 1023);
	assert_fails_with(import_repeated("", line, EUSTALL_MAX_PREAMBLE_BYTES / 1024,
					  MONITOR_HEADER, &profile),
			  "no stall data starts within the limit");
	assert_ok(import_repeated(named, "k", EUSTALL_MAX_NAME_BYTES, ",0x8,1\n", &profile));
	assert_int_equal(strlen(kernel_of(profile, 0)), EUSTALL_MAX_NAME_BYTES);
}

TEST(a_huge_binary_file_is_foreign_without_being_read)
{
	int fd EUSTALL_AUTO(close) = memfd_create("input", 0);
	assert_int_equal(ftruncate(fd, (off_t)1 << 42), 0);
	struct eustall_imported *profile;
	assert_ok(eustall_import_profile(fd, "input", &profile));
	assert_null(profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_cut_at_any_byte_is_refused_or_admitted_or_costs_nothing_of_its_line),
		cmocka_unit_test(console_text_at_any_byte_of_a_table_is_refused_or_changes_nothing),
		cmocka_unit_test(counts_may_be_grouped_or_have_a_zero_fraction),
		cmocka_unit_test(counts_that_are_rounded_or_ambiguous_are_refused),
		cmocka_unit_test(lines_may_straddle_reads_in_any_encoding),
		cmocka_unit_test(input_past_a_limit_is_refused),
		cmocka_unit_test(a_huge_binary_file_is_foreign_without_being_read),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
