/* Routines of CLBlast: every level and layout, four precisions, and sizes that fit tiles or do not.
 */
#include "routines.h"

#include <clblast.h>

#include <complex>

using namespace clblast;
using Complex = std::complex<float>;
using DoubleComplex = std::complex<double>;

constexpr auto ROWS = Layout::kRowMajor, COLUMNS = Layout::kColMajor;
constexpr auto AS_IS = Transpose::kNo, TURNED = Transpose::kYes, CONJUGATE = Transpose::kConjugate;
constexpr auto UPPER = Triangle::kUpper, LOWER = Triangle::kLower;
constexpr auto NON_UNIT = Diagonal::kNonUnit;
constexpr auto CORRELATION = KernelMode::kCrossCorrelation;

template <typename Type, typename Call> void with_buffers(Call call)
{
	Device device;
	auto buffer = [&] { return device.buffer<Type>(1 << 17); };
	check(static_cast<int>(call(buffer(), buffer(), buffer(), &device.queue)));
	check(clFinish(device.queue));
}

/* The arguments may use the buffers a, b and c, and two factors, alone or for a batch. */
#define ROUTINE(name, Type, routine, ...)                                                    \
	{                                                                                    \
		name, [] {                                                                   \
			with_buffers<Type>(                                                  \
				[](cl_mem a, cl_mem b, cl_mem c, cl_command_queue *queue) {  \
					[[maybe_unused]] const Type alpha = 2, beta = 3,     \
								    factors[] = { 2, 3, 4 }; \
					return routine(__VA_ARGS__, queue);                  \
				});                                                          \
		}                                                                            \
	}

/* Only this makes CLBlast multiply small matrices as it does large ones. */
template <typename T, typename... Arguments> StatusCode indirect_gemm(Arguments... arguments)
{
	cl_device_id device;
	cl_command_queue *queue = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
	check(clGetCommandQueueInfo(*queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
				    nullptr));
	Precision precision = sizeof(T) == 4 ? Precision::kSingle : Precision::kDouble;
	check(static_cast<int>(OverrideParameters(device, "GemmRoutine", precision,
						  { { "XGEMM_MIN_INDIRECT_SIZE", 1 } })));
	return Gemm<T>(arguments...);
}

