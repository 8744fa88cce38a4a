// patterns ROUNDS: formats, matches and indexes text, in thousands of places of inlined templates.
#include <algorithm>
#include <deque>
#include <random>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>

static std::string make_text(std::mt19937 &random)
{
	std::ostringstream text;

	for (int word = 0; word < 50; word++)
		text << "ab" << char('a' + random() % 26) << '@' << random() % 9999 << ".com "
		     << 1.0 * random() << ' ';
	return text.str();
}

static size_t count_names(const std::string &text, int digits)
{
	const std::regex address("([a-z]+)@([0-9]{2," + std::to_string(digits) + "})\\.(com|org)");
	std::unordered_map<std::string, std::set<int> > numbers;
	std::deque<std::string> names;

	for (std::sregex_iterator match(text.begin(), text.end(), address), end; match != end;
	     ++match)
		numbers[(*match)[1]].insert(std::stoi((*match)[2]));
	for (const auto &entry : numbers)
		names.push_back(entry.first);
	std::stable_sort(names.begin(), names.end());
	return names.size();
}

int main(int argc, char **argv)
{
	std::mt19937 random(1);
	size_t total = 0;

	for (int round = argc > 1 ? std::atoi(argv[1]) : 1; round > 0; round--)
		total += count_names(make_text(random), 2 + round % 7);
	return total == 0;
}
