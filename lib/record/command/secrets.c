#include "command/secrets.h"

#include <ctype.h>
#include <string.h>

#include "base/bytes.h"

#define MASK "***"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
#define BLANKS " \t\n"
#define MAX_NAME_BYTES 200

/* In these lists, and in a spaced name, each word has a space on both sides. */
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct spaced_name {
	char text[2 * MAX_NAME_BYTES + 3];
};

/* "--hfToken2" gives " hf token ". Of a very long name, the end is kept. */
static struct spaced_name space_out(const char *name, size_t length)
{
	struct spaced_name spaced = { " " };
	char *end = spaced.text + 1;
	for (size_t i = length - EUSTALL_MIN(length, MAX_NAME_BYTES); i < length; i++) {
		unsigned char letter = name[i];
		bool is_hump = i && isupper(letter) && islower((unsigned char)name[i - 1]);
		if ((!isalpha(letter) || is_hump) && end[-1] != ' ')
			*end++ = ' ';
		if (isalpha(letter))
			*end++ = (char)tolower(letter);
	}
	if (end[-1] != ' ')
		*end = ' ';
	return spaced;
}

static bool has_any(const char *spaced, const char *const *words, bool at_end)
{
	for (; *words; words++) {
		size_t skipped = strlen(spaced) - EUSTALL_MIN(strlen(spaced), strlen(*words));
		if (strstr(spaced + (at_end ? skipped : 0), *words))
			return true;
	}
	return false;
}

static bool has_lower_case(const char *name, size_t length)
{
	return strcspn(name, "abcdefghijklmnopqrstuvwxyz") < length;
}

static bool is_secret(const char *name, size_t length)
{
	struct spaced_name spaced = space_out(name, length);
	/* Such as --token-file, --max-token-count and PWD. */
	if (strcmp(spaced.text, " pwd ") == 0 ||
	    has_any(spaced.text,
		    WORDS(" file ", " path ", " dir ", " count ", " size ", " length ", " len ",
			  " limit ", " budget ", " type "),
		    true))
		return false;
	/* Capitals cannot show where a word begins, as in DBPASS. */
	if (!has_lower_case(name, length) &&
	    has_any(spaced.text, WORDS("key ", "pass ", "auth "), true))
		return true;
	/* Those without a space in front also end words such as PGPASSWORD. */
	return has_any(spaced.text,
		       WORDS("token ", "secret ", "secrets ", "password ", "passwd ", "passphrase ",
			     "apikey ", " api key ", "accesskey ", " access key ", " private key ",
			     "secretkey ", "credential ", "credentials ", " authorization "),
		       false) ||
	       has_any(spaced.text,
		       WORDS(" key ", " pass ", " sshpass ", " pwd ", " auth ", " pat ", " cookie ",
			     " bearer "),
		       true);
}

/* As a shell would end the word, inside the quotes `open` if that is not 0. */
static const char *end_of_word(const char *text, char open)
{
	for (char quote = 0; *text && (quote || *text != open); text++) {
		if (*text == '\\' && text[1])
			text++;
		else if (quote ? *text == quote : *text == '"' || *text == '\'')
			quote = quote ? '\0' : *text;
		else if (!quote && !open && strchr(BLANKS ";&|", *text))
			break;
	}
	return text;
}

/* A line that is continued counts as a blank. */
static const char *skip_blanks(const char *text)
{
	while (strspn(text, BLANKS) || strncmp(text, "\\\n", 2) == 0)
		text++;
	return text;
}

/* Where the value of the name that ends at `end` begins, or NULL if none follows. */
static const char *find_value(const char *name, const char *end)
{
	/* As in JSON, an HTTP header, or env["TOKEN"] = 1. */
	const char *after = end + strspn(end, "\\\"']");
	const char *sign = after + strspn(after, " ");
	/* In a shell, "TOKEN= app" has an empty value. */
	if (*sign == '=' || *sign == ':')
		return sign + 1 + (*sign == ':' || sign > after ? strspn(sign + 1, " ") : 0);
	const char *next = skip_blanks(after);
	bool takes_word = *name == '-' || strncmp(name, "Bearer ", strlen("Bearer ")) == 0;
	return takes_word && next > after && strncmp(next, "--", 2) != 0 ? next : NULL;
}

