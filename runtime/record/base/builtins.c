/*
 * What the compiler and the codecs expect of libc. These stay private to the
 * runtime, and leave the vector registers alone.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *
memcpy(void *to, const void *from, size_t size)
{
	void *at = to;

	__asm__ volatile("rep movsb"
	    : "+D"(at), "+S"(from), "+c"(size)
	    :
	    : "memory");
	return to;
}

void *
memmove(void *to, const void *from, size_t size)
{
	if ((uintptr_t)to - (uintptr_t)from >= size)
		return memcpy(to, from, size);
	while (size-- > 0)
		((volatile char *)to)[size] = ((const char *)from)[size];
	return to;
}

void *
memset(void *to, int byte, size_t size)
{
	void *at = to;

	__asm__ volatile("rep stosb"
	    : "+D"(at), "+c"(size)
	    : "a"(byte)
	    : "memory");
	return to;
}

int
memcmp(const void *one, const void *other, size_t size)
{
	const uint8_t *a = one, *b = other;

	for (size_t i = 0; i < size; i++)
		if (a[i] != b[i])
			return a[i] - b[i];
	return 0;
}

/* The codecs are given all the memory that they need. */
void *
malloc(size_t size)
{
	(void)size;
	return NULL;
}

void *
calloc(size_t count, size_t size)
{
	(void)count;
	(void)size;
	return NULL;
}

void
free(void *memory)
{
	(void)memory;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

void
__stack_chk_fail(void)
{
	__builtin_trap();
}
