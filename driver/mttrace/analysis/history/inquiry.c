#include "analysis/history/inquiry.h"

#include "analysis/history/last_reads.h"
#include "analysis/history/watch_pass.h"

/* To check every access takes longer than a history, so only short runs do. */
#define MAX_CHECKED_BYTES (UINT64_C(4) << 20)

#define MAX_SPILL 4096 /* How far one overrun is taken to go. */

#define ERRORS                                                                \
	(PROBLEM_BIT(PROBLEM_OVERRUN) | PROBLEM_BIT(PROBLEM_USE_AFTER_FREE) | \
	    PROBLEM_BIT(PROBLEM_BAD_FREE))

static void
chapter_free(void *data)
{
	watch_clear(data);
	g_free(data);
}

static void
story_free(void *data)
{
	struct story *story = data;

	g_ptr_array_unref(story->chapters);
	g_free(story);
}

struct inquiry *
inquiry_new(struct session *session, size_t max_stores)
{
	struct inquiry *inquiry = g_new(struct inquiry, 1);

	*inquiry = (struct inquiry){.session = session,
	    .looker = looker_new(session),
	    .max_stores = max_stores,
	    .stories = g_ptr_array_new_with_free_func(story_free)};
	return inquiry;
}

void
inquiry_free(struct inquiry *inquiry)
{
	g_ptr_array_unref(inquiry->stories);
	g_clear_pointer(&inquiry->check, check_free);
	g_free(inquiry);
}

static struct story *
add_story(struct inquiry *inquiry)
{
	struct story *story = g_new0(struct story, 1);

	story->chapters = g_ptr_array_new_with_free_func(chapter_free);
	g_ptr_array_add(inquiry->stories, story);
	return story;
}

static void
add_chapter(struct inquiry *inquiry, struct story *story,
    enum chapter_topic topic, const struct lead *lead)
{
	struct chapter *chapter = g_new(struct chapter, 1);

	*chapter = (struct chapter){
	    .watch = {.range = lead->range,
		.end = lead->load,
		.next_time = looker_next_time(inquiry->looker, &lead->load),
		.max_stores = inquiry->max_stores},
	    .topic = topic,
	    .is_guess = lead->is_guess};
	g_ptr_array_add(story->chapters, chapter);
}

/* Follows a value back, from copy to copy. */
static void
add_trail(struct inquiry *inquiry, struct story *story,
    enum chapter_topic topic, struct lead lead)
{
	bool follows_values = topic != TOPIC_READ;

	for (int copies = 0; copies <= MAX_COPIES; copies++) {
		struct lead last = lead;

		add_chapter(
		    inquiry, story, copies == 0 ? topic : TOPIC_COPY, &lead);
		if (!origin_of_lead(
			inquiry->looker, &last, follows_values, &lead))
			return;
	}
	story->is_cut_short = true;
}

static void
add_reads(struct inquiry *inquiry, struct story *story, const GArray *reads)
{
	for (unsigned i = 0; i < reads->len; i++) {
		const struct snapshot *read =
		    &g_array_index(reads, struct snapshot, i);

		add_trail(inquiry, story, TOPIC_READ,
		    (struct lead){
			.load = *read, .range = range_of(&read->event)});
	}
}

void
inquiry_add_reads(struct inquiry *inquiry, const GArray *reads)
{
	add_reads(inquiry, add_story(inquiry), reads);
}

/* An assertion or a division goes wrong on what its line has read. */
static void
add_failing_line(struct inquiry *inquiry, struct story *story)
{
	const struct snapshot *signal = &story->crash.signal;
	const struct mt_position *at = snapshot_site(signal)->position;
	g_autofree bool *sites = at->line == 0 ?
	    NULL :
	    line_load_sites(signal->program, at->file, at->line);

	if (sites == NULL)
		return;
	g_autoptr(GArray) reads =
	    last_reads_before(inquiry->looker, sites, signal);

	add_reads(inquiry, story, reads);
}

bool
inquiry_add_crash(struct inquiry *inquiry, const struct mt_process *process)
{
	struct lead origins[MAX_ORIGINS];
	struct crash crash;

	if (!crash_find(inquiry->looker, process, &crash))
		return false;
	struct story *story = add_story(inquiry);

	story->crash = crash;
	if (crash.overflowed_stack)
		return true;
	story->origins = origins_of_crash(
	    inquiry->session, inquiry->looker, &crash, origins);
	if (crash.has_address)
		add_chapter(inquiry, story, TOPIC_TARGET,
		    &(struct lead){.load = crash.culprit.process != NULL ?
			    crash.culprit :
			    crash.signal,
			.range = {crash.address, crash.address}});
	for (size_t i = 0; i < story->origins; i++)
		add_trail(inquiry, story,
		    origins[i].is_index ? TOPIC_INDEX : TOPIC_POINTER,
		    origins[i]);
	if (!crash.has_address && story->origins == 0)
		add_failing_line(inquiry, story);
	return true;
}

