// Locks whose types have other names than their variables.
#include <mutex>
#include <pthread.h>

struct Door {
	long visits = 0;
	std::mutex lock;
};

static std::mutex everyone;

int
main()
{
	std::mutex guard;
	pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
	Door gate;

	guard.lock();
	guard.unlock();
	pthread_mutex_lock(&plain);
	pthread_mutex_unlock(&plain);
	gate.lock.lock();
	gate.lock.unlock();
	everyone.lock();
	everyone.unlock();
}
