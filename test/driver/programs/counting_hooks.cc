// Hooks with state of their own: each copy in a process prints one line.
#include <iostream>

static struct Counter {
	int entries = 0;
	~Counter()
	{
		std::cout << entries << " entries\n";
	}
} counter;

extern "C" void
count_entry()
{
	counter.entries++;
}
