/* Operations of ViennaCL: vectors, dense and sparse matrices, solvers and transforms. */
#include "routines.h"

#define VIENNACL_WITH_OPENCL
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/coordinate_matrix.hpp>
#include <viennacl/ell_matrix.hpp>
#include <viennacl/fft.hpp>
#include <viennacl/hyb_matrix.hpp>
#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/direct_solve.hpp>
#include <viennacl/linalg/gmres.hpp>
#include <viennacl/linalg/ilu.hpp>
#include <viennacl/linalg/jacobi_precond.hpp>
#include <viennacl/linalg/maxmin.hpp>
#include <viennacl/matrix_proxy.hpp>
#include <viennacl/sliced_ell_matrix.hpp>
#include <viennacl/vandermonde_matrix.hpp>
#include <viennacl/vector_proxy.hpp>

using namespace viennacl::linalg;
using Vector = viennacl::vector<float>;
using Rows = viennacl::matrix<float, viennacl::row_major>;
using Columns = viennacl::matrix<float, viennacl::column_major>;
using Compressed = viennacl::compressed_matrix<float>;

const size_t LENGTH = many(5000), SPARSE_ROWS = many(600);

static Vector vector(size_t length = LENGTH)
{
	Vector result(length);
	viennacl::copy(numbers<float>(length), result);
	return result;
}

template <typename Matrix> Matrix dense(size_t rows, size_t columns)
{
	std::vector<std::vector<float>> values(rows);
	for (auto &row : values)
		row = numbers<float>(columns);
	Matrix result(rows, columns);
	viennacl::copy(values, result);
	return result;
}

/* Symmetric, with a heavy diagonal and rows of unequal length. */
template <typename Matrix> void fill_sparse(Matrix &matrix)
{
	std::vector<std::map<unsigned, float>> rows(SPARSE_ROWS);
	for (unsigned row = 0; row < SPARSE_ROWS; row++) {
		for (unsigned column : numbers<unsigned>(3, SPARSE_ROWS - 1))
			rows[row][column] = rows[column][row] = -1;
		rows[row][row] = 50;
	}
	viennacl::copy(rows, matrix);
}

template <typename Matrix> void sparse_products()
{
	Matrix matrix;
	fill_sparse(matrix);
	Vector y = prod(matrix, vector(SPARSE_ROWS));
	if constexpr (!std::is_same_v<Matrix, viennacl::sliced_ell_matrix<float>>) {
		Rows product(SPARSE_ROWS, 8);
		prod_impl(matrix, dense<Rows>(SPARSE_ROWS, 8), product);
	}
}

template <typename Matrix, typename Tag, unsigned... sizes> void iterate()
{
	Matrix matrix;
	fill_sparse(matrix);
	solve(matrix, vector(SPARSE_ROWS), Tag(1e-9, 2, sizes...));
}

template <typename Matrix> void matrix_sums()
{
	auto a = dense<Matrix>(wide(90), wide(150)), b = dense<Matrix>(wide(90), wide(150));
	Matrix c = 2.0F * a + b;
	c += a - b / 3.0F;
	c = element_prod(a, b);
	c = viennacl::trans(dense<Matrix>(wide(150), wide(90)));
	viennacl::slice odd(1, 2, wide(40));
	project(a, odd, odd) = project(b, odd, odd);
}

template <typename Matrix> void matrix_and_vector()
{
	auto a = dense<Matrix>(wide(200), wide(150));
	Vector y = prod(a, vector(wide(150)));
	Vector z = prod(viennacl::trans(a), y);
	a += outer_prod(y, z);
}

static void vector_sums()
{
	Vector x = vector(), y = vector(), z = 2.0F * x + y;
	viennacl::scalar<float> factor = 3;
	z += factor * x - y / factor;
	z = x * factor;
	viennacl::slice third(2, 3, many(1500));
	project(z, third) = 2.0F * project(x, third);
	swap(x, y);
	plane_rotation(x, y, 0.6F, 0.8F);
}

