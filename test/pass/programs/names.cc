/* Functions whose names can be written in several ways. */
#include <string>

#define KEEP __attribute__((noinline, used))

struct Socket {
	int state;
	KEEP int
	send(const char *, int n)
	{
		return state = n;
	}
	KEEP int
	send(const char *, long, int n)
	{
		return state = n;
	}
	KEEP int
	operator[](int n) const
	{
		return state + n;
	}
	KEEP bool
	operator<(const Socket &s) const
	{
		return state < s.state;
	}
};

template <typename T>
KEEP T
twice(T n)
{
	return n + n;
}

template int twice(int);

KEEP std::string
label(const std::string &text)
{
	return text;
}

KEEP std::string
tagged(int)
{
	return {};
}

namespace
{
KEEP void
hidden(unsigned *n)
{
	*n = 0;
}
} // namespace
