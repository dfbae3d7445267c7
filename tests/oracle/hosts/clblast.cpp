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
	static const size_t offsets[] = { 0, many(5000), many(10000) };
	const Routines routines = {
		ROUTINE("saxpy", float, Axpy<float>, many(3000), alpha, a, 0, 1, b, 0, 1),
		ROUTINE("daxpy-whole", double, Axpy<double>, many(4096), alpha, a, 0, 1, b, 0, 1),
		ROUTINE("caxpy-steps", Complex, Axpy<Complex>, many(3000), alpha, a, 3, 2, b, 0, 5),
		ROUTINE("sswap", float, Swap<float>, many(3000), a, 1, 1, b, 0, 3),
		ROUTINE("zswap-whole", DoubleComplex, Swap<DoubleComplex>, many(4096), a, 0, 1, b,
			0, 1),
		ROUTINE("dscal", double, Scal<double>, many(3001), alpha, a, 0, 1),
		ROUTINE("scopy", float, Copy<float>, many(3000), a, 0, 40, b, 7, 1),
		ROUTINE("sdot", float, Dot<float>, many(20000), c, 0, a, 0, 1, b, 0, 1),
		ROUTINE("cdotc", Complex, Dotc<Complex>, many(3000), c, 0, a, 0, 2, b, 0, 1),
		ROUTINE("dnrm2", double, Nrm2<double>, many(5000), c, 0, a, 0, 1),
		ROUTINE("sasum", float, Asum<float>, many(5000), c, 0, a, 0, 3),
		ROUTINE("isamax", float, Amax<float>, many(20000), c, 0, a, 0, 1),
		ROUTINE("shad", float, Had<float>, many(3000), alpha, a, 0, 1, b, 0, 1, beta, c, 0,
			1),
		ROUTINE("sgemv", float, Gemv<float>, COLUMNS, AS_IS, wide(300), wide(150), alpha, a,
			0, wide(300), b, 0, 1, beta, c, 0, 1),
		ROUTINE("dgemv-turned", double, Gemv<double>, COLUMNS, TURNED, wide(150), wide(200),
			alpha, a, 0, wide(150), b, 0, 2, beta, c, 0, 1),
		ROUTINE("cgemv-whole", Complex, Gemv<Complex>, COLUMNS, AS_IS, wide(256), wide(256),
			alpha, a, 0, wide(256), b, 0, 1, beta, c, 0, 1),
		ROUTINE("sgemv-whole-rows", float, Gemv<float>, ROWS, AS_IS, wide(256), wide(256),
			alpha, a, 0, wide(256), b, 0, 1, beta, c, 0, 1),
		ROUTINE("sgbmv", float, Gbmv<float>, COLUMNS, AS_IS, wide(200), wide(200), 5, 9,
			alpha, a, 0, 15, b, 0, 1, beta, c, 0, 1),
		ROUTINE("chemv", Complex, Hemv<Complex>, COLUMNS, UPPER, wide(150), alpha, a, 0,
			wide(150), b, 0, 1, beta, c, 0, 1),
		ROUTINE("dsbmv", double, Sbmv<double>, COLUMNS, LOWER, wide(150), 7, alpha, a, 0, 8,
			b, 0, 1, beta, c, 0, 1),
		ROUTINE("sspmv", float, Spmv<float>, COLUMNS, UPPER, wide(150), alpha, a, 0, b, 0,
			1, beta, c, 0, 1),
		ROUTINE("strmv", float, Trmv<float>, ROWS, LOWER, AS_IS, NON_UNIT, wide(150), a, 0,
			wide(160), b, 0, 1),
		ROUTINE("strsv", float, Trsv<float>, COLUMNS, LOWER, AS_IS, NON_UNIT, wide(100), a,
			0, wide(100), b, 0, 1),
		ROUTINE("sger", float, Ger<float>, COLUMNS, wide(100), wide(70), alpha, a, 0, 1, b,
			0, 1, c, 0, wide(100)),
		ROUTINE("zgerc", DoubleComplex, Gerc<DoubleComplex>, ROWS, wide(64), wide(64),
			alpha, a, 0, 2, b, 0, 1, c, 0, wide(64)),
		ROUTINE("cher2", Complex, Her2<Complex>, COLUMNS, UPPER, wide(90), alpha, a, 0, 1,
			b, 0, 1, c, 0, wide(90)),
		ROUTINE("dsyr", double, Syr<double>, COLUMNS, LOWER, wide(90), alpha, a, 0, 1, c, 0,
			wide(96)),
		ROUTINE("sspr", float, Spr<float>, ROWS, UPPER, wide(90), alpha, a, 0, 1, c, 0),
		ROUTINE("sgemm", float, Gemm<float>, COLUMNS, AS_IS, AS_IS, wide(70), wide(50),
			wide(40), alpha, a, 0, wide(70), b, 0, wide(40), beta, c, 0, wide(70)),
		ROUTINE("dgemm-turned", double, Gemm<double>, ROWS, TURNED, AS_IS, wide(64),
			wide(64), wide(32), alpha, a, 0, wide(64), b, 0, wide(64), beta, c, 0,
			wide(64)),
		ROUTINE("cgemm", Complex, Gemm<Complex>, COLUMNS, CONJUGATE, AS_IS, wide(40),
			wide(40), wide(35), alpha, a, 0, wide(35), b, 0, wide(35), beta, c, 0,
			wide(40)),
		ROUTINE("sgemm-indirect", float, indirect_gemm<float>, ROWS, AS_IS, TURNED,
			wide(100), wide(60), wide(50), alpha, a, 0, wide(50), b, 0, wide(50), beta,
			c, 0, wide(60)),
		ROUTINE("dgemm-indirect", double, indirect_gemm<double>, COLUMNS, AS_IS, AS_IS,
			wide(64), wide(64), wide(64), alpha, a, 0, wide(64), b, 0, wide(64), beta,
			c, 0, wide(64)),
		ROUTINE("ssymm", float, Symm<float>, COLUMNS, Side::kLeft, UPPER, wide(50),
			wide(40), alpha, a, 0, wide(50), b, 0, wide(50), beta, c, 0, wide(50)),
		ROUTINE("chemm", Complex, Hemm<Complex>, COLUMNS, Side::kRight, LOWER, wide(32),
			wide(40), alpha, a, 0, wide(40), b, 0, wide(32), beta, c, 0, wide(32)),
		ROUTINE("ssyrk", float, Syrk<float>, COLUMNS, UPPER, AS_IS, wide(100), wide(30),
			alpha, a, 0, wide(100), beta, c, 0, wide(100)),
		ROUTINE("dtrmm", double, Trmm<double>, COLUMNS, Side::kLeft, LOWER, AS_IS, NON_UNIT,
			wide(40), wide(40), alpha, a, 0, wide(40), b, 0, wide(40)),
		ROUTINE("strsm", float, Trsm<float>, COLUMNS, Side::kLeft, LOWER, AS_IS, NON_UNIT,
			wide(64), wide(32), alpha, a, 0, wide(64), b, 0, wide(64)),
		ROUTINE("somatcopy", float, Omatcopy<float>, COLUMNS, TURNED, wide(128), wide(128),
			alpha, a, 0, wide(128), b, 0, wide(128)),
		ROUTINE("zomatcopy", DoubleComplex, Omatcopy<DoubleComplex>, ROWS, AS_IS, wide(70),
			wide(90), alpha, a, 0, wide(100), b, 0, wide(90)),
		ROUTINE("sim2col", float, Im2col<float>, CORRELATION, 3, wide(30), wide(30), 3, 3,
			1, 1, 1, 1, 1, 1, a, 0, b, 0),
		ROUTINE("dim2col-steps", double, Im2col<double>, KernelMode::kConvolution, 2,
			wide(40), wide(40), 3, 3, 0, 0, 2, 2, 1, 1, a, 0, b, 0),
		ROUTINE("scol2im", float, Col2im<float>, CORRELATION, 3, wide(30), wide(30), 3, 3,
			1, 1, 1, 1, 1, 1, a, 0, b, 0),
		ROUTINE("sconvgemm", float, Convgemm<float>, CORRELATION, 2, wide(10), wide(10), 3,
			3, 1, 1, 1, 1, 1, 1, wide(20), 2, a, 0, b, 0, c, 0),
		ROUTINE("saxpy-batched", float, AxpyBatched<float>, many(2000), factors, a, offsets,
			1, b, offsets, 1, 3),
		ROUTINE("sgemm-batched", float, GemmBatched<float>, COLUMNS, AS_IS, TURNED,
			wide(32), wide(32), wide(24), factors, a, offsets, wide(32), b, offsets,
			wide(32), factors, c, offsets, wide(32), 3),
		ROUTINE("sgemm-strided", float, GemmStridedBatched<float>, ROWS, AS_IS, AS_IS,
			wide(40), wide(24), wide(24), alpha, a, 0, wide(24), many(1000), b, 0,
			wide(24), many(1000), beta, c, 0, wide(24), many(1000), 3),
		ROUTINE("ztbmv", DoubleComplex, Tbmv<DoubleComplex>, COLUMNS, UPPER, TURNED,
			NON_UNIT, wide(150), 6, a, 0, 7, b, 0, 1),
		ROUTINE("chpr2", Complex, Hpr2<Complex>, COLUMNS, LOWER, wide(70), alpha, a, 0, 1,
			b, 0, 3, c, 0),
		ROUTINE("dsyr2k", double, Syr2k<double>, ROWS, LOWER, TURNED, wide(60), wide(20),
			alpha, a, 0, wide(60), b, 0, wide(60), beta, c, 0, wide(60)),
		ROUTINE("dtrsm", double, Trsm<double>, ROWS, Side::kRight, UPPER, AS_IS, NON_UNIT,
			wide(20), wide(70), alpha, a, 0, wide(70), b, 0, wide(70)),
		ROUTINE("izamin", DoubleComplex, Amin<DoubleComplex>, many(3000), c, 0, a, 0, 2),
	};
	return run(routines, argc, argv);
}
