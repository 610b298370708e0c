/*
 * __mtcc_stamp() and __mtcc_order(). Code calls them at each lock, atomic
 * access and allocation, and most calls log nothing, so that case is kept
 * short.
 */
#include "log/stream.h"
#include "state/ordering.h"

static ARCH_KEEPS_REGISTERS __attribute__((noinline)) uint8_t *
put_stamp(uint8_t *cursor)
{
	if (cursor >= __mtcc_thread.limit)
		return cursor;
	return log_put(cursor, &(struct log_stamp){TAG_STAMP, thread_ticks()},
	    sizeof(struct log_stamp));
}

static ARCH_KEEPS_REGISTERS __attribute__((noinline)) uint8_t *
put_stamp_unless_alone(uint8_t *cursor)
{
	if (cursor >= __mtcc_thread.limit || ordering_is_alone(1))
		return cursor;
	return put_stamp(cursor);
}

ARCH_KEEPS_REGISTERS uint8_t *
stamp_log(uint8_t *cursor)
{
	return recording.is_threaded ? put_stamp(cursor) : cursor;
}

ARCH_KEEPS_REGISTERS uint8_t *
order_log(uint8_t *cursor)
{
	if (!recording.is_threaded || ordering_has_long_been_alone())
		return cursor;
	return put_stamp_unless_alone(cursor);
}
