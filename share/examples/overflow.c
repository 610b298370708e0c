/*
 * A name overflows into the pointer beside it, and the program crashes much
 * later, in code that is innocent. No sanitizer objects to the write, since it
 * stays inside its allocation.
 *
 *	mtcc -g -O1 --mt-trace=+value -o overflow overflow.c
 *	mttrace history --crash -- ./overflow
 */
#include <stdio.h>
#include <stdlib.h>

enum { ACCOUNTS = 8, DAYS = 10000 };

struct plan {
	long monthly_fee;
};

struct account {
	char name[16];
	const struct plan *plan;
	long balance;
};

static struct plan basic = {5};
static struct account *accounts[ACCOUNTS];

static __attribute__((noinline)) void
set_name(struct account *account, const char *name)
{
	char *to = account->name;

	while (*name != '\0')
		*to++ = *name++; /* The fault: nothing bounds this. */
	*to = '\0';
}

static __attribute__((noinline)) struct account *
open_account(const char *name)
{
	struct account *account = malloc(sizeof(*account));

	if (account == NULL)
		exit(EXIT_FAILURE);
	account->plan = &basic;
	account->balance = 0;
	set_name(account, name);
	return account;
}

static __attribute__((noinline)) void
pay_in(struct account *account, long amount)
{
	account->balance += amount;
}

static __attribute__((noinline)) void
charge_fee(struct account *account)
{
	const struct plan *plan = account->plan;

	account->balance -= plan->monthly_fee; /* The crash. */
}

int
main(int argc, char **argv)
{
	for (int i = 0; i < ACCOUNTS; i++)
		accounts[i] = open_account("new customer");
	set_name(accounts[5], argc > 1 ? argv[1] : "Amalgamated Widgets Ltd");

	for (int day = 0; day < DAYS; day++)
		pay_in(accounts[day % ACCOUNTS], day % 7);
	for (int i = 0; i < ACCOUNTS; i++)
		charge_fee(accounts[i]);
	printf("%s has %ld\n", accounts[5]->name, accounts[5]->balance);
	return 0;
}
