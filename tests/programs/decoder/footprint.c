/*
 * The registers that an instruction reads and writes, against libiga64's analysis of dependencies.
 * That comes only as a comment, such as "// d:{r5:2,r7[0-3,8]} // s0:{r9}, s-pr:{f0[2-3]}".
 */
#include <stdlib.h>
#include <string.h>

#include "compare.h"

#define PRINT_DEPENDENCIES 0x20
/* It leaves out the further general registers of Xe3p. */
#define REGISTERS 256

/* Of the general registers, one bit for each byte. */
struct bytes {
	uint64_t of[REGISTERS];
};

static void add(struct bytes *set, size_t first, size_t count)
{
	for (size_t i = first; i < first + count && i / EUSTALL_REGISTER_BYTES < REGISTERS; i++)
		set->of[i / EUSTALL_REGISTER_BYTES] |= UINT64_C(1) << i % EUSTALL_REGISTER_BYTES;
}

/* `text` follows the r of a register's name. */
static void add_printed(struct bytes *set, char *text)
{
	size_t place = strtoul(text, &text, 10) * EUSTALL_REGISTER_BYTES;
	if (*text != '[') {
		size_t count = *text == ':' ? strtoul(text + 1, NULL, 10) : 1;
		add(set, place, count * EUSTALL_REGISTER_BYTES);
		return;
	}
	do {
		size_t first = strtoul(text + 1, &text, 10);
		size_t last = *text == '-' ? strtoul(text + 1, &text, 10) : first;
		add(set, place + first, last - first + 1);
	} while (*text == ',');
}

static void ask(const struct view *view, struct bytes *reads, struct bytes *writes)
{
	char text[4096] = "";
	ASK(view, get_inst_syntax, text, sizeof(text), PRINT_DEPENDENCIES, NULL, NULL);
	for (char *line = text, *end; strncmp(line, "// ", 3) == 0; line = end + 1) {
		end = strchrnul(line, '\n');
		for (char *next = line + 1; next < end; next++) {
			if (*next == 'r' && (next[-1] == '{' || next[-1] == ','))
				add_printed(line[3] == 'd' ? writes : reads, next + 1);
		}
	}
}

/* Our spans include the gaps of a stride. Only a write that is not partial promises every byte. */
static void compare_uses(const struct subject *subject, const char *what,
			 const struct eustall_register_use *uses, size_t count, bool are_writes,
			 const struct bytes *theirs)
{
	struct bytes spanned = { 0 }, promised = { 0 };
	for (size_t i = 0; i < count; i++) {
		if (uses[i].is_indirect)
			return;
		add(&spanned, uses[i].span.place, uses[i].span.bytes);
		if (are_writes && !uses[i].is_partial)
			add(&promised, uses[i].span.place, uses[i].span.bytes);
	}
	for (int i = 0; i < REGISTERS; i++) {
		if (!spanned.of[i] != !theirs->of[i] || theirs->of[i] & ~spanned.of[i] ||
		    promised.of[i] & ~theirs->of[i])
			expect(subject, what, i, -1);
	}
}

void compare_footprint(const struct subject *subject, const struct view *view)
{
	struct bytes reads = { 0 }, writes = { 0 };
	ask(view, &reads, &writes);
	struct eustall_footprint ours;
	eustall_instruction_footprint(&subject->instruction, &ours);
	compare_uses(subject, "register read amiss", ours.reads, ours.read_count, false, &reads);
	compare_uses(subject, "register written amiss", ours.writes, ours.write_count, true,
		     &writes);
}
