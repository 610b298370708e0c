/* Moves values of every size that `pc` treats in its own way. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define VECTOR(type, size) type __attribute__((vector_size(size)))
#define COPY(type)                                             \
	do {                                                   \
		*(type volatile *)to = *(type volatile *)from; \
		digest();                                      \
	} while (0)

static _Alignas(128) unsigned char from[128], to[128];
static unsigned hash;

__attribute__((noinline)) static void
digest(void)
{
	for (size_t i = 0; i < sizeof(to); i++) {
		hash = hash * 31 + to[i];
		to[i] = 0;
	}
}

static void
use_atomics(void)
{
	static _Atomic short number;
	static _Atomic(void *) pointer;
	short expected = 0;
	void *none = NULL;

	number = 9;
	hash += atomic_fetch_add(&number, 5);
	hash += atomic_fetch_sub(&number, 3);
	hash += atomic_exchange(&number, 4);
	hash += atomic_compare_exchange_strong(&number, &expected, 6);
	hash += atomic_compare_exchange_strong(&number, &expected, 7) * 2;
	hash += atomic_compare_exchange_strong(&pointer, &none, from) * 4;
	hash += number + (pointer == from);
}

int
main(void)
{
	for (size_t i = 0; i < sizeof(from); i++)
		from[i] = 200 + i;
	COPY(char);
	COPY(short);
	COPY(float);
	COPY(double);
	COPY(long double);
	COPY(void *);
	COPY(__int128);
	COPY(VECTOR(char, 4));
	COPY(VECTOR(float, 8));
	COPY(VECTOR(int, 16));
	COPY(VECTOR(long, 32));
	COPY(VECTOR(double, 128));
	memcpy(to, from, 47);
	memmove(to + 3, to, 33);
	memset(to + 50, from[9], 23);
	digest();
	use_atomics();
	printf("%u\n", hash);
	return 0;
}
