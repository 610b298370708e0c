#include "debug/timeline/overview.h"

#include "debug/timeline/sorted.h"

struct overview
overview_of_summary(const struct summary *summary)
{
	return (struct overview){summary, NULL, summary->streams,
	    summary->statements, summary->stream_count,
	    summary->statement_count};
}

struct overview
overview_of_outline(const struct outline *outline)
{
	return (struct overview){NULL, outline,
	    (const struct stream_use *)outline->streams->data,
	    (const uint32_t *)outline->statements->data, outline->streams->len,
	    outline->statements->len};
}

/* A summary does not say which bytes were read. */
bool
overview_reads(const struct overview *overview, uint64_t address, uint64_t size)
{
	return overview->outline == NULL ||
	    outline_reads(overview->outline, address, size);
}

bool
overview_writes(
    const struct overview *overview, uint64_t address, uint64_t size)
{
	return overview->outline != NULL ?
	    outline_writes(overview->outline, address, size) :
	    summary_writes(overview->summary, address, size);
}

bool
overview_frees(const struct overview *overview, uint64_t address)
{
	const struct kept_span *kept = NULL;

	if (overview->outline != NULL)
		return outline_has_object_event(overview->outline, address, 1);
	while ((kept = summary_next_span(
		    overview->summary, kept, address, 1)) != NULL)
		if (kept->span.kind == SPAN_HANDED)
			return true;
	return false;
}

bool
overview_runs(const struct overview *overview, const GArray *sites)
{
	for (unsigned i = 0; i < sites->len; i++)
		if (sorted_has(overview->statements, overview->statement_count,
			g_array_index(sites, uint32_t, i)))
			return true;
	return false;
}

bool
overview_reaches(
    const struct overview *overview, uint32_t stream, uint32_t depth)
{
	for (size_t i = 0; i < overview->stream_count; i++)
		if (overview->streams[i].stream == stream)
			return overview->streams[i].least_depth <= depth;
	return false;
}

bool
overview_has_thread(const struct overview *overview, uint32_t thread)
{
	for (size_t i = 0; i < overview->stream_count; i++)
		if (overview->streams[i].thread == thread)
			return true;
	return false;
}

/*
 * A summary's least depth is that of an event, and an entry is in the frame
 * that it opens. An outline's is that of the stack, before and after each
 * event.
 */
bool
overview_unwinds(
    const struct overview *overview, uint32_t stream, uint32_t depth)
{
	return overview_reaches(overview, stream,
	    overview->outline != NULL ? MAX(depth, 1) - 1 : depth);
}
