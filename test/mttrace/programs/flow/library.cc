// Most of what runs here is the C++ library's, and has names to match.
#include <map>
#include <string>

static __attribute__((noinline)) int
count_word(std::map<std::string, int> &counts, const std::string &word)
{
	return ++counts[word];
}

// Clang mangles this in a way that older demanglers do not know.
template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
static __attribute__((noinline)) T
wrap(T n)
{
	return n % 4;
}

int
main()
{
	std::map<std::string, int> counts;

	for (int i = 0; i < 9; i++)
		count_word(counts, std::to_string(wrap(i)));
	return counts.size() != 4;
}
