// containers ROUNDS: sorts and counts with the standard library, most of which is inlined.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace app
{
static inline unsigned mix(unsigned value)
{
	for (int i = 0; i < 50; i++)
		value = value * 1664525U + (value >> 7);
	return value;
}

__attribute__((noinline)) unsigned leaf(unsigned seed, int rounds)
{
	for (int i = 0; i < rounds; i++)
		seed += mix(seed + i);
	return seed;
}

template <typename Item> __attribute__((noinline)) void count(const std::vector<Item> &items)
{
	static std::map<std::string, int> counts;

	for (const Item item : items)
		counts[std::to_string(item % 5000)]++;
}
} // namespace app

int main(int argc, char **argv)
{
	unsigned seed = 1;

	for (int round = argc > 1 ? std::atoi(argv[1]) : 1; round > 0; round--) {
		std::vector<unsigned> items(5000);

		std::generate(items.begin(), items.end(), [&] { return seed = seed * 69069 + 1; });
		std::sort(items.begin(), items.end());
		app::count(items);
		seed = app::leaf(seed, 20000 + round);
	}
	return seed == 0;
}
