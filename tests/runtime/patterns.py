"""Small kernels whose patterns of access are known by construction, for OpenCL C and for SYCL.

The access that a case is about stands alone on the line that starts with @. A body has the global
id i, the local id l, and in two dimensions row, col, ly and lx; the arguments n and m; and the
arrays a and out of its type, and x of int. A case has the answer for assumed arguments, and
under `launched` the one for n = 1000 and m = 1001, where that differs.
"""

from dataclasses import dataclass

ARGUMENT = "argument"


@dataclass
class Case:
    name: str
    body: str
    pattern: str
    stride: object = None
    type: str = "float"
    invariant: bool = False
    conflicts: int = None
    launched: tuple = None
    # The fastest dimension first.
    group: tuple = (64,)
    # For a launch: the most cache lines beyond the fewest, and the work-items that run it.
    extra_lines: int = None
    items: int = None

    def answer(self, has_arguments):
        """The pattern and its stride."""
        if has_arguments and self.launched:
            return self.launched
        if self.stride == ARGUMENT:
            return self.pattern, 4000 if has_arguments else None
        return self.pattern, self.stride


def read(name, index, pattern, stride=None, before="", **more):
    return Case(name, f"{before}\n@T v = a[{index}];\nout[i] = v;", pattern, stride, **more)


def write(name, index, pattern, stride=None, before="", **more):
    return Case(name, f"{before}\nT v = (T)n;\n@out[{index}] = v;", pattern, stride, **more)


def loop(name, index, pattern, stride=None, head="int k = 0; k < n; k++", **more):
    """The store keeps the compiler from hoisting or merging the load."""
    body = f"for ({head}) {{\n@T v = a[{index}];\nout[i + k * m] = v;\n}}"
    return Case(name, body, pattern, stride, **more)


def local(name, index, pattern, stride, conflicts, **more):
    body = f"""for (int k = 0; k < 32; k++) tile[l + 64 * k] = a[i + k * n];
        BARRIER;
        @T v = tile[{index}];
        out[i] = v;"""
    return Case(name, body, pattern, stride, conflicts=conflicts, **more)


WIDE, SQUARE, TALL = dict(group=(32, 4)), dict(group=(16, 16)), dict(group=(1, 64))
# A private array that the compiler keeps in registers, and indexes through a0.
TALLY = "int t[8] = {0}; t[x[i] & 7] += 1; t[x[i + 64] & 7] += 2; x[i] = t[0] + t[5];"
CHOSEN = "int t[8]; for (int k = 0; k < 8; k++) t[k] = i + k; t[n & 7] = 9 * i; x[i] = t[m & 7];"
# Each lane goes its own way through a tree, by a key that it has computed.
DESCENT = "int k = 1; for (int d = 0; d < n % 9 + 6; d++) k = 2 * k + (i * 0.37f < a[k] ? 0 : 1);"
# The same for a sorted table, behind switches that a guess would seldom pass.
BISECTION = """if (n == 1 || m == 2) { out[i] = 1; return; } if (n == 3) { x[i] = 2; return; }
    if (m == 4) { out[i + 1] = 3; return; } if (n == m) { x[i + 1] = 4; return; }
    int k = 0, end = n;
    while (end - k > 1) { int mid = (k + end) / 2; if (x[mid] > x[i]) end = mid; else k = mid; }"""
# The compiler loads it with one lane for each member.
PACKED = """struct __attribute__((packed)) Charge { float x, y, z, q; };
    T sum = 0;
    for (int k = 0; k < n; k++) {
    @struct Charge c = ((GLOBAL struct Charge *)a)[k];
    sum += c.q * ((c.x - i) * c.y + c.z);
    }
    out[i] = sum;"""
