// The baseline for analysis: sums raw Xe2 records from standard input in an ordered map keyed by
// ip, which is the method of Level Zero's metrics library. Prints the addresses and the samples.
#include <array>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <vector>

int main()
{
	using record = std::array<unsigned __int128, 4>;
	std::map<uint64_t, std::array<uint64_t, 10>> sums;
	std::vector<record> piece(4096);
	while (size_t count = std::fread(piece.data(), sizeof(record), piece.size(), stdin)) {
		for (size_t i = 0; i < count; i++) {
			unsigned __int128 bits = piece[i][0];
			auto &counts = sums[static_cast<uint64_t>(bits) & 0x1fffffff];
			for (size_t field = 0; field < counts.size(); field++)
				counts[field] += static_cast<uint8_t>(bits >> (29 + 8 * field));
		}
	}
	uint64_t samples = 0;
	for (const auto &entry : sums)
		for (uint64_t count : entry.second)
			samples += count;
	std::printf("%zu %" PRIu64 "\n", sums.size(), samples);
}
