/* Small functions, called with values that the compiler cannot know. */
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#define KEEP __attribute__((noinline))

enum { PAGE = 4096 };

int cells[2] = {40, 41};
volatile long sink;

KEEP int
add_cell(const int *cell, int n)
{
	return *cell + n;
}

KEEP void
put_cell(int *cell, int n)
{
	*cell = n;
}

KEEP double
halve(double x)
{
	return x * 0.5;
}

KEEP int
is_same(const void *a, const void *b)
{
	return a == b;
}

KEEP int
choose(int n)
{
	return n > 3 ? 17 : 5;
}

/* Only the first of these has 8 bytes to read. */
static void
compare_pointers(void)
{
	char *pages = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const void *volatile pointers[] = {pages + PAGE - 8, pages + PAGE - 7,
	    pages + PAGE, pages + 2 * PAGE, NULL, (void *)UINTPTR_MAX,
	    (void *)(UINTPTR_MAX / 3)};

	pages[PAGE - 8] = 9;
	mprotect(pages + PAGE, PAGE, PROT_NONE);
	munmap(pages + 2 * PAGE, PAGE);
	for (unsigned i = 0; i < sizeof(pointers) / sizeof(*pointers); i++)
		sink = is_same(pointers[i], pointers[i]);
}

int
main(int argc, char **argv)
{
	(void)argv;
	*(volatile int *)&errno = 0;
	sink = add_cell(&cells[argc], argc + 1);
	put_cell(&cells[argc], argc + 6);
	sink = halve(argc * 3.0);
	compare_pointers();
	sink = choose(argc);
	sink = choose(argc + 5);
	return *(volatile int *)&errno;
}
