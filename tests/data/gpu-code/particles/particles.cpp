// The program of the demo: two kernels whose memory accesses could be better.
#include <sycl/sycl.hpp>

#include <cstdlib>

struct Particle {
  float x, y, z;
  float vx, vy, vz;
};

void drift(sycl::queue &q, sycl::nd_range<1> all, Particle *p, float dt) {
  q.parallel_for(all, [=](sycl::nd_item<1> it) {
    size_t i = it.get_global_id(0);
    p[i].x += dt * p[i].vx;
  });
}

void pull(sycl::queue &q, sycl::nd_range<1> all, const float *mass,
          const int *neighbours, int count, float *force) {
  q.parallel_for(all, [=](sycl::nd_item<1> it) {
    size_t i = it.get_global_id(0), n = it.get_global_range(0);
    float sum = 0;
    for (int k = 0; k < count; k++)
      sum += mass[neighbours[k * n + i]];
    force[i] = sum;
  });
}

int main() {
  const size_t n = 1 << 20;
  const int count = 16;
  sycl::queue q(sycl::gpu_selector_v, sycl::property::queue::in_order());
  auto *particles = sycl::malloc_device<Particle>(n, q);
  auto *mass = sycl::malloc_device<float>(n, q), *force = sycl::malloc_device<float>(n, q);
  auto *neighbours = sycl::malloc_device<int>(count * n, q);
  for (int step = 0; step < 200; step++) {
    pull(q, {n, 256}, mass, neighbours, count, force);
    drift(q, {n, 256}, particles, 0.01f);
  }
  q.wait();
  const char *after = std::getenv("AFTER");
  return after && std::system(after);
}
