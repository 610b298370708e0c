/*
 * Comments give the events of each call: +SIZE is an allocation, and -SIZE
 * frees the block of that size.
 */
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <sys/mman.h>

struct alignas(64) Wide {
	char bytes[192];
};

static void *volatile block;
static volatile size_t too_much = SIZE_MAX / 2;

/* NOLINTBEGIN(bugprone-suspicious-realloc-usage) */
static void
use_malloc()
{
	void *aligned;

	block = malloc(10);		   /* => +10 */
	block = realloc(block, 5000);	   /* => -10 +5000 */
	block = reallocarray(block, 3, 4); /* => -5000 +12 */
	void *kept = block;

	block = realloc(kept, too_much);
	free(kept);				   /* => -12 */
	free(block);				   /* Nothing: it is null. */
	block = malloc(too_much);		   /* Nothing: it fails. */
	block = realloc(block, 13);		   /* => +13 */
	block = realloc(block, 0);		   /* => -13 */
	block = calloc(7, 2);			   /* => +14 */
	block = strdup("fifteen bytes.");	   /* => +15 */
	block = aligned_alloc(16, 16);		   /* => +16 */
	if (posix_memalign(&aligned, 32, 17) == 0) /* => +17 */
		free(block = aligned);		   /* => -17 */
	if (posix_memalign(&aligned, 32, too_much) == 0)
		abort();
}
/* NOLINTEND(bugprone-suspicious-realloc-usage) */

static void
use_mmap()
{
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS;

	block = mmap(nullptr, 0, PROT_READ, flags, -1, 0);
	block = mmap(nullptr, 4096, PROT_READ, flags, -1, 0); /* => +4096 */
	block = mremap(block, 4096, 8192, MREMAP_MAYMOVE); /* => -4096 +8192 */
	munmap(block, 8192);				   /* => -8192 */
}

static void
use_new()
{
	block = new int;		      /* => +4 */
	delete static_cast<int *>(block);     /* => -4 */
	block = new (std::nothrow) short[3];  /* => +6 */
	delete[] static_cast<short *>(block); /* => -6 */
	block = new Wide;		      /* => +192 */
	delete static_cast<Wide *>(block);    /* => -192 */
	try {
		block = new char[7]; /* => +7 */
		block = new char[too_much];
	} catch (const std::bad_alloc &) {
		delete[] static_cast<char *>(block); /* => -7 */
	}
}

int
main()
{
	use_malloc();
	use_mmap();
	use_new();
	return 0;
}
