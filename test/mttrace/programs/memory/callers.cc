// All the misses are in the C++ library's headers, some inlined and some not.
#include <map>
#include <numeric>
#include <vector>

int
main()
{
	std::vector<long> numbers(1 << 15);
	std::map<int, std::map<int, int>> table;

	for (int n = 0; n < 2000; n++)
		table[n * 7919 % 2003][n] = n;			    // inserts
	table.clear();						    // clears
	return std::accumulate(numbers.begin(), numbers.end(), 0L); // sums
}
