/* What instrumented code calls, once entry.S has saved its registers. */
#ifndef RECORD_RESTART_H
#define RECORD_RESTART_H

#include <string.h>

#include "abi.h"

uint8_t *restart_log(uint8_t *cursor, struct abi_function *,
    uintptr_t past_cursor, uint64_t *frame);
uint8_t *stamp_log(uint8_t *cursor);

/* The tag goes first: a log that is cut off anywhere has no hole in it. */
static inline __attribute__((always_inline)) uint8_t *
log_put(uint8_t *at, const void *record, size_t size)
{
	*(volatile uint8_t *)at = *(const uint8_t *)record;
	__asm__ volatile("" ::: "memory");
	__builtin_memcpy(at + 1, (const uint8_t *)record + 1, size - 1);
	__asm__ volatile("" ::: "memory");
	return at + size;
}

#endif
