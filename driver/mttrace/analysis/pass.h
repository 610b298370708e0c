/*
 * The two steps of a pass, which runner.c schedules. Scanning turns batches
 * into pieces, and any number of threads may do it at once. Taking gives the
 * pieces to the analyses, in order, on one thread at a time.
 */
#ifndef ANALYSIS_PASS_H
#define ANALYSIS_PASS_H

#include "analysis/analysis.h"

/* A bit for each analysis that scans, set if it picked an event. */
typedef uint16_t pickers;

enum { MAX_SCANNERS = 16 };

struct member {
	struct analysis *analysis;
	pickers bit;	/* 0 if it does not scan. */
	unsigned kinds; /* If it does not, those that it wants; or else 0. */
	bool takes_moments; /* Its take() needs the runner to move the state. */
};

struct pass {
	struct session *session;
	struct member *members;
	size_t count;
	unsigned scanner_count; /* Of the members that scan. */
	struct state *state;
	bool moves_state; /* There is a state, and no analysis does that. */
	unsigned wanted;  /* For session_plan(). */
	unsigned unscanned_kinds; /* Wanted by the members that do not scan. */
	unsigned
	    optional_kinds; /* The state gets only those that are picked. */
	struct analysis *dropper; /* Whose repeats may be dropped, or NULL. */
	const struct line_filter *line_filter; /* For the readers, or NULL. */
};

/* A cursor that serves one slice at a time. */
struct reader {
	struct mt_reader *cursor;
	/* The repeats that it dropped, by `is_selected` and site; or NULL. */
	uint64_t *repeats[2];
};

/* A part for each member that scans, and room for the scans' work. */
struct scanner {
	void **parts;
	size_t events; /* Scanned since the last merge. */
	GArray *kinds, *picks, *picked_by, *indexes;
};

/* The events that a span leaves to be taken, with all that they refer to. */
struct kept_span {
	struct span span;
	const pickers *picked_by; /* For each event, or NULL if none scans. */
};

/* Consecutive spans of one process. */
struct piece {
	GArray *spans; /* Of struct kept_span. */
	char *memory;
	size_t used, size;
};

void pass_begin(struct pass *, struct session *, struct analysis *const *);
void pass_end(struct pass *);
bool pass_is_done(const struct pass *);

/* Tells the analyses that a running program has added sites. */
void pass_add_sites(struct pass *);

struct reader *reader_new(const struct pass *);
void reader_seek(struct reader *, const struct pass *, const struct interval *);
/* Gives the dropper its counts, and frees the reader. */
void reader_end(struct reader *, const struct pass *);

struct scanner *scanner_new(const struct pass *);
/* This is a step of taking. It follows the last piece that was scanned. */
void scanner_merge(struct pass *, struct scanner *);
void scanner_end(struct pass *, struct scanner *);

struct piece *piece_new(void);
void piece_free(struct piece *);

/* Whether a span can be added. Any span can be added to an empty piece. */
bool piece_has_room(const struct piece *, const struct span *);

/* Scans a span and adds what is left of it. With no scanner, it adds it all. */
void piece_add(
    struct piece *, const struct pass *, struct scanner *, const struct span *);

/* Gives a scanned piece to the analyses. */
void piece_take(struct pass *, const struct piece *);
void piece_empty(struct piece *);

#endif
