/* What the hosts share. Each lists its routines, or runs the one that its argument names. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <err.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <vector>

using Routines = std::vector<std::pair<std::string, std::function<void()>>>;

inline int run(const Routines &routines, int argc, char **argv)
{
	for (const auto &[name, routine] : routines) {
		if (argc < 2) {
			puts(name.c_str());
		} else if (name == argv[1]) {
			routine();
			/* The libraries' destructors would run after Oclgrind's. */
			_exit(0);
		}
	}
	return argc >= 2;
}

inline void check(int status)
{
	if (status)
		errx(1, "a call failed with status %d", status);
}

/** The side of a matrix or an image. At full size, kernels are launched but not executed. */
inline size_t wide(size_t side)
{
	return getenv("FULL_SIZE") ? 16 * side : side;
}

/** A number of elements, which grows like an area. */
inline size_t many(size_t count)
{
	return wide(wide(count));
}

/** From 1 to `most`, and the same in every run. */
template <typename T> std::vector<T> numbers(size_t count, unsigned most = 1000)
{
	static std::mt19937 generator; /* NOLINT(cert-msc32-c,cert-msc51-cpp) */
	std::vector<T> result(count);
	for (T &number : result)
		number = static_cast<T>(1 + generator() % most);
	return result;
}

/** For libraries that leave it to their callers. */
struct Device {
	cl_context context;
	cl_command_queue queue;

	Device()
	{
		cl_platform_id platform;
		cl_device_id device;
		check(clGetPlatformIDs(1, &platform, nullptr));
		check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
		context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
		queue = clCreateCommandQueue(context, device, 0, nullptr);
	}

	template <typename T> cl_mem buffer(size_t count) const
	{
		if (getenv("FULL_SIZE"))
			return clCreateBuffer(context, 0, many(count) * sizeof(T), nullptr,
					      nullptr);
		return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(T),
				      numbers<T>(count).data(), nullptr);
	}
};
