/*
 * A part of libmttrace's interface that only mttrace uses, and that any release
 * may change: the reader can drop the accesses to all but some cache lines.
 */
#ifndef FORMAT_LINE_FILTER_H
#define FORMAT_LINE_FILTER_H

#include "mttrace.h"

enum { LINE_FILTER_SIZE = 1 << 19 };

struct line_filter {
	unsigned shift; /* From an address to the number of its line. */
	bool is_wanted[LINE_FILTER_SIZE]; /* By that number, modulo the size. */
};

/*
 * Lets the reader drop the loads and stores that touch no wanted line. It drops
 * none with MT_WANT_IDS or mt_drop_repeats(). Call this before mt_start() or
 * mt_seek(), and do not change the filter afterwards. NULL turns it off.
 */
void mt_filter_lines(struct mt_reader *, const struct line_filter *);

#endif
