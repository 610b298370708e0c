/*
 * Answers a question about the past with some histories. Short searches
 * backwards choose the bytes, and then one pass lists what happened to all of
 * them.
 */
#ifndef ANALYSIS_HISTORY_INQUIRY_H
#define ANALYSIS_HISTORY_INQUIRY_H

#include "analysis/check/check.h"
#include "analysis/history/crash.h"
#include "analysis/history/watch.h"

#define MAX_COPIES 12

/* Why some bytes are of interest. */
enum chapter_topic {
	TOPIC_READ, /* The line or the event that was asked about read them. */
	TOPIC_TARGET,  /* They are where a crash was. */
	TOPIC_POINTER, /* They gave a crash its address. */
	TOPIC_INDEX,
	TOPIC_COPY /* They were copied to those of the chapter before. */
};

struct chapter {
	struct watch watch;
	enum chapter_topic topic;
	bool is_guess;
	bool is_moot; /* The pass has shown that the trail to it was false. */
};

/* The story of a crash, or of what was read. */
struct story {
	struct crash crash; /* Its signal has no process if there was none. */
	const struct finding *error; /* What led to the crash, or NULL. */
	GPtrArray *chapters;
	size_t origins;
	bool is_cut_short; /* There were more than MAX_COPIES. */
};

struct inquiry {
	struct session *session;
	struct looker *looker;
	size_t max_stores; /* To keep of each chapter. */
	GPtrArray *stories;
	struct check *check;
	const GArray *waits; /* As in struct check_result, or NULL. */
	bool is_unchecked;   /* The run was too long to look for errors. */
};

struct inquiry *inquiry_new(struct session *, size_t max_stores);
void inquiry_free(struct inquiry *);

/* False if the trace does not show the process's death by a signal. */
bool inquiry_add_crash(struct inquiry *, const struct mt_process *);

/* Asks about the bytes of each of some accesses (struct snapshot). */
void inquiry_add_reads(struct inquiry *, const GArray *);

void inquiry_run(struct inquiry *);

#endif
