/* The executions of one access of the source, gathered into what threads would do. */
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <vector>

/** The number of the turn of each loop around an access, from the outermost. */
using Turns = std::vector<uint32_t>;

class Site
{
	/* The widest thread. Narrower ones are its halves. */
	static constexpr size_t LANES = 32;
	/* Later turns are not told apart, as a compiler seldom makes more copies of a loop's body.
	 */
	static constexpr uint32_t LAST_TURN = 32;
	static constexpr size_t MOST_THREADS = 256;

	/* Work-items that reach an access on the same turn of every loop execute it together. */
	std::map<Turns, std::vector<int64_t>> group_executions;

	void compare_turns(size_t level)
	{
		std::map<Turns, std::vector<int64_t>> earlier;
		for (const auto &[turns, addresses] : group_executions) {
			Turns others = turns;
			others[level] = 0;
			auto [entry, is_new] = earlier.try_emplace(others, addresses);
			for (size_t i = 0; !is_new && i < addresses.size(); i++) {
				int64_t &before = entry->second[i];
				if (addresses[i] == INACTIVE)
					continue;
				if (before != INACTIVE)
					moves[level] = moves[level].value_or(false) ||
						       before != addresses[i];
				before = addresses[i];
			}
		}
	}

	void add_thread(Turns turns, size_t column, std::vector<int64_t> addresses)
	{
		auto first = std::find_if(addresses.begin(), addresses.end(),
					  [](int64_t address) { return address != INACTIVE; });
		if (first == addresses.end())
			return;
		/* Executions that lie whole cache lines apart are alike. */
		int64_t base = *first / 64 * 64;
		for (int64_t &address : addresses)
			address -= address == INACTIVE ? 0 : base;
		for (uint32_t &turn : turns)
			turn = std::min(turn, LAST_TURN);
		threads[{ turns, column, addresses }]++;
	}

      public:
	static constexpr int64_t INACTIVE = INT64_MIN;
	/** The turns, the place of the first lane in its row of the work-group, and the addresses.
	 */
	using Thread = std::tuple<Turns, size_t, std::vector<int64_t>>;

	/** How often each occurred. */
	std::map<Thread, double> threads;
	/** For each loop, whether an address changed between two turns, if there were two. */
	std::map<size_t, std::optional<bool>> moves;
	/** The work-items that ran it, in each group where any did. */
	std::set<size_t> item_counts;

	void add(const Turns &turns, size_t item, size_t group_items, size_t address)
	{
		group_executions.try_emplace(turns, group_items, INACTIVE).first->second[item] =
			static_cast<int64_t>(address);
	}

	void end_group(size_t row_items)
	{
		if (group_executions.empty())
			return;
		for (size_t level = 0; level < group_executions.begin()->first.size(); level++)
			compare_turns(level);
		std::set<size_t> items;
		for (const auto &[turns, addresses] : group_executions) {
			for (size_t i = 0; i < addresses.size(); i++)
				if (addresses[i] != INACTIVE)
					items.insert(i);
			for (size_t i = 0; i < addresses.size(); i += LANES) {
				const int64_t *start = &addresses[i];
				size_t count = std::min(LANES, addresses.size() - i);
				add_thread(turns, i % row_items, { start, start + count });
			}
		}
		item_counts.insert(items.size());
		group_executions.clear();
	}

	/** Keeps a sample in which each execution is as likely as any other. */
	void end_launch()
	{
		if (threads.size() <= MOST_THREADS)
			return;
		std::vector<std::pair<Thread, double>> all(threads.begin(), threads.end());
		/* NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): every run is to give the same. */
		std::shuffle(all.begin(), all.end(), std::mt19937());
		double step = 0, sum = 0;
		for (const auto &[thread, count] : all)
			step += count / MOST_THREADS;
		threads.clear();
		for (const auto &[thread, count] : all) {
			double picks = std::round((sum + count) / step) - std::round(sum / step);
			sum += count;
			if (picks > 0)
				threads[thread] = picks * step;
		}
	}
};
