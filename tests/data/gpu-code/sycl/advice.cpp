// Kernels in the manner of HPC programs, each with one thing that its author should be told.
#include <sycl/sycl.hpp>

#include <cstdlib>

using Item = sycl::nd_item<1>;

int main(int argc, char **) {
  sycl::queue q{sycl::property::queue::in_order()};
  const size_t n = size_t(argc) << 20, divisor = argc * 1000003, side = argc * 1004;
  const int width = argc * 1024, turns = argc * 64;
  float *a = sycl::malloc_device<float>(2 * n, q) + 8192, *b = sycl::malloc_device<float>(n, q);
  float *weights = sycl::malloc_device<float>(64, q);
  double *m = sycl::malloc_device<double>(8 * n, q), *y = sycl::malloc_device<double>(n, q);
  size_t *sums = sycl::malloc_device<size_t>(n, q);
  const sycl::nd_range<1> all{n, 256}, some{n / 8, 64};

  q.parallel_for<class blur>(all, [=](Item it) {
    const float *at = a + it.get_global_id(0);
    float centre = weights[0];
    float sum = at[-3 * width] + at[-2 * width] + at[-width] + at[width] + at[2 * width] +
                at[3 * width];
    b[it.get_global_id(0)] = centre * at[0] + sum;
  });
  q.parallel_for<class weighted_lookup>(all, [=](Item it) {
    size_t i = it.get_global_id(0);
    float sum = 0, x = sycl::fabs(sycl::sin(float(i)));
    for (int t = 0; t < turns; t++) {
      float weight = weights[t];
      sum += weight * a[int(x * t * width)];
    }
    b[i] = sum;
  });
  q.parallel_for<class sum_into_memory>(some, [=](Item it) {
    size_t i = it.get_global_id(0);
    for (int t = 0; t < turns; t++)
      y[i] += m[t * n / 8 + i] * m[t];
  });
  q.parallel_for<class leader_only>(some, [=](Item it) {
    if (it.get_local_id(0) == 0) {
      double x = it.get_group(0);
      for (int t = 0; t < 8 * turns; t++)
        x = x * x * .25 + t;
      y[it.get_group(0)] = x;
    }
  });
  q.parallel_for<class flat>(sycl::range<1>(side * side), [=](sycl::id<1> i) { a[i] *= 2; });
  q.parallel_for<class cube>(sycl::range<3>(101, 67, 67),
                             [=](sycl::item<3> i) { a[i.get_linear_id()] *= 2; });
  q.parallel_for<class remainder_64bit>(all, [=](Item it) {
    size_t x = it.get_global_id(0), sum = 0;
    for (int t = 0; t < turns; t++)
      sum += (x * 977 + t) % divisor;
    sums[x] = sum;
  });
  q.parallel_for<class accidental_double>(all, [=](Item it) {
    float x = a[it.get_global_id(0)];
    for (int t = 0; t < turns; t++)
      x = 1.0 / (0.3 + x * x) + 0.1 * x;
    a[it.get_global_id(0)] = x;
  });
  q.parallel_for<class moments>(some, [=](Item it) {
    size_t i = it.get_global_id(0);
    double moment[32] = {};
    for (int t = 0; t < turns; t++) {
      double x = m[t * n / 8 + i], power = 1;
#pragma unroll
      for (int k = 0; k < 32; k++)
        moment[k] += power *= x;
    }
#pragma unroll
    for (int k = 0; k < 32; k++)
      m[k * n / 8 + i] = moment[k];
  });
  q.parallel_for<class ordered_sum>(all, [=](Item it) {
    sycl::atomic_ref<float, sycl::memory_order::seq_cst, sycl::memory_scope::device> sum(*b);
    sum += a[it.get_global_id(0)];
  });
  q.parallel_for<class column_scan>(sycl::nd_range<1>(8192, 64), [=](Item it) {
    for (int t = 1; t < turns; t++)
      a[t * 8192 + it.get_global_id(0)] += a[(t - 1) * 8192 + it.get_global_id(0)];
  });
  q.parallel_for<class hash_rows>(some, [=](Item it) {
    size_t hash = 0;
    for (int t = 0; t < turns; t++)
      hash = (hash ^ ((unsigned *)m)[it.get_global_id(0) * turns + t]) * 16777619;
    sums[it.get_global_id(0)] = hash;
  });
  q.parallel_for<class window>(all, [=](Item it) {
    float sum = 0;
#pragma unroll 1
    for (int t = 0; t < turns; t++)
      sum += weights[t] * a[it.get_global_id(0) + t];
    b[it.get_global_id(0)] = sum;
  });
  q.wait();
  return std::system(std::getenv("AFTER"));
}
