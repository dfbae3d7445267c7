#include "symbols/body.h"

#include "symbols/type_name.h"

/* Their kernels do work of their own, so a type that the user adds is only a detail. */
#define KERNEL_LIBRARIES " at c10 cute cutlass "
#define LAUNCH_LIBRARIES \
	" sycl cl std __gnu_cxx oneapi dpct syclcompat compat Kokkos desul RAJA camp "

static bool is_in(struct eustall_chars type, const char *namespaces)
{
	struct eustall_chars root = eustall_chars_name(&type);
	return eustall_chars_starts(type, "::") && eustall_chars_among(root, namespaces);
}

static bool is_librarys(struct eustall_chars type)
{
	return is_in(type, KERNEL_LIBRARIES LAUNCH_LIBRARIES);
}

/* A forwarded body is a reference. */
static struct eustall_chars take_type(struct eustall_chars *arguments)
{
	struct eustall_chars type = eustall_take_argument(arguments);
	while (eustall_chars_drop(&type, "&") || eustall_chars_drop(&type, " const"))
		continue;
	return type;
}

static struct eustall_scope last_scope(struct eustall_chars type)
{
	struct eustall_scope scope = eustall_take_scope(&type);
	while (eustall_chars_size(type))
		scope = eustall_take_scope(&type);
	return scope;
}

static bool find_lambda(struct eustall_chars type, int nesting, unsigned wrappers,
			struct eustall_body *ret)
{
	if (nesting > EUSTALL_MAX_TYPE_NESTING ||
	    (!eustall_chars_find(type, "{lambda") && !eustall_chars_find(type, "$_")))
		return false;
	bool is_own = !is_librarys(type);
	struct eustall_scope last = is_own ? last_scope(type) : (struct eustall_scope){ 0 };
	const char *lambda = NULL;
	for (struct eustall_chars rest = type; eustall_chars_size(rest);) {
		const char *start = rest.start;
		struct eustall_scope scope = eustall_take_scope(&rest);
		if (scope.is_lambda && !lambda && start > type.start)
			lambda = start;
		while (eustall_chars_size(scope.arguments))
			if (find_lambda(take_type(&scope.arguments), nesting + 1,
					wrappers + (is_own && !last.is_function), ret))
				return true;
	}
	if (!is_own || !lambda)
		return false;
	*ret = (struct eustall_body){ EUSTALL_BODY_LAMBDA,
				      type,
				      { type.start, lambda - strlen("::") },
				      .wrappers = wrappers };
	if (!last.is_function)
		ret->local_class = last.name;
	return true;
}

static bool is_users_class(struct eustall_chars type)
{
	struct eustall_chars rest = type;
	eustall_chars_skip(&rest, "(anonymous namespace)::");
	return !is_librarys(type) && !eustall_is_plain_word(eustall_chars_name(&rest)) &&
	       !eustall_chars_ends(type, "*") && !eustall_chars_ends(type, "]");
}

static bool find_functor(struct eustall_chars wrapper, int nesting, enum eustall_body_kind kind,
			 struct eustall_body *ret)
{
	if (nesting > EUSTALL_MAX_TYPE_NESTING || !is_in(wrapper, LAUNCH_LIBRARIES))
		return false;
	bool is_kokkos = is_in(wrapper, " Kokkos ");
	kind = is_kokkos ? kind : EUSTALL_BODY_TYPE;
	while (eustall_chars_size(wrapper)) {
		struct eustall_scope scope = eustall_take_scope(&wrapper);
		if (eustall_chars_is(scope.name, "View"))
			return false;
		while (eustall_chars_size(scope.arguments)) {
			struct eustall_chars type = take_type(&scope.arguments);
			bool is_function = eustall_take_address(&type);
			if (is_users_class(type)) {
				*ret = (struct eustall_body){ is_function ? EUSTALL_BODY_FUNCTION
									  : kind,
							      type, type };
				return true;
			}
			if (find_functor(type, nesting + 1, kind, ret))
				return true;
			/* Each of its wrappers has the functor first. */
			if (is_kokkos)
				return false;
		}
	}
	return false;
}

static struct eustall_chars find_tag(struct eustall_chars name)
{
	while (eustall_chars_skip_past(&name, "Kokkos::")) {
		if (!eustall_chars_among(eustall_chars_name(&name),
					 " RangePolicy MDRangePolicy TeamPolicy ") ||
		    !eustall_chars_starts(name, "<"))
			continue;
		for (struct eustall_chars traits = eustall_take_group(&name);
		     eustall_chars_size(traits);) {
			struct eustall_chars trait = take_type(&traits);
			if (is_users_class(trait))
				return (struct eustall_chars){ last_scope(trait).name.start,
							       trait.end };
		}
		break;
	}
	return (struct eustall_chars){ 0 };
}

struct eustall_body eustall_body_of(const char *name)
{
	struct eustall_body body = { 0 };
	struct eustall_chars type = eustall_without_return_type(eustall_chars_of(name));
	if (!find_lambda(type, 0, 0, &body) && find_functor(type, 0, EUSTALL_BODY_FUNCTOR, &body))
		body.tag = find_tag(type);
	return body;
}
