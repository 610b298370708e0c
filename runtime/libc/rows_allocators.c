/* The allocators of libc, C++, jemalloc, tcmalloc and mimalloc. */
#include "libc_rows.h"

#define MALLOC(...) .block = {MT_MALLOC, LIBC_RETURNS, __VA_ARGS__}

const struct libc_function libc_allocators[] = {
    {"malloc valloc pvalloc mallocx je_malloc je_valloc je_mallocx tc_malloc "
     "tc_valloc tc_pvalloc tc_malloc_skip_new_handler mi_malloc mi_valloc "
     "mi_pvalloc mi_malloc_small mi_malloc_aligned mi_malloc_aligned_at",
	"p:i", MALLOC(.size = 1)},
    {"mi_zalloc mi_zalloc_small mi_zalloc_aligned", "p:i",
	MALLOC(.size = 1, .is_zeroed = true)},
    {"calloc je_calloc tc_calloc mi_calloc mi_calloc_aligned", "p:ii",
	MALLOC(.size = 1, .count = 2, .is_zeroed = true)},
    {"mi_mallocn", "p:ii", MALLOC(.size = 1, .count = 2)},
    {"aligned_alloc memalign je_aligned_alloc je_memalign tc_memalign "
     "mi_aligned_alloc mi_memalign mi_heap_malloc mi_heap_malloc_small "
     "mi_heap_malloc_aligned",
	"p:?i", MALLOC(.size = 2)},
    {"mi_heap_zalloc", "p:pi", MALLOC(.size = 2, .is_zeroed = true)},
    {"mi_heap_calloc", "p:pii",
	MALLOC(.size = 2, .count = 3, .is_zeroed = true)},
    {"posix_memalign je_posix_memalign tc_posix_memalign mi_posix_memalign",
	"i:pii", {FILLS(1, void *)},
	.block = {MT_MALLOC, LIBC_STORES, .size = 3}},
    {"realloc reallocf rallocx je_realloc je_rallocx tc_realloc mi_realloc "
     "mi_reallocf mi_rezalloc mi_realloc_aligned",
	"p:pi", MALLOC(.size = 2, .old = 1)},
    {"reallocarray mi_reallocn mi_reallocarray mi_recalloc", "p:pii",
	MALLOC(.size = 2, .count = 3, .old = 1)},
    {"mi_heap_realloc", "p:ppi", MALLOC(.size = 3, .old = 2)},
    {"strdup __strdup mi_strdup", "p:p",
	{READS_STRING(1), WRITES(RESULT, STRING_AFTER)},
	.block = {MT_MALLOC, LIBC_RETURNS_STRING}, .effects = LIBC_COPIES},
    {"strndup __strndup mi_strndup", "p:pi",
	{READS(1, STRING, 1, 2), WRITES(RESULT, STRING_AFTER)},
	.block = {MT_MALLOC, LIBC_RETURNS_STRING}, .effects = LIBC_COPIES},
    {"free free_sized free_aligned_sized dallocx sdallocx je_free je_dallocx "
     "je_sdallocx tc_free tc_cfree tc_free_sized mi_free mi_cfree "
     "mi_free_size mi_free_aligned mi_free_size_aligned",
	"?:p", .block = {MT_MALLOC, .old = 1}},
    {"malloc_usable_size sallocx xallocx je_malloc_usable_size je_sallocx "
     "je_xallocx tc_malloc_size mi_usable_size mi_malloc_usable_size",
	"i:p", .block = {MT_MALLOC, LIBC_MEASURES}},

    /* The overloads that are left out are placement forms. */
    {"_Znwm _Znwm12__hot_cold_t _ZnwmRKSt9nothrow_t* _ZnwmSt11align_val_t* "
     "tc_new tc_new_nothrow",
	"p:i", .block = {MT_NEW, LIBC_RETURNS, .size = 1}},
    {"_Znam _Znam12__hot_cold_t _ZnamRKSt9nothrow_t* _ZnamSt11align_val_t* "
     "tc_newarray tc_newarray_nothrow",
	"p:i", .block = {MT_NEW_ARRAY, LIBC_RETURNS, .size = 1}},
    {"mi_new mi_new_nothrow mi_new_aligned", "p:i", MALLOC(.size = 1)},
    {"_ZdlPv _ZdlPvm* _ZdlPvRKSt9nothrow_t _ZdlPvSt11align_val_t* tc_delete "
     "tc_delete_sized tc_delete_nothrow",
	"?:p", .block = {MT_NEW, .old = 1}},
    {"_ZdaPv _ZdaPvm* _ZdaPvRKSt9nothrow_t _ZdaPvSt11align_val_t* "
     "tc_deletearray tc_deletearray_sized tc_deletearray_nothrow",
	"?:p", .block = {MT_NEW_ARRAY, .old = 1}},

    {"mtcc_alloc", "?:pi", .block = {MT_POOL, LIBC_IS_GIVEN, .size = 2}},
    {"mtcc_free", "?:p", .block = {MT_POOL, .old = 1}},
    {"__mtcc_pool_alloc", "p:pipp",
	.block = {MT_POOL, LIBC_RETURNS, .size = 2, .old = 3, .name = 4}},
    {"__mtcc_pool_free", "?:pp", .block = {MT_POOL, .old = 1, .name = 2}},

    {"mmap mmap64", "p:piiii",
	.block = {MT_MAPPING, LIBC_RETURNS_MAPPING, .size = 2, .flags = 4,
	    .file = 5, .is_zeroed = true}},
    {"mremap", "p:pii",
	.block = {MT_MAPPING, LIBC_RETURNS_MAPPING, .size = 3, .old = 1,
	    .old_size = 2, .is_zeroed = true}},
    {"munmap", "?:pi", .block = {MT_MAPPING, .old = 1, .old_size = 2}},
    {"mprotect madvise posix_madvise msync mlock munlock", "i:pi"}, {0}};
