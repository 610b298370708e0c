/*
 * What the compiler and the packer expect of libc. These stay private to the
 * runtime, and leave the vector registers alone.
 */
#include <stdint.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *
memmove(void *to, const void *from, size_t size)
{
	if ((uintptr_t)to - (uintptr_t)from >= size)
		return memcpy(to, from, size);
	while (size-- > 0)
		((volatile char *)to)[size] = ((const char *)from)[size];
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

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