/* Untraced code, a free or a new frame may have undone the trail's write. */
static bool
ends_trail(const struct chapter *chapter, const struct chapter *next)
{
	const struct outcome *outcome = &chapter->watch.outcome;
	const struct snapshot *write = next->watch.end.event.kind == MT_FREE ?
	    &outcome->allocation :
	    &outcome->write;
	bool is_freed = outcome->release.ordinal > write->ordinal &&
	    chapter->watch.end.event.kind != MT_FREE;

	return chapter->is_moot || write->process == NULL || is_freed ||
	    outcome->untraced.ordinal > write->ordinal;
}

/* The checks have a tree of contexts of their own. */
static bool
is_same_path(const struct context *a, const struct context *b)
{
	for (; a != NULL && b != NULL; a = a->parent, b = b->parent)
		if (a->site != b->site || a->caller != b->caller)
			return false;
	return a == b;
}

static bool
is_same_access(const struct snapshot *a, const struct snapshot *b)
{
	return a->process == b->process && a->event.site == b->event.site &&
	    is_same_path(a->path, b->path);
}

/* A loop that has overrun may be followed by another store, such as a NUL. */
static bool
is_same_overrun(const struct finding *error, const struct snapshot *write)
{
	return error->problem == PROBLEM_OVERRUN &&
	    error->at.event.kind == MT_STORE &&
	    write->process == error->at.process &&
	    is_same_path(write->path, error->at.path) &&
	    write->event.address - error->at.event.address < MAX_SPILL;
}

/* Whether an error spoiled a chapter's bytes, or is the access that ends it. */
static bool
explains_chapter(const struct finding *error, const struct chapter *chapter)
{
	const struct watch *watch = &chapter->watch;

	return !chapter->is_moot &&
	    (is_same_access(&error->at, &watch->end) ||
		is_same_access(&error->at, &watch->outcome.write) ||
		is_same_overrun(error, &watch->outcome.write));
}

static bool
explains(const struct finding *error, const struct story *story)
{
	if (error->at.process != story->crash.signal.process)
		return false;
	if (error->problem == PROBLEM_DEADLOCK)
		return true;
	for (unsigned i = 0; i < story->chapters->len; i++)
		if (explains_chapter(error, story->chapters->pdata[i]))
			return true;
	return story->crash.is_in_allocator && error->at.event.kind != MT_LOAD;
}

/* The earliest error is the likeliest to have caused the others. */
static void
conclude(struct story *story, const GPtrArray *findings)
{
	GPtrArray *chapters = story->chapters;

	for (unsigned i = 0; i < chapters->len; i++) {
		struct chapter *chapter = chapters->pdata[i];

		if (chapter->topic == TOPIC_COPY)
			chapter->is_moot =
			    ends_trail(chapters->pdata[i - 1], chapter);
		else if (chapter->topic == TOPIC_TARGET &&
		    story->crash.culprit.process != NULL)
			story->crash.culprit = chapter->watch.end;
	}
	for (unsigned i = 0; findings != NULL && i < findings->len; i++) {
		const struct finding *error = findings->pdata[i];

		if (explains(error, story) &&
		    (story->error == NULL ||
			mt_compare(
			    &error->at.moment, &story->error->at.moment) < 0))
			story->error = error;
	}
	/* The allocator failed on that damage, and not on its argument. */
	for (unsigned i = 0;
	    story->error != NULL && story->crash.is_in_allocator &&
	    story->error->at.event.kind == MT_STORE && i < chapters->len;
	    i++)
		((struct chapter *)chapters->pdata[i])->is_moot = true;
}

static unsigned
problems_for(struct inquiry *inquiry, const struct crash *crash)
{
	const struct mt_program *program = inquiry->session->program;
	uint64_t bytes = 0;

	if (crash->signal.process == NULL)
		return 0;
	unsigned problems = crash->signal.process->threads > 1 ?
	    PROBLEM_BIT(PROBLEM_DEADLOCK) :
	    0;

	for (size_t i = 0; i < program->process_count; i++)
		bytes += program->processes[i]->bytes;
	if (crash->overflowed_stack)
		return problems;
	if (crash->is_in_allocator || bytes <= MAX_CHECKED_BYTES)
		return problems | ERRORS;
	inquiry->is_unchecked = true;
	return problems;
}

void
inquiry_run(struct inquiry *inquiry)
{
	g_autoptr(GPtrArray) watches = g_ptr_array_new();
	const struct check_result *result = NULL;
	unsigned problems = 0;

	for (unsigned i = 0; i < inquiry->stories->len; i++) {
		const struct story *story = inquiry->stories->pdata[i];

		g_ptr_array_extend(watches, story->chapters, NULL, NULL);
		problems |= problems_for(inquiry, &story->crash);
	}
	if (problems != 0)
		inquiry->check = check_new(inquiry->session, problems);
	if (problems != 0 || watches->len != 0)
		watches_run(inquiry->session, watches,
		    problems != 0 ? check_analysis(inquiry->check) : NULL);
	if (problems != 0) {
		result = check_result(inquiry->check);
		inquiry->waits = result->waits;
	}
	for (unsigned i = 0; i < inquiry->stories->len; i++)
		conclude(inquiry->stories->pdata[i],
		    result != NULL ? result->findings : NULL);
}