ROWS_OF_SIX = dict(group=(6, 6))
INNER = "if (row >= 4 || col >= 4) return;"
CASES = [
    read("plain", "i", "contiguous", 4),
    read("shifted", "i + 5", "contiguous", 4),
    read("offset", "i + n", "contiguous", 4),
    read("offset_product", "i + n * m", "contiguous", 4),
    read("backwards", "n - i", "contiguous", -4),
    read("doubles", "i", "contiguous", 8, type="double"),
    read("shorts", "i", "contiguous", 2, type="short"),
    read("bytes", "i", "contiguous", 1, type="char"),
    read("by_local_id", "l", "contiguous", 4),
    read("after_shared_load", "x[n] + i", "contiguous", 4),
    read("after_shared_division", "n / m + i", "contiguous", 4),
    read("clamped", "MIN(i, n - 1)", "contiguous", 4),
    read("cancelled", "3 * i - 2 * i + m", "contiguous", 4),
    read("wide_index", "(long)i + ((long)n << 20)", "contiguous", 4),
    read("argument", "n", "uniform", 0),
    read("first", "0", "uniform", 0),
    read("by_group", "GROUP", "uniform", 0),
    read("shared_chain", "x[n]", "uniform", 0),
    read("pairs", "2 * i", "strided", 8),
    read("triples", "3 * i + 1", "strided", 12),
    read("records", "6 * i", "strided", 24),
    read("double_records", "6 * i", "strided", 48, type="double"),
    read("byte_records", "3 * i", "strided", 3, type="char"),
    read("shift", "i << 4", "strided", 64),
    read("rows", "1000 * i + n", "strided", 4000),
    read("long_rows", "100003 * i", "strided", 400012),
    read("backwards_records", "n - 5 * i", "strided", -20),
    read("odd", "2 * i | 1", "strided", 8),
    read("by_argument", "i * n", "strided", ARGUMENT),
    read("by_argument_plus", "i * n + m", "strided", ARGUMENT),
    read("by_wide_argument", "(long)i * n", "strided", ARGUMENT),
    read("by_product", "i * n * m", "strided", ARGUMENT, launched=("strided", 4004000)),
    read("by_loaded_stride", "i * x[0]", "unknown"),
    read("gather", "x[i]", "gather"),
    read("gather_scaled", "4 * x[i] + n", "gather"),
    read("gather_twice", "x[x[i]]", "gather"),
    read("gather_relative", "i + x[i]", "gather"),
    read("gather_masked", "x[i] & 255", "gather"),
    read("searched", "k", "gather", before="int k = 0; while (x[k] < i) k++;"),
    read("tree", "k", "gather", before="int k = 1; while (k < n) k = 2 * k + (x[k] < i);"),
    read("descent", "k + m", "gather", before=DESCENT),
    read("bisection", "k", "gather", before=BISECTION),
    read("either_neighbour", "x[i] < 0 ? i + 1 : i - 1", "gather", extra_lines=2),
    read("from_float", "(int)(i * 0.0037f * n)", "unknown", launched=("irregular", None)),
    read("list_from_float", "x[(int)(i * 0.0037f * n)]", "unknown", launched=("gather", None)),
    Case("packed_record", PACKED, "uniform", 0),
    write("leader", "l * n", "single", before="if (l != 0) return;", items=1),
    read("squares", "i * i", "unknown", launched=("irregular", None)),
    read("halves", "i / 2", "irregular"),
    read("remainder", "i % n", "unknown", launched=("contiguous", 4)),
    read("split_rows", "i / n * m + i % n", "unknown", launched=("contiguous", 4)),
    read("split_columns", "i % n * m + i / n", "unknown", launched=("strided", 4004)),
    read("wide_rows", "(size_t)i / n * m + (size_t)i % n", "unknown", launched=("contiguous", 4)),
    read(
        "wide_columns", "(size_t)i % n * m + (size_t)i / n", "unknown", launched=("strided", 4004)
    ),
    read("wide_clamp", "MIN((size_t)i * 1, (size_t)n * m)", "unknown", launched=("contiguous", 4)),
    read("masked_by_argument", "i & n", "unknown", launched=("irregular", None)),
    read("shifted_by_argument", "i >> (n & 15)", "unknown", launched=("uniform", 0)),
    read("butterfly", "i ^ n", "unknown", launched=("irregular", None)),
    read(
        "either_stride",
        "j",
        "unknown",
        before="int j = i; if (n > 7) j = 9 * i + x[m];",
        launched=("strided", 36),
    ),
    read("either_offset", "j", "contiguous", 4, before="int j = i; if (n > 7) j = i + x[m];"),
    read("guarded", "i", "contiguous", 4, before="if (i >= n) return;"),
    read("guarded_records", "6 * i", "strided", 24, before="if (x[i] < 0) return;"),
    read("after_array", "i", "contiguous", 4, before=TALLY),
    read("after_array_records", "6 * i", "strided", 24, before=CHOSEN),
    read("from_array", "t[3]", "unknown", before=CHOSEN, launched=("contiguous", 4)),
    read(
        "after_search",
        "i",
        "contiguous",
        4,
        before="for (int k = 0; k < n; k++) if (!x[i + k]--) break;",
    ),
    write("store", "i", "contiguous", 4),
    write("store_records", "4 * i + 2", "strided", 16),
    write("store_by_argument", "i * m", "strided", ARGUMENT, launched=("strided", 4004)),
    write("scatter", "x[i]", "gather"),
    loop("loop_rows", "k * n + i", "contiguous", 4),
    loop("loop_own_row", "i * n + k", "strided", ARGUMENT),
    loop("loop_shared", "k", "uniform", 0),
    loop("loop_grid", "k", "contiguous", 4, head="int k = i; k < n; k += m"),
    loop("loop_ragged", "k", "gather", head="int k = x[i]; k < x[i + 1]; k++"),
    loop("loop_repeated", "i", "contiguous", 4, invariant=True),
    loop("loop_repeated_backwards", "m - i", "contiguous", -4, invariant=True),
    loop("loop_repeated_records", "6 * i", "strided", 24, invariant=True),
    loop("loop_slow", "i + k / 64", "contiguous", 4),
    loop("loop_triangle", "i + k", "contiguous", 4, head="int k = 0; k < l; k++"),
    read("row_major", "row * n + col", "contiguous", 4, **WIDE),
    read("column_major", "col * n + row", "strided", ARGUMENT, **WIDE),
    read("by_row", "row", "uniform", 0, **WIDE),
    read("column_major_fixed", "col * 512 + row", "strided", 2048, **WIDE),
    read("square_row_major", "row * n + col", "contiguous", 4, **SQUARE),
    read("square_column_major", "col * n + row", "strided", ARGUMENT, **SQUARE),
    read("tall_row_major", "row * n + col", "strided", ARGUMENT, **TALL),
    read("tall_column_major", "col * n + row", "contiguous", 4, **TALL),
    read("short_rows", "n + col", "contiguous", 4, **ROWS_OF_SIX),
    read("by_short_row", "n + row", "uniform", 0, **ROWS_OF_SIX),
    write("inner_square", "i", "contiguous", 4, INNER, items=16, **ROWS_OF_SIX),
    local("local_plain", "l + n", "contiguous", 4, 1),
    local("local_pairs", "2 * l", "strided", 8, None),
    local("local_column", "16 * l", "strided", 64, 4),
    local("local_padded", "17 * l", "strided", 68, None),
]