/* In "Authorization: Bearer x" the secret is the second word. */
static const char *skip_scheme(const char *value)
{
	for (const char *const *word = WORDS("bearer ", "basic ", "token "); *word; word++)
		if (strncasecmp(value, *word, strlen(*word)) == 0)
			return skip_blanks(value + strlen(*word));
	return value;
}

/* The password of "://user:password@host" at `text`, or NULL. */
static const char *find_password(const char *text, const char **end)
{
	if (strncmp(text, "://", 3) != 0)
		return NULL;
	const char *user = text + 3;
	*end = memrchr(user, '@', strcspn(user, "/" BLANKS));
	const char *colon = *end ? memchr(user, ':', (size_t)(*end - user)) : NULL;
	/* A token can stand in the place of the user. */
	return colon ? colon + 1 : *end && text[-1] == 's' ? user : NULL;
}

/* Outside a script, a value takes the rest of the argument. */
static void put_masked(struct eustall_buffer *out, const char *text, bool is_script)
{
	char open_quote = 0;
	for (const char *at = text; *at;) {
		size_t length = strspn(at, NAME_CHARACTERS);
		const char *end = NULL;
		const char *value = length ? find_password(at + length, &end) : NULL;
		if (!value && length && is_secret(at, length)) {
			value = find_value(at, at + length);
			/* Neither a quote that closes the name nor a stray one encloses the value.
			 */
			bool is_closed =
				at[length] == open_quote || (value && *value == open_quote);
			char quote = is_closed ? '\0' : open_quote;
			end = !value	  ? NULL
			      : is_script ? end_of_word(skip_scheme(value), quote)
					  : value + strlen(value);
			open_quote = value ? quote : open_quote;
		}
		if (value && end > value) {
			eustall_buffer_put(out, at, (size_t)(value - at));
			eustall_buffer_put(out, MASK, strlen(MASK));
			at = end;
			continue;
		}
		if (*at == open_quote || (!open_quote && strchr("\"'", *at)))
			open_quote = open_quote ? '\0' : *at;
		eustall_buffer_put(out, at, EUSTALL_MAX(length, 1));
		at += EUSTALL_MAX(length, 1);
	}
	eustall_buffer_put(out, "", 1);
}

static bool is_bare_option(const char *word)
{
	return *word == '-' && !word[strspn(word, NAME_CHARACTERS)];
}

static bool takes_script(const char *word)
{
	return is_bare_option(word) && word[1] != '-' && word[strlen(word) - 1] == 'c';
}

struct eustall_error *eustall_mask_secrets(char *const *command, struct eustall_words *ret)
{
	struct eustall_buffer word EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (const char *before = ""; *command; before = *command++) {
		bool is_value = is_bare_option(before) && is_secret(before, strlen(before)) &&
				strncmp(*command, "--", 2) != 0;
		word.size = 0;
		put_masked(&word, is_value ? MASK : *command, takes_script(before));
		EUSTALL_TRY(eustall_buffer_check(&word));
		EUSTALL_TRY(eustall_words_add(ret, "%s", (const char *)word.data));
	}
	return NULL;
}

struct eustall_error *eustall_mask_secrets_in_text(const char *text, char **ret)
{
	struct eustall_buffer masked EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	put_masked(&masked, text, true);
	EUSTALL_TRY(eustall_buffer_check(&masked));
	*ret = (char *)EUSTALL_TAKE(masked.data);
	return NULL;
}

struct eustall_error *eustall_mask_frame(const char **frame, char room[EUSTALL_MAX_FRAME_BYTES])
{
	if (**frame != EUSTALL_FRAME_RANGE)
		return NULL;
	char *name EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_mask_secrets_in_text(*frame + 1, &name));
	snprintf(room, EUSTALL_MAX_FRAME_BYTES, "%c%s", EUSTALL_FRAME_RANGE, name);
	*frame = room;
	return NULL;
}
