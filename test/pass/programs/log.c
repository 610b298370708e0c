/* Hooks that print what they are told, and check their slots. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include <mtcc.h>

static const char *const suffixes[] = {[MTCC_RETURN] = "",
    [MTCC_UNWIND] = ":unwind",
    [MTCC_LONGJMP] = ":longjmp",
    [MTCC_NORETURN] = ":noreturn"};

/* Programs may hold a region to report accesses in, as offsets. */
extern char watched[256] __attribute__((weak));

static void
finish_line(void)
{
	fflush(stdout);
	errno = EDOM;
}

void
in(const struct mtcc_site *function, uint64_t *slot)
{
	if (*slot != 0)
		abort();
	*slot = (uintptr_t)function;
	printf("+%s\n", function->function);
	finish_line();
}

void
out(const struct mtcc_site *function, enum mtcc_exit how, const uint64_t *slot)
{
	printf("-%s%s%s\n", function->function, suffixes[how],
	    *slot == (uintptr_t)function ? "" : ":empty");
	finish_line();
}

void
where(const struct mtcc_site *site)
{
	printf("%s@%s:%u\n", site->function, site->file, site->line);
	finish_line();
}

void
touch(const void *address, const struct mtcc_site *site, size_t size)
{
	uintptr_t offset = (uintptr_t)address - (uintptr_t)watched;

	if (offset < sizeof(watched))
		printf("%c%zu/%zu%s\n", site->is_write ? 'W' : 'R', offset,
		    size, site->size == size ? "" : "?");
	finish_line();
}

void
turn(const struct mtcc_site *from, const struct mtcc_site *to)
{
	printf("%s>%s\n", from->block, to->block);
	finish_line();
}
