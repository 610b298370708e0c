#include <stddef.h>

void *foreign_unmarked(size_t size);
__attribute__((alloc_size(2, 3))) void *foreign_sized(
    int flags, size_t count, size_t size);
__attribute__((malloc)) void *foreign_fresh(size_t size);
__attribute__((malloc, alloc_size(1))) void *foreign_wrapper(size_t size);
void *mi_malloc(size_t size);
void mi_free(void *block);
