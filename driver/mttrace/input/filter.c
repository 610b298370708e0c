#include "input/filter.h"

#include <string.h>

#include "input/source_paths.h"
#include "names/names.h"

struct stream {
	size_t depth;
	size_t matching_depth; /* Of the outermost frame under a match, or 0. */
	size_t entries;	       /* How often it has come under a match. */
	bool was_inside;
};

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
		if (file_matches(*glob, at->directory, at->file) ||
		    file_matches(*glob, "", position_path(at)))
			return true;
	return globs == NULL;
}

bool
position_passes(const struct request *request, const struct mt_position *at)
{
	return any_function_matches(request->functions, at) &&
	    any_file_matches(request->files, at);
}

static bool
is_under(char **globs, const struct mt_position *at)
{
	for (; at != NULL; at = at->inlined_at)
		if (any_function_matches(globs, at))
			return true;
	return false;
}

/* Neighbouring sites mostly share their names, and globs are slow. */
void
filter_add_sites(struct filter *filter)
{
	const struct request *request = filter->request;
	const struct mt_position *last = NULL;
	bool passes = false, under = false;

	for (; filter->known_sites < filter->program->site_count;
	    filter->known_sites++) {
		size_t site = filter->known_sites;
		const struct mt_position *at =
		    filter->program->sites[site]->position;

		if (last == NULL || at->symbol != last->symbol ||
		    at->file != last->file ||
		    at->directory != last->directory ||
		    at->inlined_at != last->inlined_at) {
			passes = position_passes(request, at);
			under = request->under != NULL && site != 0 &&
			    is_under(request->under, at);
		}
		filter->site_passes[site] = passes;
		filter->site_is_under[site] = under;
		last = at;
	}
}

struct filter *
filter_new(const struct request *request, const struct mt_program *program,
    size_t site_capacity)
{
	struct filter *filter = g_new(struct filter, 1);

	*filter = (struct filter){.request = request,
	    .program = program,
	    .site_passes = g_new0(bool, site_capacity),
	    .site_is_under = g_new0(bool, site_capacity),
	    .none = g_new0(bool, site_capacity),
	    .streams = g_array_new(false, true, sizeof(struct stream)),
	    .spans = g_array_new(false, false, sizeof(struct span))};
	filter_add_sites(filter);
	return filter;
}

void
filter_free(struct filter *filter)
{
	g_free(filter->site_passes);
	g_free(filter->site_is_under);
	g_free(filter->none);
	g_array_unref(filter->streams);
	g_array_unref(filter->spans);
	g_free(filter);
}

/* The kinds of event that can change what is selected. */
static unsigned
deciding_kinds(const struct request *request)
{
	return (request->first_mark != NULL ? MT_WANT(MT_MARK) : 0) |
	    (request->under != NULL ? MT_WANT_STACK : 0);
}

unsigned
filter_start(struct filter *filter, unsigned wanted)
{
	g_array_set_size(filter->spans, 0);
	filter->process = NULL;
	filter->openings = 0;
	filter->wanted = wanted;
	return wanted | deciding_kinds(filter->request);
}

struct span
filter_whole(const struct filter *filter, const struct mt_batch *batch,
    bool is_in_window)
{
	uint32_t thread = filter->request->thread;
	bool selected = is_in_window && !batch->is_open_frames &&
	    (thread == 0 || thread == batch->thread);

	return (struct span){batch, batch->events, batch->count, selected,
	    selected ? filter->site_passes : filter->none, .stretch = 1,
	    .passes_all = selected && filter->request->functions == NULL &&
		filter->request->files == NULL};
}

/* Returns whether the mark is selected, as both that bound a stretch are. */
static bool
pass_mark(struct filter *filter, const char *label)
{
	const struct request *request = filter->request;
	const char *awaited =
	    filter->is_between ? request->last_mark : request->first_mark;

	if (*awaited == '\0' || strcmp(label, awaited) != 0)
		return filter->is_between;
	filter->is_between = !filter->is_between;
	filter->openings += filter->is_between;
	return true;
}

/* Follows an event of a stream, and returns whether --under selects it. */
static bool
pass_under(const struct filter *filter, struct stream *stream,
    const struct mt_event *event)
{
	bool is_inside =
	    stream->matching_depth != 0 || filter->site_is_under[event->site];

	if (event->kind == MT_ENTER || event->kind == MT_PUSH) {
		stream->depth++;
		is_inside |= filter->site_is_under[event->caller];
		if (is_inside && stream->matching_depth == 0)
			stream->matching_depth = stream->depth;
	} else if (event->kind == MT_LEAVE || event->kind == MT_POP) {
		if (stream->depth == stream->matching_depth)
			stream->matching_depth = 0;
		stream->depth -= stream->depth != 0;
	}
	stream->entries += is_inside && !stream->was_inside;
	stream->was_inside = is_inside;
	return is_inside;
}

/* Adds a span of one event, or lengthens the last span if that is alike. */
static void
add_event(GArray *spans, const struct span *one)
{
	struct span *last = spans->len == 0 ?
	    NULL :
	    &g_array_index(spans, struct span, spans->len - 1);

	if (last != NULL && last->events + last->count == one->events &&
	    last->selected == one->selected && last->stretch == one->stretch)
		last->count++;
	else
		g_array_append_vals(spans, one, 1);
}

/* Leaves out the events that were read only for the filter's own sake. */
static void
cut_spans(struct filter *filter, const struct span *whole)
{
	const struct request *request = filter->request;
	const struct mt_batch *batch = whole->batch;
	unsigned unwanted = deciding_kinds(request) & ~filter->wanted;
	struct stream *stream;

	if (batch->stream >= filter->streams->len)
		g_array_set_size(filter->streams, batch->stream + 1);
	stream = &g_array_index(filter->streams, struct stream, batch->stream);
	for (size_t n = 0; n < batch->count; n++) {
		const struct mt_event *event = &batch->events[n];
		bool selected =
		    event->kind == MT_MARK && request->first_mark != NULL ?
		    pass_mark(filter, mt_label(batch, event)) :
		    filter->is_between;

		if (request->under != NULL)
			selected &= pass_under(filter, stream, event);
		selected &= whole->selected;
		if ((MT_WANT(event->kind) & unwanted) == 0)
			add_event(filter->spans,
			    &(struct span){batch, event, 1, selected,
				selected ? filter->site_passes : filter->none,
				.stretch = filter->openings + stream->entries});
	}
}

void
filter_feed(
    struct filter *filter, const struct mt_batch *batch, bool is_in_window)
{
	const char *first_mark = filter->request->first_mark;
	struct span whole = filter_whole(filter, batch, is_in_window);

	filter_add_sites(filter);
	if (batch->process != filter->process) {
		filter->process = batch->process;
		filter->is_between = first_mark == NULL || *first_mark == '\0';
		filter->openings += filter->is_between;
		g_array_set_size(filter->streams, 0);
	}
	g_array_set_size(filter->spans, 0);
	filter->next_span = 0;
	if (filter_has_memory(filter))
		cut_spans(filter, &whole);
	else
		g_array_append_val(filter->spans, whole);
}

bool
filter_next(struct filter *filter, struct span *span)
{
	if (filter->next_span >= filter->spans->len)
		return false;
	*span = g_array_index(filter->spans, struct span, filter->next_span++);
	return true;
}
