/* Transforms of clFFT: every radix and layout, both precisions, and one to three dimensions. */
#include "routines.h"

#include <clFFT.h>

constexpr auto COMPLEX = CLFFT_COMPLEX_INTERLEAVED, PLANAR = CLFFT_COMPLEX_PLANAR;
constexpr auto REAL = CLFFT_REAL, HERMITIAN = CLFFT_HERMITIAN_INTERLEAVED;

struct Transform {
	std::vector<size_t> lengths;
	size_t batch;
	clfftLayout input = COMPLEX, output = COMPLEX;
	clfftPrecision precision = CLFFT_SINGLE;
	clfftResultLocation place = CLFFT_OUTOFPLACE;

	void operator()() const
	{
		Device device;
		clfftSetupData setup;
		check(clfftInitSetupData(&setup));
		check(clfftSetup(&setup));
		clfftPlanHandle plan;
		check(clfftCreateDefaultPlan(&plan, device.context,
					     static_cast<clfftDim>(lengths.size()),
					     lengths.data()));
		check(clfftSetPlanPrecision(plan, precision));
		check(clfftSetLayout(plan, input, output));
		check(clfftSetResultLocation(plan, place));
		check(clfftSetPlanBatchSize(plan, many(batch)));
		check(clfftBakePlan(plan, 1, &device.queue, nullptr, nullptr));
		cl_mem buffers[4];
		for (cl_mem &buffer : buffers)
			buffer = device.buffer<float>(1 << 18);
		check(clfftEnqueueTransform(
			plan, input == HERMITIAN ? CLFFT_BACKWARD : CLFFT_FORWARD, 1, &device.queue,
			0, nullptr, nullptr, buffers,
			place == CLFFT_INPLACE ? nullptr : buffers + 2, nullptr));
		check(clFinish(device.queue));
	}
};

int main(int argc, char **argv)
{
	const Routines routines = {
		{ "64", Transform{ { 64 }, 20 } },
		{ "16-planar", Transform{ { 16 }, 50, PLANAR, PLANAR } },
		{ "81", Transform{ { 81 }, 10 } },
		{ "125-double", Transform{ { 125 }, 6, COMPLEX, COMPLEX, CLFFT_DOUBLE } },
		{ "49-in-place",
		  Transform{ { 49 }, 20, COMPLEX, COMPLEX, CLFFT_SINGLE, CLFFT_INPLACE } },
		{ "60", Transform{ { 60 }, 12 } },
		{ "1024", Transform{ { 1024 }, 3 } },
		{ "8192", Transform{ { 8192 }, 1 } },
		{ "128-real", Transform{ { 128 }, 16, REAL, HERMITIAN } },
		{ "32-to-real", Transform{ { 32 }, 40, HERMITIAN, REAL } },
		{ "32x64", Transform{ { 32, 64 }, 1 } },
		{ "8x8x8-double", Transform{ { 8, 8, 8 }, 2, COMPLEX, COMPLEX, CLFFT_DOUBLE } },
	};
	return run(routines, argc, argv);
}
