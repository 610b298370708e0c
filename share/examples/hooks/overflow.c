/*
 * strcpy() is not traced, yet its overflow shows as a store by the caller.
 *
 *	mtcc -g overflow.c
 *	mttrace dump --fn=rename_user --kind=store -- ./a.out
 */
#include <stdio.h>
#include <string.h>

static struct {
	char name[8];
	int is_admin;
} user;

static void
rename_user(const char *name)
{
	strcpy(user.name, name);
}

int
main(void)
{
	rename_user("Alexandra");
	printf("is_admin = %d\n", user.is_admin);
	return 0;
}
