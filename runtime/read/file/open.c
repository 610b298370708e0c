#include "file/open.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/event_id.h"
#include "base/failure.h"
#include "file/descriptions.h"
#include "file/running.h"
#include "file/scan.h"

static void
find_chunks(struct trace *trace)
{
	if ((trace->is_running = trace_file_may_change(&trace->file))) {
		trace_scan_running(trace);
		return;
	}
	trace_scan(trace);
	for (size_t i = 0; i < trace->buffers.count; i++)
		if (trace->buffers.items[i].chunk.sequence != 0)
			VECTOR_PUSH(&trace->log, trace->buffers.items[i]);
	chunks_sort(&trace->log);
}

static void
find_missing_chunks(struct trace *trace)
{
	for (size_t i = 0; i < trace->log.count; i++) {
		const struct chunk *chunk = &trace->log.items[i].chunk;
		const struct chunk *previous =
		    i != 0 ? &trace->log.items[i - 1].chunk : NULL;
		uint32_t reached =
		    previous != NULL && previous->id == chunk->id ?
		    previous->sequence :
		    0;

		if (chunk->sequence - reached <= 1)
			continue;
		if ((trace->file.header.state & FILE_IS_RING) != 0)
			trace->has_wrapped = true;
		else
			trace->is_damaged = true;
	}
}

/* A thread number that no thread had is from a damaged chunk. */
static void
find_streams(struct trace *trace)
{
	const struct stored_chunk *log = trace->log.items;

	if (trace->log.count > ID_PARTS_MAX)
		fail(
		    "%s: the trace has more than %d parts; record a shorter run",
		    trace->file.path, (int)ID_PARTS_MAX);
	trace->notes =
	    POOL_NEW(&trace->pool, struct part_notes, trace->log.count);
	for (size_t first = 0, end; first < trace->log.count; first = end) {
		end = first + 1;
		while (end < trace->log.count &&
		    log[end].chunk.id == log[first].chunk.id)
			end++;
		if (log[first].chunk.thread - 1 >=
		    MAX(trace->file.header.threads, 1))
			trace->is_damaged = true;
		else
			VECTOR_PUSH(&trace->streams,
			    (struct stream_parts){.first = first,
				.end = end,
				.number = trace->stream_total++});
	}
}

void
trace_open(struct trace *trace, struct program *program, const char *path)
{
	trace->file.fd = -1;
	trace_file_open(
	    &trace->file, pool_string(&trace->pool, path, strlen(path)));
	find_chunks(trace);
	trace_load_descriptions(trace, program);
	find_missing_chunks(trace);
	find_streams(trace);
	trace_describe_process(trace);
	VECTOR_CLEAR(&trace->buffers);
	trace_file_close(&trace->file);
}
