/* The writer's short cuts against cJSON and printf(), which take none. */
#include "unit.h"

#include <cJSON.h>
#include <inttypes.h>
#include <math.h>

#include "render/json_writer.h"

static struct eustall_json json;
static char written[1 << 18];

static struct eustall_json *begin(bool for_html)
{
	json = (struct eustall_json){ fmemopen(written, sizeof(written), "w"), for_html };
	assert_non_null(json.out);
	return &json;
}

static void assert_written(const char *expected)
{
	assert_ok(eustall_json_finish(&json));
	assert_int_equal(fclose(json.out), 0);
	written[strcspn(written, "\n")] = '\0';
	assert_string_equal(written, expected);
}

/* Takes the item. */
static void assert_written_as(cJSON *item)
{
	char *expected = cJSON_PrintUnformatted(item);
	assert_written(expected);
	cJSON_Delete(item);
	free(expected);
}

static void check_around(double value)
{
	double values[14];
	for (int i = 0; i < 3; i++)
		value = nextafter(value, 0);
	for (int i = 0; i < 14; i += 2) {
		values[i] = value;
		values[i + 1] = -value;
		value = nextafter(value, INFINITY);
	}
	eustall_json_begin_array(begin(true), NULL);
	for (int i = 0; i < 14; i++)
		eustall_json_real(&json, NULL, values[i]);
	eustall_json_end_array(&json);
	assert_written_as(cJSON_CreateDoubleArray(values, 14));
}

TEST(reals_have_the_digits_that_cjson_gives_them)
{
	check_around(0);
	check_around(NAN);
	check_around(INFINITY);
	for (int exponent = -6; exponent < 18; exponent++)
		check_around(pow(10, exponent));
	/* These end in a 5, so that some lie halfway between two roundings. */
	for (int exponent = -20; exponent < 55; exponent++)
		for (int fraction = 0; fraction < 25; fraction++)
			check_around(ldexp(1, exponent) + ldexp(3, -fraction));
	unsigned short seed[3] = { 1, 2, 3 };
	for (int i = 0; i < 5000; i++) {
		check_around(pow(10, 22 * erand48(seed) - 6));
		check_around((double)nrand48(seed) / pow(10, i % 12));
	}
}

TEST(integers_are_exact_over_all_bits)
{
	for (uint64_t power = 1; power <= INT64_MAX; power *= 10) {
		const int64_t ten = (int64_t)power, values[] = { ten - 1, ten, -ten, INT64_MAX };
		for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(values); i++) {
			char expected[32];
			snprintf(expected, sizeof(expected), "%" PRId64, values[i]);
			eustall_json_int(begin(false), NULL, values[i]);
			assert_written(expected);
			snprintf(expected, sizeof(expected), "\"0x%" PRIx64 "\"", values[i]);
			eustall_json_hex(begin(false), NULL, values[i]);
			assert_written(expected);
		}
	}
}

TEST(every_ascii_byte_is_escaped_as_cjson_does_wherever_it_stands)
{
	for (int byte = 1; byte < 128; byte++) {
		for (size_t position = 0; position < 40; position++) {
			char text[41] = { 0 };
			memset(text, 'a', 40);
			text[position] = (char)byte;
			eustall_json_text(begin(false), NULL, text);
			assert_written_as(cJSON_CreateString(text));
		}
	}
}

TEST(text_cannot_end_a_script_or_steer_a_terminal)
{
	eustall_json_text(begin(true), NULL, "</script>");
	assert_written("\"\\u003c/script>\"");
	eustall_json_text(begin(false), NULL, "\xc2\x9b \xff é");
	assert_written("\"\\u009b \xef\xbf\xbd é\"");
}

TEST(a_text_longer_than_the_buffer_is_whole)
{
	static char text[3 * sizeof(json.sink.bytes)];
	for (size_t i = 0; i + 1 < sizeof(text); i++)
		text[i] = (char)('a' + i % 23);
	eustall_json_text(begin(false), NULL, text);
	assert_written_as(cJSON_CreateString(text));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reals_have_the_digits_that_cjson_gives_them),
		cmocka_unit_test(integers_are_exact_over_all_bits),
		cmocka_unit_test(every_ascii_byte_is_escaped_as_cjson_does_wherever_it_stands),
		cmocka_unit_test(text_cannot_end_a_script_or_steer_a_terminal),
		cmocka_unit_test(a_text_longer_than_the_buffer_is_whole),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
