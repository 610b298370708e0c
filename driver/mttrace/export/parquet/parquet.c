/*
 * Row groups are filled in order, encoded by other threads, and written in
 * order. A few jobs take turns at them, so that their large buffers are reused.
 */
#include "export/parquet/parquet.h"

#include "base/output_file.h"
#include "export/parquet/footer.h"

/* One thread fills groups about as fast as this many can encode them. */
#define ENCODERS_MAX 6

struct job {
	struct row_group *group; /* NULL until the job's first turn. */
	struct encoder *encoder;
	struct column_chunk chunks[FIELD_COUNT];
	bool is_submitted;
	GThread *thread; /* NULL if it was encoded at once. */
};

struct file {
	struct footer footer;
	struct row_writer *writer;
	struct job jobs[ENCODERS_MAX + 1];
	unsigned job_count, filling;
};

static void *
encode(void *data)
{
	struct job *job = data;

	encoder_run(job->encoder, job->group, job->chunks);
	return NULL;
}

/* Waits for the job's group, if it has submitted one, and writes it. */
static void
write_group(struct file *file, struct job *job)
{
	if (!job->is_submitted)
		return;
	if (job->thread != NULL)
		g_thread_join(g_steal_pointer(&job->thread));
	footer_add(&file->footer, job->chunks, job->group->rows);
	for (int i = 0; i < FIELD_COUNT; i++) {
		output_write(job->chunks[i].pages);
		column_chunk_clear(&job->chunks[i]);
	}
	job->is_submitted = false;
}

static void
begin_group(struct file *file)
{
	struct job *job = &file->jobs[file->filling];

	write_group(file, job);
	if (job->group == NULL) {
		job->group = row_group_new();
		job->encoder = encoder_new();
	}
	row_writer_begin(file->writer, job->group);
}

static void
submit_group(struct file *file)
{
	struct job *job = &file->jobs[file->filling];

	if (job->group->rows == 0)
		return;
	if (file->job_count > 1)
		job->thread = g_thread_try_new("parquet", encode, job, NULL);
	if (job->thread == NULL)
		encode(job);
	job->is_submitted = true;
	file->filling = (file->filling + 1) % file->job_count;
}

static void
add_span(struct file *file, const struct span *span, unsigned kinds)
{
	size_t done = 0;

	while ((done = row_writer_add(file->writer, span, done, kinds)) <
	    span->count) {
		submit_group(file);
		begin_group(file);
	}
}

static void
end_jobs(struct file *file)
{
	for (unsigned i = 0; i < file->job_count; i++) {
		struct job *job =
		    &file->jobs[(file->filling + i) % file->job_count];

		write_group(file, job);
		g_clear_pointer(&job->group, row_group_free);
		g_clear_pointer(&job->encoder, encoder_free);
	}
}

bool
export_parquet(struct session *session, unsigned kinds)
{
	unsigned threads = MIN(session->request->jobs, ENCODERS_MAX);
	struct file file = {.footer = footer_new(),
	    .writer = row_writer_new(session->program),
	    .job_count = threads > 1 ? threads + 1 : 1};
	g_autoptr(GString) out = g_string_new(PARQUET_MAGIC);
	struct span span;

	output_write(out);
	session_start(session, kinds | MT_WANT_IDS);
	begin_group(&file);
	while (session_next(session, &span))
		add_span(&file, &span, kinds);
	submit_group(&file);
	end_jobs(&file);
	footer_end(&file.footer, out);
	output_write(out);
	row_writer_free(file.writer);
	return file.footer.rows != 0;
}
