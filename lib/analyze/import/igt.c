#include "import/igt.h"

#include "import/formats.h"

#define BLANKS " \t,;\""

/* The values below the first are the counts of enum eustall_reason. */
enum key {
	KEY_IP = EUSTALL_REASON_COUNT,
	KEY_EX_ID,
	KEY_END_FLAG,
	KEY_COUNT
};

#define ALL_KEYS ((1U << KEY_COUNT) - 1)
#define XE2_ONLY_KEYS (1U << EUSTALL_REASON_PS_DEP | 1U << KEY_EX_ID | 1U << KEY_END_FLAG)

struct eustall_igt {
	const char *name;
	struct eustall_lines lines;
	/** Of the first record, or EUSTALL_LAYOUT_COUNT before it. */
	enum eustall_layout layout;
	/** The record that the next read starts with. */
	struct eustall_record next;
	bool has_next;
	bool may_be_cut;
};

static const char *key_name(int key)
{
	static const char *const names[KEY_COUNT] = {
		[EUSTALL_REASON_PS_DEP] = "tdr",
		[KEY_IP] = "ip",
		[KEY_EX_ID] = "ex_id",
		[KEY_END_FLAG] = "end_flag",
	};
	return names[key] ? names[key] : eustall_reasons[key].name;
}

static uint64_t key_maximum(int key)
{
	if (key == KEY_IP)
		return (UINT64_C(1) << eustall_layouts[EUSTALL_LAYOUT_XE2].ip_bits) - 1;
	return key == KEY_EX_ID ? 7 : key == KEY_END_FLAG ? 1 : UINT8_MAX;
}

/* Also true of any piece of a record that was cut off or torn by other output. */
static bool is_like_a_record(const struct eustall_line *line)
{
	return strncasecmp(line->text + strspn(line->text, BLANKS), "ip: 0x", 6) == 0 ||
	       strcasestr(line->text, "inst_fetch:") || eustall_line_is_igt(line);
}

static struct eustall_chars take_word(const char **text, const char *ends)
{
	struct eustall_chars word = { *text, *text + strcspn(*text, ends) };
	*text = word.end;
	*text += **text == ':';
	*text += strspn(*text, BLANKS);
	return word;
}

static struct eustall_error *parse_pairs(const char *text, uint64_t *values, unsigned *ret_keys)
{
	*ret_keys = 0;
	for (text += strspn(text, BLANKS); *text;) {
		struct eustall_chars name = take_word(&text, ":" BLANKS);
		struct eustall_chars value = take_word(&text, BLANKS);
		int key = 0;
		while (key < KEY_COUNT && !eustall_value_is(name, key_name(key)))
			key++;
		if (key == KEY_COUNT || *ret_keys >> key & 1)
			return eustall_error_new("'%.*s' does not belong here: the record is cut "
						 "off, or other output ran into it",
						 EUSTALL_VALUE_SHOWN(name));
		bool is_number = key == KEY_IP ? eustall_value_has_0x(value) &&
							 eustall_value_to_hex(value, &values[key])
					       : eustall_value_to_decimal(value, &values[key]);
		if (!is_number || values[key] > key_maximum(key))
			return eustall_error_new("%s is '%.*s', which no record can hold",
						 key_name(key), EUSTALL_VALUE_SHOWN(value));
		*ret_keys |= 1U << key;
	}
	return NULL;
}

static struct eustall_error *parse_record(struct eustall_igt *igt, const struct eustall_line *line)
{
	uint64_t values[KEY_COUNT] = { 0 };
	unsigned keys;
	EUSTALL_TRY(parse_pairs(line->text, values, &keys));

	if (igt->layout == EUSTALL_LAYOUT_COUNT)
		igt->layout = keys & XE2_ONLY_KEYS ? EUSTALL_LAYOUT_XE2 : EUSTALL_LAYOUT_PVC;
	unsigned expected =
		igt->layout == EUSTALL_LAYOUT_PVC ? ALL_KEYS & ~XE2_ONLY_KEYS : ALL_KEYS;
	if (keys != expected)
		return eustall_error_new(
			"the record %s %s: it is cut off, or the file mixes layouts",
			keys & ~expected ? "has" : "lacks",
			key_name(__builtin_ctz(keys ^ expected)));
	/* Unlike Xe2's one-digit flag, a count at the end can lose digits unnoticed. */
	uint64_t last = values[EUSTALL_REASON_INST_FETCH];
	igt->may_be_cut = !line->terminated && igt->layout == EUSTALL_LAYOUT_PVC && last &&
			  last * 10 <= UINT8_MAX;

	igt->next = (struct eustall_record){
		.ip = values[KEY_IP],
		.ex_id = (uint8_t)values[KEY_EX_ID],
		.end_flag = values[KEY_END_FLAG],
	};
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		igt->next.counts[reason] = (uint8_t)values[reason];
	return NULL;
}

static struct eustall_error *advance(struct eustall_igt *igt)
{
	struct eustall_line line;
	struct eustall_error *error;
	do
		error = eustall_lines_next(&igt->lines, &line);
	while (!error && line.text && !is_like_a_record(&line));
	if (error)
		return eustall_error_wrap(error, "%s", igt->name);

	igt->has_next = line.text;
	error = igt->has_next ? parse_record(igt, &line) : NULL;
	return error ? eustall_error_wrap(error, "%s: line %zu", igt->name, line.number) : NULL;
}

struct eustall_error *eustall_igt_open(int fd, const char *name, struct eustall_igt **ret)
{
	*ret = NULL;
	enum eustall_text_format format;
	struct eustall_error *error = eustall_detect_format(fd, &format);
	if (error)
		return eustall_error_wrap(error, "%s", name);
	if (format == EUSTALL_TEXT_BINARY)
		return NULL;
	if (format == EUSTALL_TEXT_FOREIGN)
		return eustall_error_new("%s is text, but has no record from IGT's xe_eu_stall",
					 name);
	if (format != EUSTALL_TEXT_IGT)
		return eustall_error_new(
			"%s is another tool's profile, which has no records to import; "
			"give it to eustall analyze as it is",
			name);

	struct eustall_igt *igt EUSTALL_AUTO(eustall_igt_close) = malloc(sizeof(*igt));
	if (!igt)
		return eustall_error_nomem();
	*igt = (struct eustall_igt){ .name = name, .lines.fd = fd, .layout = EUSTALL_LAYOUT_COUNT };
	EUSTALL_TRY(advance(igt));
	*ret = EUSTALL_TAKE(igt);
	return NULL;
}

enum eustall_layout eustall_igt_layout(const struct eustall_igt *igt)
{
	return igt->layout;
}

struct eustall_error *eustall_igt_read(struct eustall_igt *igt, uint8_t *raw, size_t capacity,
				       size_t *ret)
{
	for (*ret = 0; *ret < capacity && igt->has_next; ++*ret) {
		eustall_record_encode(igt->layout, &igt->next, raw + *ret * EUSTALL_RECORD_BYTES);
		EUSTALL_TRY(advance(igt));
	}
	return NULL;
}

const char *eustall_igt_caveat(const struct eustall_igt *igt)
{
	return igt->may_be_cut ? EUSTALL_UNTERMINATED_CAVEAT : NULL;
}

void eustall_igt_close(struct eustall_igt *igt)
{
	if (!igt)
		return;
	eustall_lines_deinit(&igt->lines);
	free(igt);
}
