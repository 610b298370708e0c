// A virtual call on an object that its owner has destroyed.
#include <memory>

namespace shop
{
struct Item {
	virtual ~Item() = default;
	virtual long
	price() const
	{
		return 7;
	}
};

struct Till {
	long takings = 0;
	const Item *last = nullptr;
} till;

__attribute__((noinline)) void
scan()
{
	auto item = std::make_unique<Item>();

	till.last = item.get(); // scanning
}

__attribute__((noinline)) void
charge()
{
	till.takings += till.last->price();
}
} // namespace shop

int
main()
{
	shop::scan();
	shop::charge();
}
