// Kernels of real size whose work follows from a formula. tests/runtime/test_work.py has the formulas.
#include <cstdlib>
#include <sycl/sycl.hpp>

using namespace sycl;

int main(int argc, char **)
{
	queue q{ gpu_selector_v, property::queue::in_order() };
	// Nothing is executed, so the arrays need not be as large as the launches.
	float *a = malloc_device<float>(1024, q), *b = malloc_device<float>(1024, q);
	float *c = malloc_device<float>(1024, q);
	const int n = 4000 * argc, side = 300 * argc, steps = 1000 * argc;
	const size_t length = 100000007UL * argc, padded = 4096;

	q.parallel_for<class triad>(length, [=](id<1> i) { c[i] = a[i] + 3 * b[i]; });

	q.parallel_for<class over_grid>(nd_range<1>{ 40960, 256 }, [=](nd_item<1> it) {
		float sum = 0;
		for (size_t i = it.get_global_id(0); i < length; i += it.get_global_range(0))
			sum += a[i] * b[i];
		c[it.get_global_id(0)] = sum;
	});

	const nd_range<2> square{ { padded, padded }, { 16, 16 } };
	q.parallel_for<class multiply>(square, [=](nd_item<2> it) {
		int row = it.get_global_id(0), column = it.get_global_id(1);
		if (row >= n || column >= n)
			return;
		float sum = 0;
		for (int k = 0; k < n; k++)
			sum += a[row * n + k] * b[k * n + column];
		c[row * n + column] = sum;
	});

	q.submit([&](handler &h) {
		local_accessor<float, 2> left({ 16, 16 }, h), right({ 16, 16 }, h);
		h.parallel_for<class tiled>(
			nd_range<2>{ range<2>(n, n), { 16, 16 } }, [=](nd_item<2> it) {
				int row = it.get_global_id(0), column = it.get_global_id(1);
				int y = it.get_local_id(0), x = it.get_local_id(1);
				float sum = 0;
				for (int tile = 0; tile < n; tile += 16) {
					left[y][x] = a[row * n + tile + x];
					right[y][x] = b[(tile + y) * n + column];
					group_barrier(it.get_group());
					for (int k = 0; k < 16; k++)
						sum += left[y][k] * right[k][x];
					group_barrier(it.get_group());
				}
				c[row * n + column] = sum;
			});
	});

	q.parallel_for<class triangle>(nd_range<1>{ padded, 64 }, [=](nd_item<1> it) {
		int row = it.get_global_id(0);
		float sum = 0;
		for (int k = 0; k < row; k++)
			sum += a[k * n + row] * b[k * n + row];
		c[row] = sum;
	});

	q.parallel_for<class lower_half>(square, [=](nd_item<2> it) {
		int row = it.get_global_id(0), column = it.get_global_id(1);
		if (column <= row)
			c[row * n + column] = 2 * a[row * n + column];
	});

	q.parallel_for<class halo>(
		nd_range<3>{ { 304, 304, 320 }, { 2, 4, 32 } }, [=](nd_item<3> it) {
			int z = it.get_global_id(0), y = it.get_global_id(1),
			    x = it.get_global_id(2);
			if (min(min(x, y), z) < 4 || max(max(x, y), z) >= side - 4)
				return;
			int i = (z * side + y) * side + x;
			c[i] = a[i - side * side] + a[i - side] + a[i + side];
		});

	q.parallel_for<class divided>(nd_range<1>{ 1 << 24, 256 }, [=](nd_item<1> it) {
		unsigned i = it.get_global_id(0), width = side;
		for (unsigned k = 0; k < i / width / width / 100 + 1; k++)
			c[k * n + i] = 0;
	});

	q.parallel_for<class nested>(nd_range<1>{ 1024, 128 }, [=](nd_item<1> it) {
		int i = it.get_global_id(0);
		float sum = 0;
		for (int step = 0; step < steps; step++)
			for (int y = 0; y < side; y++)
				for (int x = 0; x <= y; x++)
					sum += a[(step + y * side + x) * 1024 + i];
		c[i] = sum;
	});

	// The turns follow from the ids, but no few groups can stand for the rest.
	q.parallel_for<class fractal>(square, [=](nd_item<2> it) {
		float re = it.get_global_id(1) * 3.0F / n - 2,
		      im = it.get_global_id(0) * 3.0F / n - 1.5F;
		float x = 0, y = 0;
		int turn = 0;
		for (; turn < steps && x * x + y * y < 4; turn++) {
			float next = x * x - y * y + re;
			y = 2 * x * y + im;
			x = next;
		}
		c[it.get_global_linear_id()] = turn;
	});

	q.parallel_for<class until_zero>(nd_range<1>{ padded, 64 }, [=](nd_item<1> it) {
		int i = it.get_global_id(0), k = 0;
		while (a[k * n + i] != 0)
			k++;
		c[i] = k;
	});

	q.wait();
	return std::system(std::getenv("AFTER"));
}
