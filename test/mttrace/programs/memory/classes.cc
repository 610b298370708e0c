// Stores to members of a base class, a template and a vector's elements.
#include <memory>
#include <vector>

namespace zoo
{
struct Animal {
	virtual ~Animal() = default;
	int legs;
};

template <class T> class Cage : public Animal
{
      public:
	__attribute__((noinline)) void
	fill(T value)
	{
		legs = 4;
		content = value;
	}

      private:
	T content;
};
} // namespace zoo

struct Meal {
	long weight, price;
};

__attribute__((noinline)) void
fill(std::vector<Meal> &meals)
{
	for (Meal &meal : meals)
		meal.price = 1;
}

int
main()
{
	auto cage = std::make_unique<zoo::Cage<double>>();
	std::vector<Meal> meals(3);

	cage->fill(1);
	fill(meals);
	__asm__ volatile("" : : "r"(cage.get()), "r"(meals.data()) : "memory");
	return 0;
}
