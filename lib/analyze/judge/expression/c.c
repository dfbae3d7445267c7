/*
 * Debug information points at one character of an expression: the start of a load or a call, a
 * member's name, or the operator of a store. The expression is the chain of names and brackets
 * around it. The compiler can also give an access a neighbour's position, so what is there must
 * have the form of an access of the right class.
 */
#include "judge/expression/syntax.h"

/* How far before and after its use the declaration of an object is looked for. */
#define DECLARATION_LINES 200

static const struct eustall_expression none;

/* Names joined by . -> and ::, with subscripts and calls, and perhaps stars in front. */
struct chain {
	struct eustall_expression expression;
	/** It has a subscript, an arrow or such a star. */
	bool dereferences;
	/** The name before its last brackets, if those are a call's. */
	struct eustall_chars callee;
};

static bool is_one_of(char character, const char *characters)
{
	return character && strchr(characters, character);
}

static struct eustall_chars text_before(struct eustall_chars line, const char *at)
{
	return eustall_chars_trim((struct eustall_chars){ line.start, at });
}

static struct eustall_chars text_from(struct eustall_chars line, const char *at)
{
	return eustall_chars_trim((struct eustall_chars){ at, line.end });
}

static char last_of(struct eustall_chars chars)
{
	return eustall_chars_size(chars) ? chars.end[-1] : '\0';
}

/* The arguments of a template that is called. */
static void skip_template_arguments(struct eustall_chars *rest)
{
	const char *end = eustall_chars_peek(*rest) == '<' ? eustall_chars_find(*rest, ">(") : NULL;
	rest->start = end ? end + 1 : rest->start;
}

static struct chain read_chain(struct eustall_chars rest)
{
	struct chain chain = { { { rest.start, rest.start } } };
	/* These go on from a part that is on the line before. */
	if (is_one_of((char)eustall_chars_peek(rest), "[.-"))
		return chain;
	while (eustall_chars_skip(&rest, "*"))
		chain.dereferences = true;
	for (struct eustall_chars name = { 0 }; !chain.expression.rest;) {
		chain.expression.text.end = rest.start;
		if (eustall_chars_size(name))
			skip_template_arguments(&rest);
		char next = (char)eustall_chars_peek(rest);
		if (is_one_of(next, "([")) {
			chain.dereferences |= next == '[';
			chain.callee = next == '(' ? name : (struct eustall_chars){ 0 };
			chain.expression = eustall_up_to_partner(rest, chain.expression.text.start,
								 rest.start);
			rest.start = chain.expression.text.end;
			/* The operand of a cast may follow after a space. */
			if (eustall_chars_ends(chain.expression.text, "*)") &&
			    !eustall_chars_size(name))
				eustall_chars_take(&rest, eustall_is_space);
			name = (struct eustall_chars){ 0 };
		} else if (eustall_chars_skip(&rest, "->")) {
			chain.dereferences = true;
		} else if (eustall_is_name_byte(next)) {
			name = eustall_take_name(&rest);
		} else if (!eustall_chars_skip(&rest, "::") && !eustall_chars_skip(&rest, ".")) {
			break;
		}
	}
	return chain;
}

/* Whether an operator at `at` has no left operand. */
static bool is_prefix(struct eustall_chars line, const char *at)
{
	struct eustall_chars before = text_before(line, at);
	char last = last_of(before);
	return eustall_chars_ends(before, "return") || eustall_chars_ends(before, "else") ||
	       !(eustall_is_name_byte(last) || is_one_of(last, ")]"));
}

static const char *find_start(struct eustall_chars line, const char *end)
{
	struct eustall_chars before = { line.start, end };
	for (bool needs_joint = false; eustall_chars_size(before);) {
		char last = last_of(before);
		/* A name after brackets is the operand of a cast, or a new statement. */
		const char *opened = is_one_of(last, ")]") && !needs_joint
					     ? eustall_pass_brackets(line, before.end - 1, -1)
					     : NULL;
		needs_joint = eustall_is_name_byte(last);
		if (opened)
			before.end = opened;
		else if (needs_joint || last == '.')
			before.end--;
		else if (!eustall_chars_drop(&before, "::") && !eustall_chars_drop(&before, "->"))
			break;
	}
	return before.end;
}

/* =, += and the like, or ++ or --. Empty if `rest` does not start with one. */
static struct eustall_chars assignment_at(struct eustall_chars rest)
{
	static const char *const operators[] = { "++", "--", "+=", "-=",  "*=",	 "/=", "%=",
						 "&=", "|=", "^=", "<<=", ">>=", "=" };
	struct eustall_chars found = { rest.start, rest.start };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(operators); i++)
		if (eustall_chars_starts(rest, operators[i]) && !eustall_chars_starts(rest, "=="))
			found.end = found.start + strlen(operators[i]);
	return found;
}

/* The inner lines of a comment mostly begin with a star. */
static struct eustall_chars code_of(struct eustall_chars line)
{
	if (eustall_chars_starts(eustall_chars_trim(line), "* "))
		line.end = line.start;
	return eustall_chars_before(eustall_chars_before(line, "//"), "/*");
}

/* A type or a comma before it, and neither a function's parameters nor an operator after. */
static bool declares(struct eustall_chars line, struct eustall_chars name)
{
	for (struct eustall_chars rest = line; eustall_chars_size(rest);) {
		struct eustall_chars word = eustall_take_name(&rest);
		rest.start += !eustall_chars_size(word);
		if (!eustall_chars_equal(word, name))
			continue;
		struct eustall_chars after = text_from(line, word.end);
		char last = last_of(text_before(line, word.start));
		if ((eustall_is_name_byte(last) || is_one_of(last, ">&,")) &&
		    (is_one_of((char)eustall_chars_peek(after), ";,)={") ||
		     eustall_chars_starts(after, "(\"")))
			return true;
	}
	return false;
}

