#include "input/filter.h"

#include <glib.h>
#include <string.h>

#include "names/names.h"

static bool
any_function_matches(char **globs, const struct mt_position *at)
{
	for (char **glob = globs; glob != NULL && *glob != NULL; glob++)
		if (function_matches(*glob, at->symbol, at->function))
			return true;
	return globs == NULL;
}

static bool
any_file_matches(char **globs, const struct mt_position *at)
{
	for (char **glob = globs; glob != NULL && *glob != NULL; glob++)
		if (file_matches(*glob, at->directory, at->file))
			return true;
	return globs == NULL;
}

bool
position_passes(const struct request *request, const struct mt_position *at)
{
	return any_function_matches(request->functions, at) &&
	    any_file_matches(request->files, at);
}

struct filter *
filter_new(const struct request *request, const struct mt_program *program)
{
	struct filter *filter = g_new0(struct filter, 1);
	const struct mt_position *last = NULL;
	bool passes = false;

	filter->request = request;
	filter->site_passes = g_new(bool, program->site_count);
	filter->none = g_new0(bool, program->site_count);
	for (size_t i = 0; i < program->site_count; i++) {
		const struct mt_position *at = program->sites[i]->position;

		/* Neighbours mostly share their names, and globs are slow. */
		if (last == NULL || at->symbol != last->symbol ||
		    at->file != last->file || at->directory != last->directory)
			passes = position_passes(request, at);
		filter->site_passes[i] = passes;
		last = at;
	}
	return filter;
}

void
filter_free(struct filter *filter)
{
	g_free(filter->site_passes);
	g_free(filter->none);
	g_free(filter);
}

unsigned
filter_start(struct filter *filter, unsigned wanted)
{
	filter->batch = NULL;
	filter->process = NULL;
	filter->openings = 0;
	filter->wants_marks = wanted & MT_WANT(MT_MARK);
	if (filter->request->first_mark != NULL)
		wanted |= MT_WANT(MT_MARK);
	return wanted;
}

void
filter_feed(struct filter *filter, const struct mt_batch *batch)
{
	const char *first_mark = filter->request->first_mark;

	if (batch->process != filter->process) {
		filter->process = batch->process;
		filter->open = first_mark == NULL || *first_mark == '\0';
		filter->openings += filter->open;
	}
	filter->batch = batch;
	filter->next = 0;
}

static void
pass_mark(struct filter *filter, const char *label)
{
	const struct request *request = filter->request;
	const char *awaited =
	    filter->open ? request->last_mark : request->first_mark;

	if (*awaited != '\0' && strcmp(label, awaited) == 0) {
		filter->open = !filter->open;
		filter->openings += filter->open;
	}
}

/* A mark is a span by itself, and the two that bound a stretch are in it. */
static bool
cut_span(struct filter *filter, struct span *span)
{
	const struct request *request = filter->request;
	const struct mt_batch *batch = filter->batch;
	const struct mt_event *events = batch->events + filter->next;
	size_t left = batch->count - filter->next, count = left;
	bool inside = filter->open, wanted = true;

	if (request->first_mark != NULL) {
		for (count = 0; count < left && events[count].kind != MT_MARK;)
			count++;
	}
	if (count == 0) {
		pass_mark(filter, mt_label(batch, events));
		inside |= filter->open;
		wanted = filter->wants_marks;
		count = 1;
	}
	filter->next += count;
	inside &= request->thread == 0 || request->thread == batch->thread;
	*span = (struct span){batch, events, count, inside,
	    inside ? filter->site_passes : filter->none, filter->openings};
	return wanted;
}

bool
filter_next(struct filter *filter, struct span *span)
{
	while (filter->batch != NULL && filter->next < filter->batch->count)
		if (cut_span(filter, span))
			return true;
	filter->batch = NULL;
	return false;
}
