#include "base/source_text.h"

#include "base/bytes.h"

struct eustall_chars eustall_source_start(const char *text)
{
	struct eustall_chars rest = eustall_chars_of(text);
	eustall_chars_skip(&rest, "\xef\xbb\xbf");
	return rest;
}

struct eustall_chars eustall_source_line(struct eustall_chars *rest)
{
	struct eustall_chars line = { rest->start, rest->start + strcspn(rest->start, "\r\n") };
	rest->start = line.end;
	eustall_chars_skip(rest, "\r");
	eustall_chars_skip(rest, "\n");
	return line;
}

struct eustall_error *eustall_source_digest(const char *text, struct eustall_digest *ret)
{
	struct eustall_buffer lines EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct eustall_chars rest = eustall_source_start(text);
	eustall_buffer_reserve(&lines, eustall_chars_size(rest) + 1);
	size_t size = 0;
	while (eustall_chars_size(rest)) {
		struct eustall_chars line = eustall_source_line(&rest);
		eustall_buffer_put(&lines, line.start, eustall_chars_size(line));
		eustall_buffer_put(&lines, "\n", 1);
		size = eustall_chars_size(line) ? lines.size : size;
	}
	EUSTALL_TRY(eustall_buffer_check(&lines));
	*ret = eustall_digest_of(lines.data, size);
	return NULL;
}
