/* What is quoted for an access at a column, which the examples mark with an @ before it. */
#include "judge/expression.h"
#include "unit.h"

#define LOAD EUSTALL_CLASS_GLOBAL_LOAD
#define STORE EUSTALL_CLASS_GLOBAL_STORE
#define ATOMIC EUSTALL_CLASS_ATOMIC

struct example {
	enum eustall_class class;
	const char *text, *quote;
};

static const struct example c_examples[] = {
	{ LOAD, "x = @a[i] + b[i];", "a[i]" },
	{ LOAD, "x = @m[k[i]][j].y * 2;", "m[k[i]][j].y" },
	{ LOAD, "x = m[@k[i]];", "k[i]" },
	{ LOAD, "x = (float)p[i].@vx;", "p[i].vx" },
	{ LOAD, "x = p->@next->value;", "p->next" },
	{ LOAD, "return @*p;", "*p" },
	{ LOAD, "x = y + @*(global int *) (p + 4);", "*(global int *) (p + 4)" },
	{ LOAD, "x = @((global float4 *)p)[i];", "((global float4 *)p)[i]" },
	{ LOAD, "v @= *reinterpret_cast<const int4 *>(p + 4);",
	  "*reinterpret_cast<const int4 *>(p + 4)" },
	{ LOAD, "x = @a[i +\nj];", "a[...]" },
	{ LOAD, "if (@a[i] == 0)", "a[i]" },
	{ LOAD, "if (i && @a[i])", "a[i]" },
	{ LOAD, "y[i] @+= v[t];", "y[i]" },
	{ LOAD, "y[i]@++;", "y[i]" },
	{ LOAD, "r @= rows[pick[j]];", "rows[pick[j]]" },
	{ LOAD, "x = @vload4(i, p);", "vload4(i, p)" },
	{ LOAD, "x = @intel_sub_group_block_read(p);", "intel_sub_group_block_read(p)" },
	{ LOAD, "auto x = @esimd::block_load<float, 16>(p);", "esimd::block_load<float, 16>(p)" },
	{ LOAD, "View<double **> a(\"a\", n, n);\nx = @a(i, j);", "a(i, j)" },
	{ LOAD, "x = @a(i, j);\nview_type b, a;", "a(i, j)" },
	{ STORE, "if (i < n) c[i] @= a[i];", "c[i]" },
	{ STORE, "if (i < n)c[i] @<<= 1;", "c[i]" },
	{ STORE, "if (last) *out @= x;", "*out" },
	{ STORE, "*out++ @= x;", "*out++" },
	{ STORE, "*(global int *)(p + 4) @= x;", "*(global int *)(p + 4)" },
	{ STORE, "*(global int *)p @= x;", "*(global int *)p" },
	{ STORE, "*reinterpret_cast<vec<int, 4> *>(p) @= v;",
	  "*reinterpret_cast<vec<int, 4> *>(p)" },
	{ STORE, "**rows @= x;", "**rows" },
	{ STORE, "größe[i] @= x;", "größe[i]" },
	{ LOAD, "x = @größe[i];", "größe[i]" },
	{ STORE, "@++count[i];", "count[i]" },
	{ STORE, "b(i, j) @= 0;", "b(i, j)" },
	{ STORE, "@vstore4(x, i, p);", "vstore4(x, i, p)" },
	{ ATOMIC, "@atomic_inc(&bins[b]);", "atomic_inc(&bins[b])" },
	{ ATOMIC, "sum[0] @+= x;", "sum[0]" },
	{ EUSTALL_CLASS_PREFETCH, "@prefetch(p, 4);", "prefetch(p, 4)" },

	{ LOAD, "@for (int i = 0; i < n; i++)", "" },
	{ LOAD, "@if (a[i])", "" },
	{ LOAD, "@}", "" },
	{ LOAD, "return @*(\np + 4);", "" },
	{ LOAD, "x = @y;", "" },
	{ LOAD, "x = r.@at;", "" },
	{ LOAD, "sum @+= a[i];", "" },
	{ LOAD, "x = @exp(a[i]);", "" },
	{ LOAD, "float f(float x); // f, as above\nx = @f(a[i]);", "" },
	{ LOAD, "x = @thread_id(0);", "" },
	{ LOAD, "x = @ids[0].get(1);", "" },
	{ LOAD, "@barrier(CLK_LOCAL_MEM_FENCE);", "" },
	{ LOAD, "@c[i] = a[i];", "" },
	{ LOAD, "c[k[i]] @= a[i];", "" },
	{ LOAD, "x @= a[i] + b[i];", "" },
	{ LOAD, "x = (y + 1) @*a[i];", "" },
	{ LOAD, "x = @(a[i] + b[i]);", "" },
	{ LOAD, "x = *in@++;", "" },
	{ LOAD, "p = &@a[i];", "" },
	{ LOAD, "float @sums[4];", "" },
	{ LOAD, "x = va@lues[i];", "" },
	{ LOAD, "if (a[i] @== b[i])", "" },
	{ LOAD, "if (a[i] @<= b[i])", "" },
	{ LOAD, "@vstore4(x, i, p);", "" },
	{ STORE, "c[i] = @a[i];", "" },
	{ STORE, "x @= a[i];", "" },
	{ STORE, "c[i]\n@+= a[i];", "" },
	{ STORE, "c[i +\nj] @+= a[i];", "" },
	{ STORE, "c[i +\nj][k] @= 0;", "" },
	{ LOAD, "x = first\n->@next;", "" },
	{ LOAD, "/* with exp, then log */\nx = @exp(y);", "" },
	{ LOAD, "/*\n * with exp, then log\n */\nx = @exp(y);", "" },
	{ STORE, "float *p @= a;", "" },
	{ STORE, "int sums[2] @= { 0 };", "" },
	{ STORE, "x = @vload4(i, p);", "" },
	{ EUSTALL_CLASS_MATRIX, "x = @a[i];", "" },
};

