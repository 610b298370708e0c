#include "file/trace.h"

#include <stdlib.h>
#include <sys/param.h>

/* Returns NULL if nothing is known to be missing. */
static const char *
find_shortfall(const struct trace *trace)
{
	const struct file_header *header = &trace->file.header;

	if (trace->is_cut)
		return "the file is cut short";
	if (trace->is_damaged || trace->found_damage)
		return "part of the file is damaged";
	if (header->state & FILE_AT_LIMIT)
		return "recording stopped at the size limit";
	if (header->state & FILE_UNWRITABLE)
		return "recording stopped when the file could not be written";
	if (trace->is_running)
		return "the process is still running";
	if (trace->has_wrapped)
		return "the ring kept only the last events";
	if (header->state & FILE_LOST_EVENTS)
		return "the recorder had to drop some events";
	if (header->state & FILE_LOST_CHILD)
		return "a child process could not write its own trace";
	if (header->state & FILE_LEFT_CHILD)
		return "a process that it started was left running, with no trace yet";
	if (trace_has_exited(trace) || header->signal != 0 ||
	    (header->state & FILE_WINDOW_CLOSED))
		return NULL;
	return "the process was killed, or ended without telling the C library";
}

void
trace_describe_process(struct trace *trace)
{
	const struct file_header *header = &trace->file.header;
	struct mt_process *process = &trace->about;

	process->path = trace->file.path;
	process->command = trace->file.command;
	process->pid = header->pid;
	process->parent_pid = header->parent_pid;
	process->threads = MAX(header->threads, 1);
	process->bytes = trace->file.size;
	process->start_time = header->start.nanoseconds;
	process->end_time =
	    MAX(header->latest.nanoseconds, process->start_time);
	process->signal = (uint8_t)header->signal;
	process->stack_start = header->stack_start;
	process->format = header->version;
	process->sees_inner_blocks = (header->state & FILE_SEES_BLOCKS) != 0;
	process->sampled = header->sampled_part < header->sampled_whole ?
	    (double)header->sampled_part / (double)header->sampled_whole :
	    1;
	process->is_window = (header->state & FILE_IS_WINDOW) != 0;
	process->has_skipped_calls = header->state & FILE_SKIPPED_CALLS;
	process->complete = find_shortfall(trace) == NULL;
}

void
trace_clear(struct trace *trace)
{
	trace_file_close(&trace->file);
	VECTOR_CLEAR(&trace->state_chunks);
	VECTOR_CLEAR(&trace->units);
	VECTOR_CLEAR(&trace->functions);
	VECTOR_CLEAR(&trace->module_chunks);
	VECTOR_CLEAR(&trace->buffers);
	VECTOR_CLEAR(&trace->buffer);
	VECTOR_CLEAR(&trace->loaded_units);
	for (size_t i = 0; trace->notes != NULL && i < trace->log.count; i++)
		free(trace->notes[i].checkpoint);
	VECTOR_CLEAR(&trace->log);
	VECTOR_CLEAR(&trace->streams);
	VECTOR_CLEAR(&trace->counters);
	VECTOR_CLEAR(&trace->globals);
	VECTOR_CLEAR(&trace->modules);
	pool_clear(&trace->pool);
}

void
trace_note_damage(struct trace *trace)
{
	trace->found_damage = true;
	__atomic_store_n(&trace->about.complete, false, __ATOMIC_RELAXED);
}

static bool
are_one_part(const struct trace *trace, size_t a, size_t b)
{
	const struct chunk *x = &trace->log.items[a].chunk;
	const struct chunk *y = &trace->log.items[b].chunk;

	return x->id == y->id && x->sequence == y->sequence;
}

size_t
trace_next_part(const struct trace *trace, size_t part)
{
	size_t next = part + 1;

	while (next < trace->log.count && are_one_part(trace, part, next))
		next++;
	return next;
}

size_t
trace_part_of(const struct trace *trace, size_t chunk)
{
	while (chunk != 0 && are_one_part(trace, chunk - 1, chunk))
		chunk--;
	return chunk;
}

const char *
mt_shortfall(const struct mt_process *process)
{
	const char *shortfall = find_shortfall((const struct trace *)process);

	return shortfall != NULL ? shortfall : "";
}