static void vector_reductions()
{
	Vector x = vector(), y = vector(), z = vector(), results(2);
	viennacl::scalar<float> result = inner_prod(x, y);
	results = inner_prod(x, viennacl::tie(y, z));
	result = norm_2(x);
	result = viennacl::linalg::max(x);
	result = viennacl::linalg::min(x);
	index_norm_inf(x);
}

static void elements()
{
	Vector x = vector(), y = element_div(x, vector());
	y = element_sqrt(x);
}

static void scans()
{
	Vector x = vector(), y(LENGTH);
	inclusive_scan(x, y);
}

static void matrix_products()
{
	auto a = dense<Rows>(wide(40), wide(40));
	viennacl::range part(1, 1 + wide(34));
	Rows b = prod(project(a, part, part), viennacl::trans(dense<Rows>(wide(34), wide(34))));
}

static void triangles()
{
	auto a = dense<Rows>(wide(60), wide(60)), b = dense<Rows>(wide(60), wide(10));
	Vector x = vector(wide(60));
	inplace_solve(a, x, upper_tag());
	inplace_solve(a, b, lower_tag());
	inplace_solve(a, b, unit_upper_tag());
}

static void sparse_triangles()
{
	Compressed matrix;
	fill_sparse(matrix);
	Vector x = vector(SPARSE_ROWS);
	inplace_solve(matrix, x, unit_lower_tag());
	inplace_solve(matrix, x, upper_tag());
	inplace_solve(viennacl::trans(matrix), x, unit_lower_tag());
	jacobi_precond<Compressed>(matrix, jacobi_tag()).apply(x);
}

static void incomplete_factors()
{
	Compressed matrix;
	fill_sparse(matrix);
	Vector x = vector(SPARSE_ROWS);
	chow_patel_ilu_precond<Compressed>(matrix, chow_patel_tag(1, 1)).apply(x);
}

static void structured_products()
{
	viennacl::vandermonde_matrix<float> matrix(wide(100), wide(100));
	matrix.elements() = vector(wide(100));
	Vector x = vector(wide(100)), y = prod(matrix, x);
}

static void transforms()
{
	for (size_t length : { 2 * 256, 2 * 60, 2 * 2048 }) {
		Vector x = vector(wide(length)), y(wide(length));
		viennacl::fft(x, y);
	}
	Vector x = vector(many(1024)), y = vector(many(1024)), z(many(1024));
	multiply_complex(x, y, z);
	real_to_complex(x, z, many(512));
	reverse(x);
}

int main(int argc, char **argv)
{
	Routines routines = {
		{ "scans", scans },
		{ "vector-sums", vector_sums },
		{ "vector-reductions", vector_reductions },
		{ "elements", elements },
		{ "ell", sparse_products<viennacl::ell_matrix<float>> },
		{ "row-sums", matrix_sums<Rows> },
		{ "column-sums", matrix_sums<Columns> },
		{ "rows-and-vector", matrix_and_vector<Rows> },
		{ "coordinate", sparse_products<viennacl::coordinate_matrix<float>> },
		{ "columns-and-vector", matrix_and_vector<Columns> },
		{ "matrix-products", matrix_products },
		{ "triangles", triangles },
		{ "transforms", transforms },
		{ "compressed", sparse_products<Compressed> },
		{ "hybrid", sparse_products<viennacl::hyb_matrix<float>> },
		{ "sliced-ell", sparse_products<viennacl::sliced_ell_matrix<float>> },
		{ "sparse-triangles", sparse_triangles },
		{ "cg", iterate<Compressed, cg_tag> },
		{ "bicgstab", iterate<viennacl::ell_matrix<float>, bicgstab_tag> },
		{ "gmres", iterate<Compressed, gmres_tag, 2> },
		{ "cg-coordinate", iterate<viennacl::coordinate_matrix<float>, cg_tag> },
		{ "ilu", incomplete_factors },
		{ "structured", structured_products },
	};
	for (auto &[name, routine] : routines)
		routine = [start = routine] {
			start();
			viennacl::backend::finish();
		};
	return run(routines, argc, argv);
}
