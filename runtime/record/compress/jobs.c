#include "compress/jobs.h"

#include "base/sys.h"

enum { JOBS_MAX = 96 };

enum job_state {
	JOB_FREE,
	JOB_POSTED,
	JOB_BEGUN, /* By the compressor. */
	JOB_DONE,
	JOB_ABANDONED /* The compressor has yet to notice. */
};

struct job {
	_Atomic enum job_state state;
	atomic_bool is_spare;
	_Atomic uint64_t posted_at;
	const struct chunk *live;
	uint32_t log_size;
	struct packed result;
};

static struct job *jobs[JOBS_MAX];
static _Atomic unsigned job_count;

struct job *
job_new(void)
{
	struct job *job;

	for (unsigned i = 0; i < job_count; i++)
		if (COMPARE_AND_SET(&jobs[i]->is_spare, true, false))
			return jobs[i];
	job = job_count < JOBS_MAX ? sys_map(sizeof(*job)) : NULL;
	if (job != NULL) {
		jobs[job_count] = job;
		job_count++;
	}
	return job;
}

void
job_post(struct job *job, const struct chunk *live, uint32_t log_size)
{
	if (job->state != JOB_FREE)
		return;
	job->live = live;
	job->log_size = log_size;
	job->posted_at = arch_ticks();
	job->state = JOB_POSTED;
}

static void
run(struct job *job, struct packer *packer)
{
	chunk_pack(packer, &job->result, job->live, job->log_size,
	    arch_can_pack_rows());
}

bool
job_try(struct job *job, struct packer *packer)
{
	if (!COMPARE_AND_SET(&job->state, JOB_POSTED, JOB_DONE))
		return false;
	run(job, packer);
	return true;
}

bool
job_is_done(const struct job *job)
{
	return job->state == JOB_DONE;
}

const struct packed *
job_withdraw(struct job *job)
{
	for (;;) {
		enum job_state state = job->state;

		if (state == JOB_FREE || state == JOB_ABANDONED)
			return NULL;
		if (COMPARE_AND_SET(&job->state, state,
			state == JOB_BEGUN ? JOB_ABANDONED : JOB_FREE))
			return state == JOB_DONE ? &job->result : NULL;
	}
}

void
job_free(struct job *job)
{
	job_withdraw(job);
	job->is_spare = true;
}

static struct job *
oldest_posted(void)
{
	struct job *oldest = NULL;

	for (unsigned i = 0; i < job_count; i++)
		if (jobs[i]->state == JOB_POSTED &&
		    (oldest == NULL || jobs[i]->posted_at < oldest->posted_at))
			oldest = jobs[i];
	return oldest;
}

bool
jobs_are_waiting(void)
{
	return oldest_posted() != NULL;
}

bool
jobs_do_next(struct packer *packer)
{
	struct job *job = oldest_posted();

	if (job != NULL &&
	    COMPARE_AND_SET(&job->state, JOB_POSTED, JOB_BEGUN)) {
		run(job, packer);
		if (!COMPARE_AND_SET(&job->state, JOB_BEGUN, JOB_DONE))
			job->state = JOB_FREE;
	}
	return job != NULL;
}

void
jobs_recover(void)
{
	for (unsigned i = 0; i < job_count; i++)
		if (!COMPARE_AND_SET(&jobs[i]->state, JOB_BEGUN, JOB_POSTED))
			COMPARE_AND_SET(
			    &jobs[i]->state, JOB_ABANDONED, JOB_FREE);
}

void
jobs_forget_parent(void)
{
	while (job_count > 0)
		sys_unmap(jobs[--job_count], sizeof(struct job));
}
