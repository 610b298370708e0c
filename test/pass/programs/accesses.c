/* One access of each sort to `watched`, at offsets that tell them apart. */
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

typedef int vector __attribute__((vector_size(16)));

_Alignas(64) char watched[256];

#define AT(type, offset) ((volatile type *)(watched + (offset)))

int
main(int argc, char **argv)
{
	int expected = 7;

	(void)argv;
	*(volatile int *)&errno = 0;
	*AT(char, 1) = *AT(short, 2);
	*AT(double, 8) = 1;
	*AT(vector, 16) = *AT(vector, 32);
	atomic_fetch_add(AT(atomic_int, 48), 1);
	atomic_compare_exchange_strong(AT(atomic_int, 52), &expected, 1);
	atomic_compare_exchange_strong(AT(atomic_int, 52), &expected, 1);
	memcpy(watched + 64, watched + 128, 40 * argc);
	memset(watched + 192, 1, argc - 1);
	return *(volatile int *)&errno;
}
