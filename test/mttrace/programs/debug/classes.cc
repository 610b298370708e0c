// Classes, references, and the containers that have their own printers.
#include <array>
#include <cstdio>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

namespace geometry
{
enum class Unit { Metre, Foot };
int created = 0;

struct Named {
	std::string name;
	static inline int longest = 40;
};

class Shape
{
      public:
	explicit Shape(int sides) : sides(sides)
	{
		created++;
	}
	virtual ~Shape() = default;
	virtual double area() const = 0;

      protected:
	int sides;
};

class Square : public Shape, public Named
{
      public:
	explicit Square(double side) : Shape(4), side(side)
	{
	}
	double
	area() const override
	{
		return side * side; // area
	}

      private:
	double side;
	Unit unit = Unit::Foot;
};
} // namespace geometry

std::string motto = "a global whose symbol has a tag";

static std::string
/* NOLINTNEXTLINE(performance-*): the debugger must show one passed by value. */
greet(const std::string &who, std::string greeting)
{
	std::string whole = greeting + ", ";

	whole += who;
	return whole; // greet
}

static int
checked(int value)
{
	if (value > 2)
		throw std::range_error("too large");
	return value;
}

// libstdc++.so relinks the nodes of the set and the list, and is not traced.
static void
shuffle(unsigned seed)
{
	std::set<int> tree;
	std::list<int> chain, spare;

	for (int turn = 0; turn < 120; turn++) {
		int key = (int)((seed = seed * 1103515245 + 12345) >> 16) % 32;

		if (!tree.insert(key).second)
			tree.erase(key);
		chain.insert(
		    std::next(chain.begin(), key % (int)(chain.size() + 1)),
		    key);
		if (key % 5 == 0)
			chain.reverse();
		if (key % 7 == 0)
			chain.swap(spare);
		if (chain.size() > 6)
			spare.splice(spare.begin(), chain, chain.begin());
		if (spare.size() > 6)
			spare.pop_back();
		seed += turn; // shuffled
	}
}

static void
collect(int count)
{
	std::map<std::string, int> stock, bare;
	std::unordered_map<int, const char *> words = {{7, "seven"}};
	std::deque<long> queue;
	std::array<int, 2> two = {5, 6};
	std::optional<int> some = 4, nothing;
	std::shared_ptr<int> shared = std::make_shared<int>(9), unowned;

	for (int i = 0; i < count; i++)
		stock[std::string(1 + i % 3, 'k')] += i, queue.push_front(i);
	auto found = stock.find("kk");

	(void)nothing;
	shuffle(found->second); // collected
}

int
main()
{
	geometry::Square square(1.5);
	const geometry::Shape &shape = square;
	std::vector<int> numbers = {1, 2, 3}, none;
	std::vector<std::string> names;
	std::vector<bool> bits = {true, false, true};
	std::unique_ptr<geometry::Square> owned(
	    new geometry::Square(geometry::Named::longest));
	int sum = 0;
	int &alias = sum;

	square.name = "a name that is too long to be kept inline";
	names.push_back(greet("world", "hello"));
	names.emplace_back("short");
	numbers.push_back((int)shape.area());
	try {
		for (int number : numbers)
			alias += checked(number);
	} catch (const std::range_error &error) {
		sum = -sum; // caught
	}
	std::printf("%d %s\n", sum, names[0].c_str()); // finished
	collect(70);
} // closing
