/* Functions of OpenCV's core and imgproc, on images of several types. */
#include "routines.h"

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>

using namespace cv;

static UMat image(int type)
{
	if (!ocl::useOpenCL())
		errx(1, "OpenCV does not use OpenCL");
	Mat values(wide(72), wide(120), type);
	randu(values, 0, 256);
	UMat result;
	values.copyTo(result);
	return result;
}

static UMat map()
{
	Mat values(wide(72), wide(120), CV_32FC2);
	randu(values, 0, 70);
	UMat result;
	values.copyTo(result);
	return result;
}

/* The call may use two images a and b of this type, and the outputs out and planes. */
#define ROUTINE(name, type, ...)                                    \
	{                                                           \
		name, [] {                                          \
			UMat a = image(type), b = image(type), out; \
			std::vector<UMat> planes;                   \
			__VA_ARGS__;                                \
			ocl::finish();                              \
		}                                                   \
	}

int main(int argc, char **argv)
{
	const Routines routines = {
		ROUTINE("add", CV_8UC3, add(a, b, out)),
		ROUTINE("weighted", CV_32FC1, addWeighted(a, 0.3, b, 0.7, 1, out)),
		ROUTINE("compare", CV_16SC1, compare(a, b, out, CMP_GT)),
		ROUTINE("convert", CV_8UC1, a.convertTo(out, CV_32F, 0.5)),
		ROUTINE("masked-copy", CV_32FC1, a.copyTo(b, image(CV_8UC1))),
		ROUTINE("in-range", CV_8UC3, inRange(a, Scalar::all(20), Scalar::all(200), out)),
		ROUTINE("split", CV_8UC4, split(a, planes)),
		ROUTINE("merge", CV_32FC1, merge(std::vector{ a, b }, out)),
		ROUTINE("transpose", CV_32FC1, transpose(a, out)),
		ROUTINE("flip", CV_8UC4, flip(a, out, 1)),
		ROUTINE("repeat", CV_32FC1, repeat(a, 2, 2, out)),
		ROUTINE("border", CV_8UC1, copyMakeBorder(a, out, 4, 4, 4, 4, BORDER_REFLECT)),
		ROUTINE("table", CV_8UC1, LUT(a, b.reshape(1, 1).colRange(0, 256), out)),
		ROUTINE("sum", CV_32FC1, sum(a)),
		ROUTINE("extremes", CV_32FC1, double least; Point at;
			minMaxLoc(a, &least, nullptr, &at)),
		ROUTINE("deviation", CV_8UC1, Scalar mean, deviation;
			meanStdDev(a, mean, deviation)),
		ROUTINE("reduce", CV_32FC1, reduce(a, out, 0, REDUCE_SUM),
			reduce(a, out, 1, REDUCE_MAX)),
		ROUTINE("polar", CV_32FC1, UMat angle; cartToPolar(a, b, out, angle)),
		ROUTINE("gemm", CV_32FC1, gemm(a, b, 1, noArray(), 0, out, GEMM_2_T)),
		ROUTINE("dft", CV_32FC2, dft(a, out)),
		ROUTINE("gray", CV_8UC3, cvtColor(a, out, COLOR_BGR2GRAY)),
		ROUTINE("hsv", CV_8UC3, cvtColor(a, out, COLOR_BGR2HSV)),
		ROUTINE("nv12", CV_8UC1, cvtColor(a, out, COLOR_YUV2BGR_NV12)),
		ROUTINE("threshold", CV_8UC1, threshold(a, out, 100, 255, THRESH_BINARY)),
		ROUTINE("box", CV_32FC1, blur(a, out, Size(5, 5))),
		ROUTINE("gaussian", CV_32FC1, GaussianBlur(a, out, Size(7, 7), 1.5)),
		ROUTINE("sobel", CV_8UC1, Sobel(a, out, CV_16S, 1, 0)),
		ROUTINE("filter", CV_32FC1, filter2D(a, out, -1, Mat::ones(3, 3, CV_32F))),
		ROUTINE("laplacian", CV_32FC1, Laplacian(a, out, -1, 5)),
		ROUTINE("median", CV_8UC1, medianBlur(a, out, 3)),
		ROUTINE("bilateral", CV_8UC1, bilateralFilter(a, out, 5, 30, 3)),
		ROUTINE("erode", CV_8UC1, erode(a, out, Mat())),
		ROUTINE("resize", CV_8UC4, resize(a, out, Size(wide(160), wide(100)))),
		ROUTINE("shrink", CV_32FC1,
			resize(a, out, Size(wide(40), wide(24)), 0, 0, INTER_AREA)),
		ROUTINE("affine", CV_32FC1,
			warpAffine(a, out, getRotationMatrix2D({ 60, 36 }, 20, 1), a.size())),
		ROUTINE("remap", CV_8UC1, remap(a, out, map(), noArray(), INTER_NEAREST)),
		ROUTINE("pyramid", CV_32FC1, pyrDown(a, out), pyrUp(a, out)),
		ROUTINE("integral", CV_8UC1, integral(a, out)),
		ROUTINE("equalize", CV_8UC1, equalizeHist(a, out)),
		ROUTINE("clahe", CV_8UC1, createCLAHE(4, Size(4, 4))->apply(a, out)),
		ROUTINE("canny", CV_8UC1, Canny(a, out, 300, 600)),
		ROUTINE("harris", CV_32FC1, cornerHarris(a, out, 3, 3, 0.04)),
		ROUTINE("match", CV_32FC1, matchTemplate(a, b(Rect(0, 0, 5, 5)), out, TM_SQDIFF)),
		ROUTINE("accumulate", CV_32FC1, accumulateWeighted(a, b, 0.1)),
	};
	return run(routines, argc, argv);
}