int main(int argc, char **argv)
{
	static const size_t offsets[] = { 0, 5000, 10000 };
	const Routines routines = {
		ROUTINE("saxpy", float, Axpy<float>, 3000, alpha, a, 0, 1, b, 0, 1),
		ROUTINE("daxpy-whole", double, Axpy<double>, 4096, alpha, a, 0, 1, b, 0, 1),
		ROUTINE("caxpy-steps", Complex, Axpy<Complex>, 3000, alpha, a, 3, 2, b, 0, 5),
		ROUTINE("sswap", float, Swap<float>, 3000, a, 1, 1, b, 0, 3),
		ROUTINE("zswap-whole", DoubleComplex, Swap<DoubleComplex>, 4096, a, 0, 1, b, 0, 1),
		ROUTINE("dscal", double, Scal<double>, 3001, alpha, a, 0, 1),
		ROUTINE("scopy", float, Copy<float>, 3000, a, 0, 40, b, 7, 1),
		ROUTINE("sdot", float, Dot<float>, 20000, c, 0, a, 0, 1, b, 0, 1),
		ROUTINE("cdotc", Complex, Dotc<Complex>, 3000, c, 0, a, 0, 2, b, 0, 1),
		ROUTINE("dnrm2", double, Nrm2<double>, 5000, c, 0, a, 0, 1),
		ROUTINE("sasum", float, Asum<float>, 5000, c, 0, a, 0, 3),
		ROUTINE("isamax", float, Amax<float>, 20000, c, 0, a, 0, 1),
		ROUTINE("shad", float, Had<float>, 3000, alpha, a, 0, 1, b, 0, 1, beta, c, 0, 1),
		ROUTINE("sgemv", float, Gemv<float>, COLUMNS, AS_IS, 300, 150, alpha, a, 0, 300, b,
			0, 1, beta, c, 0, 1),
		ROUTINE("dgemv-turned", double, Gemv<double>, COLUMNS, TURNED, 150, 200, alpha, a,
			0, 150, b, 0, 2, beta, c, 0, 1),
		ROUTINE("cgemv-whole", Complex, Gemv<Complex>, COLUMNS, AS_IS, 256, 256, alpha, a,
			0, 256, b, 0, 1, beta, c, 0, 1),
		ROUTINE("sgemv-whole-rows", float, Gemv<float>, ROWS, AS_IS, 256, 256, alpha, a, 0,
			256, b, 0, 1, beta, c, 0, 1),
		ROUTINE("sgbmv", float, Gbmv<float>, COLUMNS, AS_IS, 200, 200, 5, 9, alpha, a, 0,
			15, b, 0, 1, beta, c, 0, 1),
		ROUTINE("chemv", Complex, Hemv<Complex>, COLUMNS, UPPER, 150, alpha, a, 0, 150, b,
			0, 1, beta, c, 0, 1),
		ROUTINE("dsbmv", double, Sbmv<double>, COLUMNS, LOWER, 150, 7, alpha, a, 0, 8, b, 0,
			1, beta, c, 0, 1),
		ROUTINE("sspmv", float, Spmv<float>, COLUMNS, UPPER, 150, alpha, a, 0, b, 0, 1,
			beta, c, 0, 1),
		ROUTINE("strmv", float, Trmv<float>, ROWS, LOWER, AS_IS, NON_UNIT, 150, a, 0, 160,
			b, 0, 1),
		ROUTINE("strsv", float, Trsv<float>, COLUMNS, LOWER, AS_IS, NON_UNIT, 100, a, 0,
			100, b, 0, 1),
		ROUTINE("sger", float, Ger<float>, COLUMNS, 100, 70, alpha, a, 0, 1, b, 0, 1, c, 0,
			100),
		ROUTINE("zgerc", DoubleComplex, Gerc<DoubleComplex>, ROWS, 64, 64, alpha, a, 0, 2,
			b, 0, 1, c, 0, 64),
		ROUTINE("cher2", Complex, Her2<Complex>, COLUMNS, UPPER, 90, alpha, a, 0, 1, b, 0,
			1, c, 0, 90),
		ROUTINE("dsyr", double, Syr<double>, COLUMNS, LOWER, 90, alpha, a, 0, 1, c, 0, 96),
		ROUTINE("sspr", float, Spr<float>, ROWS, UPPER, 90, alpha, a, 0, 1, c, 0),
		ROUTINE("sgemm", float, Gemm<float>, COLUMNS, AS_IS, AS_IS, 70, 50, 40, alpha, a, 0,
			70, b, 0, 40, beta, c, 0, 70),
		ROUTINE("dgemm-turned", double, Gemm<double>, ROWS, TURNED, AS_IS, 64, 64, 32,
			alpha, a, 0, 64, b, 0, 64, beta, c, 0, 64),
		ROUTINE("cgemm", Complex, Gemm<Complex>, COLUMNS, CONJUGATE, AS_IS, 40, 40, 35,
			alpha, a, 0, 35, b, 0, 35, beta, c, 0, 40),
		ROUTINE("sgemm-indirect", float, indirect_gemm<float>, ROWS, AS_IS, TURNED, 100, 60,
			50, alpha, a, 0, 50, b, 0, 50, beta, c, 0, 60),
		ROUTINE("dgemm-indirect", double, indirect_gemm<double>, COLUMNS, AS_IS, AS_IS, 64,
			64, 64, alpha, a, 0, 64, b, 0, 64, beta, c, 0, 64),
		ROUTINE("ssymm", float, Symm<float>, COLUMNS, Side::kLeft, UPPER, 50, 40, alpha, a,
			0, 50, b, 0, 50, beta, c, 0, 50),
		ROUTINE("chemm", Complex, Hemm<Complex>, COLUMNS, Side::kRight, LOWER, 32, 40,
			alpha, a, 0, 40, b, 0, 32, beta, c, 0, 32),
		ROUTINE("ssyrk", float, Syrk<float>, COLUMNS, UPPER, AS_IS, 100, 30, alpha, a, 0,
			100, beta, c, 0, 100),
		ROUTINE("dtrmm", double, Trmm<double>, COLUMNS, Side::kLeft, LOWER, AS_IS, NON_UNIT,
			40, 40, alpha, a, 0, 40, b, 0, 40),
		ROUTINE("strsm", float, Trsm<float>, COLUMNS, Side::kLeft, LOWER, AS_IS, NON_UNIT,
			64, 32, alpha, a, 0, 64, b, 0, 64),
		ROUTINE("somatcopy", float, Omatcopy<float>, COLUMNS, TURNED, 128, 128, alpha, a, 0,
			128, b, 0, 128),
		ROUTINE("zomatcopy", DoubleComplex, Omatcopy<DoubleComplex>, ROWS, AS_IS, 70, 90,
			alpha, a, 0, 100, b, 0, 90),
		ROUTINE("sim2col", float, Im2col<float>, CORRELATION, 3, 30, 30, 3, 3, 1, 1, 1, 1,
			1, 1, a, 0, b, 0),
		ROUTINE("dim2col-steps", double, Im2col<double>, KernelMode::kConvolution, 2, 40,
			40, 3, 3, 0, 0, 2, 2, 1, 1, a, 0, b, 0),
		ROUTINE("scol2im", float, Col2im<float>, CORRELATION, 3, 30, 30, 3, 3, 1, 1, 1, 1,
			1, 1, a, 0, b, 0),
		ROUTINE("sconvgemm", float, Convgemm<float>, CORRELATION, 2, 10, 10, 3, 3, 1, 1, 1,
			1, 1, 1, 20, 2, a, 0, b, 0, c, 0),
		ROUTINE("saxpy-batched", float, AxpyBatched<float>, 2000, factors, a, offsets, 1, b,
			offsets, 1, 3),
		ROUTINE("sgemm-batched", float, GemmBatched<float>, COLUMNS, AS_IS, TURNED, 32, 32,
			24, factors, a, offsets, 32, b, offsets, 32, factors, c, offsets, 32, 3),
		ROUTINE("sgemm-strided", float, GemmStridedBatched<float>, ROWS, AS_IS, AS_IS, 40,
			24, 24, alpha, a, 0, 24, 1000, b, 0, 24, 1000, beta, c, 0, 24, 1000, 3),
		ROUTINE("ztbmv", DoubleComplex, Tbmv<DoubleComplex>, COLUMNS, UPPER, TURNED,
			NON_UNIT, 150, 6, a, 0, 7, b, 0, 1),
		ROUTINE("chpr2", Complex, Hpr2<Complex>, COLUMNS, LOWER, 70, alpha, a, 0, 1, b, 0,
			3, c, 0),
		ROUTINE("dsyr2k", double, Syr2k<double>, ROWS, LOWER, TURNED, 60, 20, alpha, a, 0,
			60, b, 0, 60, beta, c, 0, 60),
		ROUTINE("dtrsm", double, Trsm<double>, ROWS, Side::kRight, UPPER, AS_IS, NON_UNIT,
			20, 70, alpha, a, 0, 70, b, 0, 70),
		ROUTINE("izamin", DoubleComplex, Amin<DoubleComplex>, 3000, c, 0, a, 0, 2),
	};
	return run(routines, argc, argv);
}
