/* Shorthand for writing the table's rows. */
#ifndef LIBC_ROWS_H
#define LIBC_ROWS_H

#include <stddef.h>

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/stat.h>

#include "libc_table.h"

#define RESULT LIBC_RESULT

/*
 * These make a struct libc_range. They take the number of the pointer argument,
 * an enum libc_measure without its LIBC_, and then any of `a`, `b` and `unit`.
 */
#define READS(n, ...) {false, n, LIBC_##__VA_ARGS__}
#define WRITES(n, ...) {true, n, LIBC_##__VA_ARGS__}

/* The size of a type, or a stand-in for it if that depends on the processor. */
#define UNIT(type)                                                 \
	_Generic((__typeof__(type) *)0,                            \
	    struct stat *: LIBC_UNIT_OF + LIBC_STAT,               \
	    struct epoll_event *: LIBC_UNIT_OF + LIBC_EPOLL_EVENT, \
	    pthread_mutex_t *: LIBC_UNIT_OF + LIBC_MUTEX,          \
	    default: sizeof(type))

#define READS_STRING(n) READS(n, STRING, n)
#define READS_PATH(n) READS(n, PATH)
#define READS_ONE(n, type) READS(n, GIVEN, .unit = UNIT(type))
#define WRITES_ONE(n, type) WRITES(n, GIVEN, .unit = UNIT(type))
/* As WRITES_ONE(), but only if the call succeeds. */
#define FILLS(n, type) WRITES(n, ON_SUCCESS, .unit = UNIT(type))

#define RETURNS_STATIC(name, size) .variable = {name, size, .is_static = true}

#define WAITS .effects = LIBC_WAITS
#define HANDS_OVER .effects = LIBC_HANDS_OVER

#endif
