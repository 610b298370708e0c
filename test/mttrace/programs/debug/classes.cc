// Classes, references, and the containers that have their own printers.
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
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
} // closing