OPENCL = """#define MIN min
#define GLOBAL __global
#define GROUP get_group_id(0)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
"""
SYCL = """#include <sycl/sycl.hpp>
#define MIN sycl::min
#define GLOBAL
#define GROUP it.get_group(0)
#define BARRIER sycl::group_barrier(it.get_group())
int main(int argc, char **) {
sycl::queue q(sycl::gpu_selector_v, sycl::property::queue::in_order());
void *p = sycl::malloc_device(1 << 20, q), *r = sycl::malloc_device(1 << 20, q);
int *x = sycl::malloc_device<int>(1 << 10, q), n = 1000 * argc, m = n + argc;
"""


def ids(case, get):
    if len(case.group) == 1:
        return f"int i = {get('global', 0)}, l = {get('local', 0)};"
    return f"int col = {get('global', 0)}, row = {get('global', 1)}, i = row * m + col;"


def opencl_kernel(case):
    x, y = (*case.group, 1)[:2]
    return f"""#undef T
        #define T {case.type}
        __attribute__((reqd_work_group_size({x}, {y}, 1))) __kernel void {case.name}_(
            __global T *a, __global T *out, __global int *x, int n, int m) {{
        {"__local T tile[2048];" if "tile" in case.body else ""}
        {ids(case, lambda kind, dimension: f"get_{kind}_id({dimension})")}
        {case.body}
        }}
    """


def sycl_kernel(case):
    count, sizes = len(case.group), ", ".join(map(str, reversed(case.group)))
    return f"""q.submit([&](sycl::handler &h) {{
        using T = {case.type}; T *a = (T *)p, *out = (T *)r;
        sycl::local_accessor<T> tile(2048, h);
        sycl::range<{count}> size({sizes});
        h.parallel_for<class {case.name}_>(sycl::nd_range(size, size),
                                           [=](sycl::nd_item<{count}> it) {{
        {ids(case, lambda kind, dimension: f"it.get_{kind}_id({count - 1 - dimension})")}
        {case.body}
        }}); }});
    """


def source(language):
    """The program, and for each case the line of its access."""
    if language == "opencl":
        text = OPENCL + "".join(map(opencl_kernel, CASES))
    else:
        end = 'q.wait(); return std::system(getenv("AFTER")); }\n'
        text = SYCL + "".join(map(sycl_kernel, CASES)) + end
    lines = [number for number, line in enumerate(text.split("\n"), 1) if "@" in line]
    return text.replace("@", ""), dict(zip(lines, CASES))
