/*
 * A job is a full buffer that the compressor may compress. A thread never waits
 * for one: if it needs the buffer before the job is done, it does the work.
 */
#ifndef RECORD_JOBS_H
#define RECORD_JOBS_H

#include "pack.h"

struct job;

/* Makes a reusable job, or returns NULL. The recording must be locked. */
struct job *job_new(void);

/* Ends the job, and lets job_new() return it again. */
void job_free(struct job *);

void job_post(struct job *, const struct chunk *live, uint32_t log_size);

/* Does the job, unless it has been begun. Returns whether it did. */
bool job_try(struct job *, struct packer *);

bool job_is_done(const struct job *);

/* Ends the job. Returns its result until the next, or NULL if it has none. */
const struct packed *job_withdraw(struct job *);

/* For the compressor: does the oldest job. False if there is none. */
bool jobs_do_next(struct packer *);
bool jobs_are_waiting(void);

/* Takes back the job that a compressor was doing when it was killed. */
void jobs_recover(void);

void jobs_forget_parent(void);

#endif
