/*
 * Makes a lack of memory an ordinary error. GLib aborts when malloc() fails,
 * and it allocates while it reports that, so the failure is caught in malloc()
 * itself, for every library at once. A sanitizer brings its own allocator.
 */
#include <errno.h>
#include <stddef.h>

#include "base/message.h"

#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)

void *libc_malloc(size_t) __asm__("__libc_malloc");
void *libc_calloc(size_t, size_t) __asm__("__libc_calloc");
void *libc_realloc(void *, size_t) __asm__("__libc_realloc");
void *libc_memalign(size_t, size_t) __asm__("__libc_memalign");

#pragma GCC visibility push(default)

void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
int posix_memalign(void **, size_t, size_t);

static void *
checked(void *block)
{
	if (block == NULL && errno == ENOMEM)
		out_of_memory();
	return block;
}

void *
malloc(size_t size)
{
	return checked(libc_malloc(size));
}

void *
calloc(size_t count, size_t size)
{
	return checked(libc_calloc(count, size));
}

void *
realloc(void *block, size_t size)
{
	void *resized = libc_realloc(block, size);

	return size == 0 ? resized : checked(resized);
}

int
posix_memalign(void **block, size_t alignment, size_t size)
{
	*block = checked(libc_memalign(alignment, size));
	return *block != NULL ? 0 : EINVAL;
}

#pragma GCC visibility pop

#endif
