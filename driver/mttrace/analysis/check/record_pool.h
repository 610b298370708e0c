/*
 * Memory for many records of one size. The checks visit their records in no
 * useful order, so these lie in huge pages, which need fewer address
 * translations. They are all freed at once.
 */
#ifndef ANALYSIS_CHECK_RECORD_POOL_H
#define ANALYSIS_CHECK_RECORD_POOL_H

#include <glib.h>

struct record_pool {
	size_t size; /* Of a record. */
	GPtrArray *chunks;
	char *next, *end;
	GPtrArray *returned;
};

/* Records are aligned as far as their size allows. */
struct record_pool record_pool_make(size_t size);
void record_pool_clear(struct record_pool *);

/* The record is not zeroed. */
void *record_pool_take(struct record_pool *);
void record_pool_return(struct record_pool *, void *record);

#endif
