// Memory that the C++ library allocates. Comments are as in sources.c.
#include <map>
#include <memory>
#include <string>
#include <vector>

// Clang describes a class only where its constructor is defined.
class Account
{
      public:
	Account();
	long balance, deposits;
};

#ifdef CONSTRUCTOR
Account::Account() = default;
#else
static volatile size_t many = 5000;

__attribute__((noinline)) static void
poke(void *byte)
{
	*static_cast<volatile char *>(byte) = 'x';
}

__attribute__((noinline)) void
deposit(Account *account)
{
	account->balance = static_cast<long>(many);
}

int
main()
{
	thread_local std::string text(1, 'x');
	std::map<int, int> numbers;
	std::vector<char> bytes(many);		    /* => 1 1 */
	auto shared = std::make_shared<long>(many); /* => 1 1 */
	auto account = std::make_unique<Account>();

	text.resize(many); /* => 1 1 */
	poke(&text[4999]);
	poke(bytes.data());
	poke(shared.get());
	for (size_t i = 0; i < many / 1000; i++)
		poke(&numbers[static_cast<int>(i)]); /* => 5 5 */
	deposit(account.get());
	poke(&account->deposits);
	return 0;
}
#endif
