/* The words for what code can be built to record. */
#ifndef NAMES_TRACE_KINDS_H
#define NAMES_TRACE_KINDS_H

#include <mttrace.h>

#define KINDS_OF_STATE                                                    \
	(MT_TRACE_MEM | MT_TRACE_LIBC | MT_TRACE_BRANCH | MT_TRACE_CALL | \
	    MT_TRACE_ALLOC | MT_TRACE_SYNC | MT_TRACE_VALUE)

/*
 * X(word, its bit, the bits that it implies), for each word that --mt-trace
 * takes. Rules ask for the one other kind, `operands`.
 */
#define TRACE_KIND_OPTIONS(X)                      \
	X("mem", MT_TRACE_MEM, 0)                  \
	X("libc", MT_TRACE_LIBC, MT_TRACE_MEM)     \
	X("branch", MT_TRACE_BRANCH, 0)            \
	X("select", MT_TRACE_SELECT, 0)            \
	X("call", MT_TRACE_CALL, 0)                \
	X("alloc", MT_TRACE_ALLOC, 0)              \
	X("sync", MT_TRACE_SYNC, 0)                \
	X("value", MT_TRACE_VALUE, MT_TRACE_MEM)   \
	X("state", MT_TRACE_STATE, KINDS_OF_STATE) \
	X("time", MT_TRACE_TIME, MT_TRACE_CALL)    \
	X("pc", MT_TRACE_PC, 0)                    \
	X("counts", MT_TRACE_COUNTS, 0)

#define TRACE_KINDS(X) TRACE_KIND_OPTIONS(X) X("operands", MT_TRACE_OPERANDS, 0)

#endif