static const struct example fortran_examples[] = {
	{ LOAD, "@b(i) = 2 * a(i)", "a(i)" },
	{ LOAD, "@b(x, y) = a(x - 1, y) + A(x, y - 1) ! c(x)", "A(...)" },
	{ LOAD, "@b(i) = SQRT(grid%cells(i)%mass)", "grid%cells(i)%mass" },
	{ LOAD, "@y(i) = y(i) + 1", "y(i)" },
	{ LOAD, "@if (a(i) == 0) n = 1", "a(i)" },
	{ LOAD, "     x = 1\n     @b(i) = a(i)\n     end do", "a(i)" },
	{ LOAD, "@FORALL (I = 1:N) B(I) = A(I)", "A(I)" },
	{ STORE, "b(i) = 2 * @a(i)", "b(i)" },
	{ STORE, "@if (m(i) > 0) b(k(i)) = &\n1", "b(k(i))" },

	{ LOAD, "b(i) = @a(i) + c(i)", "" },
	{ LOAD, "@b(i) = a(k(i))", "" },
	{ LOAD, "@b(k(i)) = a(i)", "" },
	{ LOAD, "@b(i) = a(i) + &\nc(i)", "" },
	{ LOAD, "b(i) = a(i) + &\n@c(i)", "" },
	{ LOAD, "      @b(i) = a(i)\n     1 + c(i)", "" },
	{ LOAD, "      @b(i) = a(i)\nC     and\n     A + c(i)", "" },
	{ LOAD, "\t@b(i) = a(i)\n\t1 + c(i)", "" },
	{ LOAD, "b(i) = a(i) + &\n! and\n\n#if 1\n@c(i)", "" },
	{ LOAD, "@b(i) = a(i) * sum(c)", "" },
	{ LOAD, "@do concurrent (i = 1:n)", "" },
	{ LOAD, "@if (n > 0) CALL step(b)", "" },
	{ LOAD, "@pure subroutine step(b)", "" },
	{ LOAD, "@real(8) :: b(n)", "" },
	{ LOAD, "@b(i) = 0", "" },
	{ LOAD, "@do i = 1, n", "" },
	{ LOAD, "@call step(b)", "" },
	{ STORE, "@s = a(i)", "" },
};

