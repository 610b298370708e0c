/*
 * Interposes malloc() and the related functions, to log the blocks that
 * untraced code and calls through pointers allocate and free. Every call goes
 * on to the definition that it would have reached without mtcc. An allocator
 * that comes earlier in the search, such as the program's own or a sanitizer's,
 * is left alone.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#include "abi_state.h"
#include "base/host.h"
#include "entry/append.h"
#include "entry/blocks.h"
#include "state/thread.h"

/* Before glibc 2.34, dlsym() itself may allocate. */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);
void __libc_free(void *);

static struct {
	void *(*malloc)(size_t);
	void *(*calloc)(size_t, size_t);
	void *(*realloc)(void *, size_t);
	void *(*memalign)(size_t, size_t);
	void *(*aligned_alloc)(size_t, size_t);
	int (*posix_memalign)(void **, size_t, size_t);
	void (*free)(void *);
} next = {
    .malloc = __libc_malloc, .calloc = __libc_calloc, .free = __libc_free};

static bool was_called;

extern THREAD_LOCAL struct abi_returned __mtcc_state_returned;

/* The exception of an operator new that failed, which was not logged. */
static THREAD_LOCAL void *unlogged;

#define FIND(name) \
	(next.name = (__typeof__(next.name))(uintptr_t)dlsym(RTLD_NEXT, #name))

/* The first call comes before there is a second thread, which takes memory. */
static __attribute__((noinline)) void
find_next(void)
{
	was_called = true;
	FIND(malloc);
	FIND(calloc);
	FIND(realloc);
	FIND(memalign);
	FIND(aligned_alloc);
	FIND(posix_memalign);
	FIND(free);
}

#define NEXT(name) (was_called ? (void)0 : find_next(), next.name)

/* A block alone must not start a trace, in a child of untraced code. */
static bool
is_watched(void)
{
	return recording.has_blocks && this_process.is_current;
}

static void *
note_allocated(void *block, size_t size)
{
	struct abi_heap *heap = &__mtcc_heap;

	if (heap->state == HEAP_FAILED) {
		heap->state = HEAP_UNWATCHED;
		unlogged = block;
	} else if (block == NULL) {
		if (heap->state == HEAP_LOGGING)
			heap->state = HEAP_FAILED;
	} else if (heap->state == HEAP_UNWATCHED) {
		heap->address = (uintptr_t)block;
		heap->size = size;
		blocks_remember(block, size, NULL, !recording.is_paused);
		if (is_watched())
			log_event(MT_ALLOC, block, size, false);
	}
	return block;
}

static void
note_freed(void *block)
{
	if (block == unlogged) {
		unlogged = NULL;
	} else if (block != NULL && __mtcc_heap.state == HEAP_UNWATCHED) {
		blocks_forget(block, !recording.is_paused);
		if (is_watched())
			log_event(MT_FREE, block, 0, true);
	}
}

/*
 * Code built with `state` that calls this through a pointer need not read the
 * block back, since the block's event says all that there is to know.
 */
static void
sign_return(uintptr_t function)
{
	if (recording.has_state && is_watched())
		__mtcc_state_returned.address = function;
}

static void *
watch_malloc(size_t size)
{
	void *block = note_allocated(NEXT(malloc)(size), size);

	sign_return((uintptr_t)watch_malloc);
	return block;
}

static void *
watch_calloc(size_t count, size_t size)
{
	return note_allocated(NEXT(calloc)(count, size), count * size);
}

static void *
watch_realloc(void *old, size_t size)
{
	void *block = NEXT(realloc)(old, size);

	if (block != NULL || size == 0)
		note_freed(old);
	note_allocated(block, size);
	if (recording.has_state && is_watched() &&
	    __mtcc_heap.state == HEAP_UNWATCHED)
		__mtcc_state_resized(old, block, size);
	return block;
}

static void *
watch_memalign(size_t alignment, size_t size)
{
	return note_allocated(NEXT(memalign)(alignment, size), size);
}

static void *
watch_aligned_alloc(size_t alignment, size_t size)
{
	return note_allocated(NEXT(aligned_alloc)(alignment, size), size);
}

static int
watch_posix_memalign(void **block, size_t alignment, size_t size)
{
	int error = NEXT(posix_memalign)(block, alignment, size);

	note_allocated(error == 0 ? *block : NULL, size);
	return error;
}

static void
watch_free(void *block)
{
	note_freed(block);
	NEXT(free)(block);
	sign_return((uintptr_t)watch_free);
}

/* NOLINTBEGIN(readability-redundant-declaration) */
INTERPOSE_WITH(watch_malloc) void *malloc(size_t);
INTERPOSE_WITH(watch_calloc) void *calloc(size_t, size_t);
INTERPOSE_WITH(watch_realloc) void *realloc(void *, size_t);
INTERPOSE_WITH(watch_memalign) void *memalign(size_t, size_t);
INTERPOSE_WITH(watch_aligned_alloc) void *aligned_alloc(size_t, size_t);
INTERPOSE_WITH(watch_posix_memalign)
int posix_memalign(void **, size_t, size_t);
INTERPOSE_WITH(watch_free) void free(void *);
/* NOLINTEND(readability-redundant-declaration) */

/*
 * An executable that takes a function's address may have a stub that stands for
 * the function, so one address that differs proves nothing.
 */
bool
host_sees_blocks(void)
{
	void *(*volatile bound_malloc)(size_t) = malloc;
	void *(*volatile bound_memalign)(size_t, size_t) = memalign;
	void *(*volatile bound_calloc)(size_t, size_t) = calloc;

	return was_called || bound_malloc == watch_malloc ||
	    (bound_calloc == watch_calloc && bound_memalign == watch_memalign);
}
