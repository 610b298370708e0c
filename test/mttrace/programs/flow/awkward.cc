// Names and source text that each output format has to keep as text.
#include <mtcc.h>

volatile int total;

template <typename Key, typename Value> struct Pair {
	__attribute__((noinline)) int
	operator()(int n, const char *text) const
	{
		if (n > 1)
			total = (unsigned char)text[0];
		return n + 1;
	}
};

int
main()
{
	mtcc_mark("a \"mark\", with\na \\ and \x1b[31m \xff");
	return Pair<int, char>()(2, "\"];&lt;<b>\\N\\") != 3;
}
