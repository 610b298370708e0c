/* Exceptions that pass hooked functions, with and without landing pads. */
#include <cstdio>
#include <pthread.h>
#include <stdexcept>
#include <vector>

extern "C" void pass_through(void (*)());
void guard(void (*)());

namespace
{
struct noisy {
	~noisy()
	{
		std::puts("destroyed");
	}
};
} // namespace

extern "C" {
void
net_throw()
{
	/* The throw is inside the C++ library. */
	std::vector<int>().at(1) = 0;
}

void
net_clean()
{
	noisy local;

	net_throw();
}

void
net_rethrow()
{
	try {
		net_clean();
	} catch (const std::out_of_range &) {
		std::puts("again");
		throw;
	}
}

void
net_catch()
{
	try {
		net_rethrow();
	} catch (const std::exception &) {
		std::puts("caught");
	}
}

void *
net_quit(void *)
{
	pthread_exit(nullptr);
}
}

int
main(int, char **argv)
{
	pthread_t thread;

	if (*argv[1] == 'n')
		net_catch();
	if (*argv[1] == 'f')
		guard([] { pass_through(net_throw); });
	if (*argv[1] == 't' &&
	    pthread_create(&thread, nullptr, net_quit, nullptr) == 0)
		pthread_join(thread, nullptr);
}
