/*
 * Buffers that the assistant may compress. Their streams never wait for it:
 * they do a job themselves if it is not done when they need the buffer.
 */
#ifndef RECORD_JOBS_H
#define RECORD_JOBS_H

#include "pack.h"

struct job;

/* A job to use again and again, or NULL. Call it with the process locked. */
struct job *job_new(void);

void job_post(struct job *, const struct chunk *live, uint32_t log_size);

/* Does the job, unless it has been begun. Returns whether it did. */
bool job_try(struct job *, struct codec *);

bool job_is_done(const struct job *);

/* Ends the job. Returns its result until the next, or NULL if it has none. */
const struct packed *job_withdraw(struct job *);

/* For the assistant: does the oldest job, and returns whether there was one. */
bool jobs_do_next(struct codec *);
bool jobs_are_waiting(void);

/* Frees whatever an assistant had in hand when it was killed. */
void jobs_recover(void);

void jobs_forget_parent(void);

#endif