/* Kokkos's views and mdspans are indexed like a call, and only their declaration tells. */
static bool is_object(const struct eustall_spot *spot, struct eustall_chars name)
{
	size_t end = EUSTALL_MIN(spot->index + DECLARATION_LINES, spot->source->lines.count);
	for (size_t i = spot->index - EUSTALL_MIN(spot->index, DECLARATION_LINES); i < end; i++)
		if (declares(code_of(eustall_line_at(spot->source, i)), name))
			return true;
	return false;
}

/* Whether it stands for a place in memory, as a variable in a register does not. */
static bool is_element(const struct eustall_spot *spot, const struct chain *chain)
{
	/* A bracket that stays open, as in *(...), would say nothing. */
	if (eustall_chars_peek(chain->expression.text) == '*')
		return last_of(chain->expression.text) != '*';
	return eustall_chars_size(chain->callee) ? is_object(spot, chain->callee)
						 : chain->dereferences;
}

static struct chain target_of(struct eustall_chars line, const char *assignment)
{
	struct eustall_chars target = text_before(line, assignment);
	/* As in *out++ = x. */
	bool steps = *assignment == '=' &&
		     (eustall_chars_drop(&target, "++") || eustall_chars_drop(&target, "--"));
	target.start = find_start(line, target.end);
	/* A cast, as in *(int *)p, is part of the target. */
	struct eustall_chars before = text_before(line, target.start);
	if (eustall_chars_ends(before, "*)"))
		target.start = eustall_pass_brackets(line, before.end - 1, -1) ?: target.start;
	else if (eustall_chars_ends(before, "*>"))
		target.start =
			find_start(line, eustall_chars_find(before, "_cast<") ?: target.start);
	while (target.start > line.start && target.start[-1] == '*')
		target.start--;
	struct chain chain = read_chain(target);
	chain.expression.text.end += steps ? 2 : 0;
	return chain;
}

/* A name before it is its type. */
static bool is_declared(struct eustall_chars line, const char *start)
{
	return eustall_is_name_byte(last_of(text_before(line, start))) && !is_prefix(line, start);
}

/* The copy of a structure into a variable has all its loads at the operator. */
static struct eustall_expression copied_by(const struct eustall_spot *spot)
{
	struct chain value = read_chain(text_from(spot->line, spot->at + 1));
	bool is_whole = eustall_chars_peek(text_from(spot->line, value.expression.text.end)) == ';';
	return is_whole && is_element(spot, &value) ? value.expression : none;
}

static struct eustall_expression at_assignment(const struct eustall_spot *spot,
					       struct eustall_chars assignment)
{
	struct chain target = target_of(spot->line, spot->at);
	if (!eustall_chars_size(target.expression.text) && assignment.end[-1] != '=')
		target = read_chain(text_from(spot->line, assignment.end));
	/* Nothing but an element can be called and assigned to. */
	bool is_in_memory = (target.dereferences || eustall_chars_size(target.callee)) &&
			    !is_declared(spot->line, target.expression.text.start);
	/* The step of a pointer, as in *in++, is not its access. */
	if (assignment.end[-1] != '=' && eustall_chars_peek(target.expression.text) == '*')
		return none;
	if (eustall_chars_is(assignment, "=") && !eustall_class_stores(spot->class) &&
	    spot->class != EUSTALL_CLASS_ATOMIC)
		return is_in_memory ? none : copied_by(spot);
	return is_in_memory ? target.expression : none;
}

static struct chain chain_at(const struct eustall_spot *spot)
{
	struct eustall_chars before = { spot->line.start, spot->at },
			     rest = { spot->at, spot->line.end };
	if (!eustall_chars_ends(before, ".") && !eustall_chars_ends(before, "->"))
		return read_chain(rest);
	/* What follows a member that is loaded is another access, unless it is a method. */
	eustall_take_name(&rest);
	bool is_method = is_one_of((char)eustall_chars_peek(rest), "(<");
	return read_chain((struct eustall_chars){ find_start(spot->line, spot->at),
						  is_method ? rest.end : rest.start });
}

struct eustall_expression eustall_c_expression(const struct eustall_spot *spot)
{
	struct eustall_chars line = spot->line, before = { line.start, spot->at };
	struct eustall_chars assignment = assignment_at(text_from(line, spot->at));
	/* No compiler points at a space, or into a name or an operator. */
	if (eustall_is_space(*spot->at) ||
	    (eustall_is_name_byte(*spot->at) && eustall_is_name_byte(last_of(before))) ||
	    (*spot->at == '=' && is_one_of(last_of(before), "=!<>+-*/%&|^")))
		return none;
	if (eustall_chars_size(assignment))
		return at_assignment(spot, assignment);

	struct chain chain = chain_at(spot);
	struct eustall_chars text = chain.expression.text;
	before = text_before(line, text.start);
	char first = (char)eustall_chars_peek(text);
	bool takes_address = last_of(before) == '&' && !eustall_chars_ends(before, "&&") &&
			     is_prefix(line, before.end - 1);
	/* After brackets, a star may as well be a product. */
	if (takes_address || is_declared(line, text.start) ||
	    (first == '*' && !is_prefix(line, text.start)))
		return none;
	if (eustall_names_access(chain.callee, spot->class) && !is_object(spot, chain.callee))
		return chain.expression;
	assignment = assignment_at(text_from(line, text.end));
	bool fits = eustall_class_stores(spot->class) || spot->class == EUSTALL_CLASS_ATOMIC
			    ? eustall_chars_size(assignment) > 0
			    : !eustall_chars_is(assignment, "=");
	return fits && is_element(spot, &chain) ? chain.expression : none;
}