static const struct example python_examples[] = {
	{ LOAD, "x = @tl.load(p + i).to(tl.float32)", "tl.load(p + i)" },
	{ LOAD, "x = tl.load(p + i,@ mask).to(tl.float32)", "tl.load(p + i, mask)" },
	{ LOAD, "x = tl.load(p) + @tl.load(q)", "tl.load(q)" },
	{ LOAD, "x = @tl.load(p + tl.load(q))", "tl.load(p + tl.load(q))" },
	{ LOAD, "x = @tl.load(p,\nmask)", "tl.load(...)" },
	{ STORE, "tl.store(p, tl.load(q),@ mask)", "tl.store(p, tl.load(q), mask)" },
	{ ATOMIC, "@tl.atomic_add(p, x)", "tl.atomic_add(p, x)" },

	{ LOAD, "@for k in range(n):", "" },
	{ LOAD, "p = a + @rows[:, None]", "" },
	{ LOAD, "total += @tl.dot(a, b)", "" },
	{ LOAD, "x = tl.load(p + @tl.load(q))", "" },
	{ LOAD, "x = tl.load(p) + @y", "" },
	{ STORE, "x = @tl.load(p)", "" },
	{ EUSTALL_CLASS_LOCAL_LOAD, "x = @tl.load(p)", "" },
};

static void check(const struct example *example, enum eustall_kernel_origin language)
{
	struct eustall_source source = { .language = language };
	int64_t line = 0, column = 0;
	const char *marked = "";
	for (struct eustall_chars rest = eustall_chars_of(example->text);
	     eustall_chars_size(rest);) {
		struct eustall_chars text = eustall_chars_until(&rest, "\n");
		char *copy = strndup(text.start, eustall_chars_size(text));
		assert_non_null(copy);
		assert_null(EUSTALL_APPEND(&source.lines, copy));
		char *mark = strchr(copy, '@');
		if (mark) {
			memmove(mark, mark + 1, strlen(mark));
			line = (int64_t)source.lines.count;
			column = mark - copy + 1;
			marked = copy;
		}
	}
	assert_true(line > 0);
	struct eustall_phrase quote = eustall_phrase_expression(
		eustall_source_expression(&source, line, column, example->class));
	if (strcmp(quote.text, example->quote) != 0)
		fail_msg("%s gives \"%s\"", example->text, quote.text);

	/* A line table can point anywhere, and no quote may then leave the line. */
	struct eustall_chars text = eustall_chars_of(marked);
	for (column = 0; column <= (int64_t)eustall_chars_size(text) + 1; column++) {
		struct eustall_chars found =
			eustall_source_expression(&source, line, column, example->class).text;
		assert_true(!eustall_chars_size(found) ||
			    (text.start <= found.start && found.start < found.end &&
			     found.end <= text.end));
	}
	EUSTALL_FOR_EACH_ITEM(copy, &source.lines)
		free((char *)*copy);
	free(source.lines.items);
}

TEST(c_is_quoted_only_where_it_has_the_form_of_that_access)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(c_examples); i++)
		check(&c_examples[i], EUSTALL_ORIGIN_UNKNOWN);
}

TEST(a_load_in_fortran_is_of_the_only_array_that_its_statement_reads)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(fortran_examples); i++)
		check(&fortran_examples[i], EUSTALL_ORIGIN_FORTRAN);
}

TEST(an_access_in_python_is_the_call_that_holds_the_column)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(python_examples); i++)
		check(&python_examples[i], EUSTALL_ORIGIN_TRITON);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(c_is_quoted_only_where_it_has_the_form_of_that_access),
		cmocka_unit_test(a_load_in_fortran_is_of_the_only_array_that_its_statement_reads),
		cmocka_unit_test(an_access_in_python_is_the_call_that_holds_the_column),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
