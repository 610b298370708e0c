/* What is behind struct mt_reader, for the files of the interface. */
#ifndef READ_READER_H
#define READ_READER_H

#include "base/failure.h"
#include "replay/deliver.h"

/* What a reader and its cursors share. Only mt_add() changes it. */
struct trace_set {
	struct mt_program about;
	struct program program;
	VECTOR(struct mt_process *) processes; /* Each begins a struct trace. */
	uint64_t bytes;
};

struct mt_reader {
	struct trace_set *set;
	bool is_cursor; /* The set is another reader's. */
	struct selection selection;
	struct merge merge;
	struct batch batch;
	struct log_source finder; /* For mt_find_cut() and mt_find_share(). */
	struct trace *opening;
	size_t next_trace;
	uint64_t bytes_opened; /* Of the traces before that one. */
	bool is_in_trace;
	char error[FAILURE_SIZE];
};

static inline struct trace *
trace_at(const struct mt_reader *reader, size_t index)
{
	return (struct trace *)reader->set->processes.items[index];
}

/* Opens the next trace of the selection. Returns false if there is none. */
bool reader_open_next(struct mt_reader *);

/* As mt_next(), but it may fail(). */
bool reader_find_batch(struct mt_reader *);

/* Adds to counts[site] the certain events of the paths that have run. */
void decoder_count_hits(struct decoder *, uint64_t *counts);

/* As attempt(). After a failure, the reader is at the end. */
bool reader_attempt(struct mt_reader *, void (*work)(void *), void *argument);

#endif
