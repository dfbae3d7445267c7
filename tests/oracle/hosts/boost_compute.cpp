/* Algorithms and generators of Boost.Compute. */
#include "routines.h"

#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/iterator/strided_iterator.hpp>
#include <boost/compute/lambda.hpp>
#include <boost/compute/random.hpp>
#include <boost/compute/random/threefry_engine.hpp>

namespace bc = boost::compute;
using bc::lambda::_1;
using bc::lambda::_2;
using Integers = bc::vector<int>;

const size_t COUNT = many(3000);

template <typename T = int> bc::vector<T> shuffled(unsigned most = 1000, size_t count = COUNT)
{
	return bc::vector<T>(numbers<T>(count, most));
}

static Integers sorted(unsigned most = 5000)
{
	std::vector<int> values = numbers<int>(COUNT, most);
	std::sort(values.begin(), values.end());
	return Integers(values);
}

#define ALL(vector) (vector).begin(), (vector).end()
/* The call may use two inputs a and b, which are made as `input` says, and an output. */
#define ROUTINE(name, input, ...)                                               \
	{                                                                       \
		name, [] {                                                      \
			auto a = input, b = input;                              \
			decltype(a) output(2 * COUNT);                          \
			auto out = output.begin();                              \
			bc::command_queue &queue = bc::system::default_queue(); \
			__VA_ARGS__;                                            \
			queue.finish();                                         \
		}                                                               \
	}

int main(int argc, char **argv)
{
	const Routines routines = {
		ROUTINE("transform", shuffled<float>(),
			bc::transform(ALL(a), b.begin(), out, _1 * _2 + 1)),
		ROUTINE("iota", shuffled(), bc::iota(ALL(a), 5)),
		ROUTINE("reverse", shuffled(), bc::reverse(ALL(a))),
		ROUTINE("reverse-copy", shuffled<double>(), bc::reverse_copy(ALL(a), out)),
		ROUTINE("reduce", shuffled(), bc::reduce(ALL(a), out)),
		ROUTINE("reduce-max", shuffled<float>(), bc::reduce(ALL(a), out, bc::max<float>())),
		ROUTINE("strided", shuffled(),
			bc::copy_n(bc::make_strided_iterator(a.begin(), 3), COUNT / 3, out)),
		ROUTINE("replace", shuffled(4), bc::replace(ALL(a), 2, 9)),
		ROUTINE("scan", shuffled(), bc::exclusive_scan(ALL(a), out)),
		ROUTINE("inclusive-scan", shuffled<double>(), bc::inclusive_scan(ALL(a), out)),
		ROUTINE("difference", shuffled(), bc::adjacent_difference(ALL(a), out)),
		ROUTINE("inner-product", shuffled<float>(),
			bc::inner_product(ALL(a), b.begin(), 0.0F)),
		ROUTINE("gather", shuffled(), bc::gather(ALL(a), b.begin(), out)),
		ROUTINE("scatter", shuffled(), bc::scatter(ALL(a), b.begin(), out)),
		ROUTINE("count", shuffled(), bc::count_if(ALL(a), _1 < 300)),
		ROUTINE("find", shuffled(), bc::find(ALL(a), 77)),
		ROUTINE("sort", shuffled(), bc::sort(ALL(a))),
		ROUTINE("copy-if", shuffled(), bc::copy_if(ALL(a), out, _1 > 500)),
		ROUTINE("min-element", shuffled(), bc::min_element(ALL(a))),
		ROUTINE("adjacent-find", shuffled(50), bc::adjacent_find(ALL(a))),
		ROUTINE("merge", sorted(), bc::merge(ALL(a), ALL(b), out)),
		ROUTINE("unique", sorted(), bc::unique_copy(ALL(a), out)),
		ROUTINE("sort-by-key", shuffled<short>(), bc::sort_by_key(ALL(a), b.begin())),
		ROUTINE("merge-sort", shuffled(), bc::sort(ALL(a), _1 % 97 < _2 % 97)),
		ROUTINE("reduce-by-key", sorted(300),
			bc::reduce_by_key(ALL(a), b.begin(), out, out + COUNT)),
		ROUTINE("stable-sort", shuffled<float>(),
			bc::stable_sort(ALL(a), _1 * _1 > _2 * _2)),
		ROUTINE("intersection", sorted(), bc::set_intersection(ALL(a), ALL(b), out)),
		ROUTINE("union", sorted(), bc::set_union(ALL(a), ALL(b), out)),
		ROUTINE("search", shuffled(3), bc::search(ALL(a), b.begin(), b.begin() + 5)),
		ROUTINE("search-n", shuffled(3), bc::search_n(ALL(a), 4, 2)),
		ROUTINE("lower-bound", sorted(), bc::lower_bound(ALL(a), 1234)),
		ROUTINE("compare", shuffled(2), bc::lexicographical_compare(ALL(a), ALL(b))),
		ROUTINE("twister", shuffled<unsigned>(),
			bc::mt19937(queue).generate(ALL(a), queue)),
		ROUTINE("congruential", shuffled<unsigned>(),
			bc::linear_congruential_engine<>(queue).generate(ALL(a), queue)),
		ROUTINE("threefry", shuffled<unsigned>(),
			bc::threefry_engine<>(queue).generate(ALL(a), queue)),
	};
	return run(routines, argc, argv);
}
