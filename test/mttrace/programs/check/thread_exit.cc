/* The C++ library makes the future ready, and the reader never has to wait. */
#include <future>
#include <thread>
#include <unistd.h>

static long data;

int
main()
{
	std::promise<long> promise;
	auto future = promise.get_future();
	std::thread thread([&] {
		promise.set_value_at_thread_exit(1);
		data = 2;
	});

	usleep(20000);
	long sum = future.get();

	sum += data;
	thread.join();
	return sum != 3;
}
