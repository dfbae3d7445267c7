/* Each loop divides in one way, and adds up the results. */
#define LOOP(name, type, term) \
	kernel void name(global type *out, type divisor, int turns) \
	{ \
		type x = out[get_global_id(0)], sum = 0; \
		__attribute__((opencl_unroll_hint(1))) for (int t = 0; t < turns; t++) \
			sum += term; \
		out[get_global_id(0)] = sum; \
	}

LOOP(remainder_32, uint, (x + t) % divisor)
LOOP(remainder_64, ulong, (x + t) % divisor)
LOOP(quotient_32, int, (x + t) / divisor)
LOOP(quotient_64, long, (x + t) / divisor)
LOOP(by_constant, uint, (x + t) / 977)
LOOP(through_floats, uint, (uint)native_divide((float)(x + t), (float)divisor))
