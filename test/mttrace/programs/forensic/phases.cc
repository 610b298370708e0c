// Three phases. The first and the last use the same memory for different
// vectors, and no one function has most of the middle one.
#include <algorithm>
#include <vector>

#define OPAQUE __attribute__((noinline))

static int rounds = 4;
static volatile long cells[4];

template <int n>
OPAQUE void
share()
{
	for (int i = 0; i < 10; i++)
		cells[n] = i;
}

OPAQUE void
early()
{
	std::vector<long> first(10000);

	for (int i = 0; i < rounds; i++)
		std::reverse(first.begin(), first.end());
}

OPAQUE void
evenly()
{
	for (int i = 0; i < 500 * rounds; i++) {
		share<0>();
		share<1>();
		share<2>();
		share<3>();
	}
}

OPAQUE void
late()
{
	std::vector<long> second(10000);

	for (int i = 0; i < rounds; i++)
		std::reverse(second.begin(), second.end());
}

int
main(int argc, char **)
{
	rounds *= argc > 1 ? 30 : 1;
	early();
	evenly();
	late();
}
