/* Row groups are filled in order, encoded by other threads, and written in
 * order. */
#include "export/parquet/parquet.h"

#include "base/output_file.h"
#include "export/parquet/footer.h"

/* A row group on its way to the file. */
struct job {
	struct row_group *group;
	size_t rows;
	struct column_chunk chunks[FIELD_COUNT];
	GThread *thread; /* NULL if it was encoded at once. */
};

struct file {
	struct footer footer;
	GQueue jobs;
	unsigned thread_count; /* Besides the one that fills the groups. */
};

static void *
encode(void *data)
{
	struct job *job = data;
	ZSTD_CCtx *compressor = ZSTD_createCCtx();

	for (int i = 0; i < FIELD_COUNT; i++)
		column_chunk_encode(&job->chunks[i], job->group, i, compressor);
	ZSTD_freeCCtx(compressor);
	row_group_free(job->group);
	return NULL;
}

static void
write_oldest(struct file *file)
{
	g_autofree struct job *job = g_queue_pop_head(&file->jobs);

	if (job->thread != NULL)
		g_thread_join(job->thread);
	footer_add(&file->footer, job->chunks, job->rows);
	for (int i = 0; i < FIELD_COUNT; i++) {
		output_write(job->chunks[i].pages);
		column_chunk_clear(&job->chunks[i]);
	}
}

static void
submit(struct file *file, struct row_group *group)
{
	struct job *job = g_new0(struct job, 1);

	job->group = group;
	job->rows = group->rows;
	while (file->jobs.length >= MAX(file->thread_count, 1))
		write_oldest(file);
	if (file->thread_count != 0)
		job->thread = g_thread_try_new("parquet", encode, job, NULL);
	if (job->thread == NULL)
		encode(job);
	g_queue_push_tail(&file->jobs, job);
}

static void
add_span(struct file *file, struct row_writer *writer, const struct span *span,
    unsigned kinds)
{
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];
		struct row_group *full;

		if (span->passes[event->site] &&
		    (kinds & MT_WANT(event->kind)) != 0 &&
		    (full = row_writer_add(writer, span->batch, event)) != NULL)
			submit(file, full);
	}
}

bool
export_parquet(struct session *session, unsigned kinds)
{
	unsigned jobs = session->request->jobs;
	struct file file = {footer_new(), G_QUEUE_INIT, jobs > 1 ? jobs : 0};
	struct row_writer *writer = row_writer_new(session->program);
	g_autoptr(GString) out = g_string_new(PARQUET_MAGIC);
	struct row_group *last;
	struct span span;

	output_write(out);
	session_start(session, kinds | MT_WANT_IDS);
	while (session_next(session, &span))
		add_span(&file, writer, &span, kinds);
	if ((last = row_writer_finish(writer)) != NULL)
		submit(&file, last);
	while (file.jobs.length != 0)
		write_oldest(&file);
	footer_end(&file.footer, out);
	output_write(out);
	row_writer_free(writer);
	return file.footer.rows != 0;
}
