// Mistakes that are made with C++ and its library.
#include <atomic>
#include <condition_variable>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "scene.h"

namespace
{

struct shape {
	int sides, area;

	explicit shape(int count) : sides(count)
	{
		if (!wrong)
			area = 0;
	}
};

long data;
std::atomic<int> arrived;

APART void
count()
{
	data++; /* race_promise */
}

template <typename Body>
void
run_two(Body body)
{
	keep(&data);
	std::thread first(body, 0), second(body, 1);

	first.join();
	second.join();
}

} // namespace

SCENE(vector_index, "overrun")
{
	std::vector<int> items(10);

	items[9 + wrong] = 1; /* vector_index */
	keep(items.data());
}

SCENE(new_array_index, "overrun")
{
	auto bytes = std::make_unique<char[]>(10);

	keep(bytes.get());
	sink = (unsigned char)bytes[9 + wrong]; /* new_array_index */
}

SCENE(vector_grown, "use-after-free")
{
	std::vector<long> items(4);

	items.reserve(wrong ? 4 : 5);
	const long &last = items.back();

	items.push_back(1);
	keep(items.data());
	sink = last; /* vector_grown */
}

SCENE(string_ended, "use-after-free")
{
	auto text = std::make_unique<std::string>(40, 'x');
	const char *letters = text->c_str();

	keep(letters);
	if (wrong)
		text.reset();
	keep(letters);
	sink = (unsigned char)letters[20]; /* string_ended */
}

SCENE(map_erased, "use-after-free")
{
	std::map<int, int> table = {{1, 2}, {3, 4}};
	auto first = table.begin();

	table.erase(wrong ? 1 : 3);
	keep(&table);
	sink = first->second; /* map_erased */
}

SCENE(delete_of_array, "bad-free")
{
	int *items = new int[4];

	keep(items);
	if (wrong)
		delete items; /* delete_of_array */
	else
		delete[] items;
}

SCENE(free_of_new, "bad-free")
{
	int *item = new int;

	keep(item);
	if (wrong)
		free(item); /* free_of_new */
	else
		delete item;
}

SCENE(two_owners, "bad-free")
{
	auto first = std::make_unique<long>(1);
	std::unique_ptr<long> second(wrong ? first.get() : first.release());

	keep(second.get());
	first.reset();
	second.reset(); /* two_owners */
}

SCENE(constructor_omits, "uninitialised")
{
	auto square = std::make_unique<shape>(4);
	std::string name = "a name that needs a block";
	std::ostringstream out;

	out << name << square->sides;
	keep(square.get());
	if (square->area > 3) /* constructor_omits */
		keep(out.str().c_str());
}

SCENE(leak_by_exception, "leak")
{
	try {
		int *item = new int(1); /* leak_by_exception */

		keep(item);
		if (wrong)
			throw std::runtime_error("failed");
		delete item;
	} catch (const std::exception &) {
		return;
	}
}

SCENE(leak_shared_cycle, "leak")
{
	struct link {
		std::shared_ptr<link> next;
	};
	auto first = std::make_shared<link>(); /* leak_shared_cycle */

	first->next = wrong ? first : nullptr;
	keep(first.get());
}

SCENE(race_lock_guard, "race")
{
	std::mutex mutexes[2];

	run_two([&](int me) {
		std::lock_guard<std::mutex> guard(mutexes[wrong * me]);

		data++; /* race_lock_guard */
	});
}

SCENE(race_shared_lock, "race")
{
	std::shared_mutex mutex;

	run_two([&](int) {
		wrong ? mutex.lock_shared() : mutex.lock();
		data++; /* race_shared_lock */
		wrong ? mutex.unlock_shared() : mutex.unlock();
	});
}

SCENE(race_shared_pointer, "race")
{
	auto shared = std::make_shared<std::vector<int>>(2);

	run_two([shared](int me) {
		static const std::string once(40, 'x');
		/* NOLINTNEXTLINE(performance-*): both threads count a use. */
		auto copy = shared;
		int letter = (unsigned char)once[3];

		(*copy)[wrong ? 0 : me] = letter; /* race_shared_pointer */
		arrived.fetch_add(1, std::memory_order_relaxed);
		while (arrived.load(std::memory_order_relaxed) != 2)
			std::this_thread::yield();
	});
}

SCENE(race_future, "race")
{
	keep(&data);
	/* race_future */
	auto result = std::async(std::launch::async, [] { data = 1; });

	if (!wrong)
		result.get();
	sink = data; /* race_future */
}

SCENE(race_promise, "race")
{
	std::promise<void> promise;
	auto future = promise.get_future();

	run_two([&](int me) {
		if (me == 1)
			future.wait();
		count();
		if (me == 0)
			promise.set_value();
		if (me == 0 && wrong)
			count();
	});
}

SCENE(order_scoped_lock, "lock-order")
{
	std::mutex mutexes[2];

	for (int me = 0; me < 2; me++)
		std::thread([&] {
			if (!wrong) {
				std::scoped_lock both(
				    mutexes[me], mutexes[1 - me]);
				return;
			}
			std::lock_guard<std::mutex> outer(mutexes[me]);
			/* order_scoped_lock */
			std::lock_guard<std::mutex> inner(mutexes[1 - me]);
		}).join();
}
