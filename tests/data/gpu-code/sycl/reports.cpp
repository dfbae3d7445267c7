// Kernels whose work, lanes and cache lines are known by construction.
#include <sycl/sycl.hpp>

#include <cstdlib>

int main(int argc, char **) {
  sycl::queue q{sycl::property::queue::in_order()};
  const size_t n = size_t(argc) << 16;
  const int turns = 500 * argc, one = argc, many = 64 * argc;
  float *x = sycl::malloc_device<float>(64 * n, q), *y = sycl::malloc_device<float>(64 * n, q);
  const sycl::nd_range<1> all{n, 64};
  q.parallel_for<class corner>(sycl::nd_range<3>({6, 6, 6 * 256}, {6, 6, 6}), [=](auto it) {
    if (it.get_local_id(0) < 4 && it.get_local_id(1) < 4 && it.get_local_id(2) < 4) {
      float value = x[it.get_global_linear_id()];
      for (int t = 0; t < turns; t++)
        value = value * value + 0.25f;
      y[it.get_global_linear_id()] = value;
    }
  });
  q.parallel_for<class by_one>(all, [=](auto it) {
    y[it.get_global_id(0)] = 2 * x[it.get_global_id(0) * one];
  });
  q.parallel_for<class by_many>(all, [=](auto it) {
    y[it.get_global_id(0)] = 2 * x[it.get_global_id(0) * many];
  });
  q.parallel_for<class wide>(all, [=](auto it) {
    ((sycl::float8 *)y)[it.get_global_id(0)] = 2.f * ((sycl::float8 *)x)[it.get_global_id(0)];
  });
  q.parallel_for<class runs>(all, [=](auto it) {
    size_t i = it.get_global_id(0);
    y[i] = x[i / 4 * 64 + i % 4];
  });
  q.wait();
  return std::system(std::getenv("AFTER"));
}
