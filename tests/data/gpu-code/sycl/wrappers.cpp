// Kernels behind wrappers. The #line directives stand for headers, and keep the lines fixed.
#include <sycl/sycl.hpp>

// These have only the paths and the nesting of Kokkos.
#line 1 "/opt/kokkos/impl/KokkosExp_Tiles.hpp"
template <class Body> void visit_tile(sycl::nd_item<1> item, const Body &body) {
  body(item.get_global_id(0) + 1);
}
#line 1 "/opt/kokkos/experimental/__p0009_bits/layout.hpp"
struct Table {
  float *cells;
  float &operator()(size_t i) const { return cells[3 * i]; }
};
#line 1 "/opt/kokkos/Kokkos_Launch.hpp"
namespace Kokkos::Impl {
template <class Body> struct ParallelFor {
  Body body;
  void start(sycl::queue &q) const {
    q.submit([&](sycl::handler &h) {
      auto copy = body;
      h.parallel_for(sycl::nd_range<1>(256, 32), [=](sycl::nd_item<1> it) { visit_tile(it, copy); });
    });
  }
};
}

#line 1 "/src/grid.h"
struct Field {
  float *cells;
  float &operator()(int i) const { return cells[i]; }
};
struct Indexer {
  int width;
  int operator()(int i) const { return i % width * 7 + i / width; }
};
template <class Body> void call(const Body &body, int i) { body(i); }
template <class Body> void for_cells(sycl::queue &q, int width, Body body) {
  Indexer index{width};
  q.parallel_for(sycl::nd_range<1>(256, 32),
                 [=](sycl::nd_item<1> it) { call(body, index(it.get_global_id(0))); });
}

#line 100 "/src/wrappers.cpp"
struct Relax {
  Table u;
  void operator()(size_t i) const { u(i) += u(i - 1); }
};
#line 110
void step(sycl::queue &q, int n, Field u, Table t) {
  for_cells(q, n, [=](int i) { u(i) *= 2; });
  for_cells(q, n, [=](auto i) {
    u(i) += 1;
    u(i + n) *= 3;
  });
  for_cells(q, n, Relax{t});
  Kokkos::Impl::ParallelFor<Relax>{{t}}.start(q);
  auto shift = [=](size_t i) { t(i) -= 5; };
  Kokkos::Impl::ParallelFor<decltype(shift)>{shift}.start(q);
}
#line 130
static void widen(const float *from, float &to) { to = *from * 4; }
template <int N, void (*Convert)(const float *, float &)> void launch(sycl::queue &q, float *x) {
  q.parallel_for(sycl::nd_range<1>(256, 32), [=](sycl::nd_item<1> it) {
    float value;
    Convert(x + it.get_global_id(0), value);
    x[it.get_global_id(0) + N] = value;
  });
}

int main(int count, char **) {
  sycl::queue q{sycl::property::queue::in_order()};
  float *x = sycl::malloc_device<float>(4096, q);
  step(q, count, {x}, {x});
  launch<32, widen>(q, x);
  launch<44, widen>(q, x);
  q.wait();
  return system(getenv("AFTER") ?: "true");
}
