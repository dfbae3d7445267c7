// Kernels whose line tables mislead.
#include <sycl/sycl.hpp>

namespace matrix = sycl::ext::oneapi::experimental::matrix;
using matrix::layout, matrix::use, sycl::half;

struct Row {
  double at, values[5];
};

template <class T> auto in_global(T *pointer) {
  return sycl::address_space_cast<sycl::access::address_space::global_space,
                                  sycl::access::decorated::no>(pointer);
}

void multiply(sycl::queue queue, half *left, half *right, float *product, int n) {
  queue.parallel_for(sycl::nd_range<2>{{64, 1024}, {1, 16}}, [=](sycl::nd_item<2> item) [[sycl::reqd_sub_group_size(16)]] {
    auto group = item.get_sub_group();
    int row = item.get_group(0) * 16, column = item.get_group(1) * 32;
    matrix::joint_matrix<sycl::sub_group, half, use::a, 8, 16, layout::row_major> a[2];
    matrix::joint_matrix<sycl::sub_group, half, use::b, 16, 16, layout::row_major> b[2];
    matrix::joint_matrix<sycl::sub_group, float, use::accumulator, 8, 16> c[4];
    for (int i = 0; i < 4; i++)
      matrix::joint_matrix_fill(group, c[i], 0);
    for (int k = 0; k < n; k += 16) {
      for (int i = 0; i < 2; i++)
        matrix::joint_matrix_load(group, a[i], in_global(left + (row + 8 * i) * n + k), n);
      for (int i = 0; i < 2; i++)
        matrix::joint_matrix_load(group, b[i], in_global(right + k * n + column + 16 * i), n);
      for (int i = 0; i < 4; i++)
        matrix::joint_matrix_mad(group, c[i], a[i / 2], b[i % 2], c[i]);
    }
    for (int i = 0; i < 4; i++)
      matrix::joint_matrix_store(group, c[i], in_global(product + (row + i / 2 * 8) * n + column + i % 2 * 16), n, layout::row_major);
  });
}

void copy_rows(sycl::queue queue, const Row *rows, const int *pick, double *sums) {
  queue.parallel_for(sycl::nd_range<1>{1024, 256}, [=](sycl::nd_item<1> item) {
    size_t i = item.get_global_id(0);
    Row r;
    r = rows[pick[i]];
    sums[i] = r.at * r.values[0] + r.values[1] * r.values[2] + r.values[3] * r.values[4];
  });
}
