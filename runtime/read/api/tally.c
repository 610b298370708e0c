/* Counts the events at each site without making most of them. */

#include "api/reader.h"
#include "event_kinds.h"
#include "file/counters.h"

struct tally {
	struct mt_reader *reader;
	uint32_t thread;
	unsigned kinds;
	struct mt_moment from, to;
	uint64_t *counts;
};

static unsigned
kinds_of_steps(void)
{
	unsigned kinds = 0;

	for (unsigned kind = 0; kind < MT_KIND_COUNT; kind++)
		if (kind_has(kind, KIND_BY_STEP))
			kinds |= MT_WANT(kind);
	return kinds;
}

static void
count_path(struct code_cache *cache, const struct path *path, uint64_t *counts)
{
	const struct image *image = path->route->image;
	uint64_t hits = path->hits - path->hits_counted;
	enum plan_exit exit = path->node->exit;

	counts += image->function->about.site;
	if (path->node->tag >= TAG_ENTRY)
		counts[0] += hits;
	if ((exit == EXIT_RETURN || exit == EXIT_UNWIND) &&
	    (path_site(path)->flags & SITE_SILENT) == 0)
		counts[path->node->site] += hits;
	code_cache_list_steps(cache, path, true);
	for (size_t i = 0; i < cache->steps.count; i++) {
		const struct plan_step *step = cache->steps.items[i];

		if (step_is_certain(image, step) &&
		    (cache->wanted &
			MT_WANT(image->function->sites[step->target]
				.about.event_kind)) != 0)
			counts[step->target] += hits;
	}
}

void
decoder_count_hits(struct decoder *decoder, uint64_t *counts)
{
	native_collect(&decoder->native, counts);
	for (const struct path *path = decoder->cache.newest; path != NULL;
	    path = path->older)
		if (path->hits != path->hits_counted)
			count_path(&decoder->cache, path, counts);
}

static void
count_trace(const struct tally *tally)
{
	struct merge *merge = &tally->reader->merge;
	const struct batch *batch = &tally->reader->batch;
	struct trace *trace = merge->decoder.trace;

	if (tally->thread != 0 && trace->counters.count != 0)
		fail("%s: `counts` adds all threads together; to tell them "
		     "apart, rebuild with --mt-trace=branch,call",
		    trace->about.path);
	while (merge_next(merge))
		for (size_t i = 0; i < batch->events.count; i++)
			tally->counts[batch->events.items[i].site]++;
	decoder_count_hits(&merge->decoder, tally->counts);
	if (tally->to.process > trace->about.index &&
	    trace->counters.count != 0)
		trace_add_counters(trace, &merge->source.file,
		    &merge->decoder.cache.scratch, tally->counts);
}

static void
count_items(
    const struct tally *tally, struct mt_moment from, struct mt_moment to)
{
	struct mt_reader *reader = tally->reader;

	mt_seek(reader, tally->kinds, &from, &to);
	reader->selection.thread = tally->thread;
	reader->batch.tally = tally->counts;
	while (reader_open_next(reader))
		count_trace(tally);
}

/* A function that was built without `call` is still counted at its entry. */
static void
count_events(
    const struct tally *tally, struct mt_moment from, struct mt_moment to)
{
	struct mt_reader *reader = tally->reader;
	const struct mt_batch *batch = &reader->batch.about;

	mt_seek(reader, tally->kinds | (MT_WANT_STACK & ~MT_WANT(MT_POP)),
	    &from, &to);
	reader->selection.thread = tally->thread;
	while (reader_find_batch(reader))
		for (size_t i = 0; i < batch->count; i++) {
			const struct mt_event *event = &batch->events[i];
			const struct site *site =
			    program_site(&reader->set->program, event->site);

			tally->counts[event->site] += event->kind != MT_PUSH ||
			    (site->flags & SITE_SILENT) != 0;
		}
}

/*
 * Only whole groups can be counted by their paths. If either end of the range
 * is inside one, that group's events are read instead.
 */
static void
count_all(void *argument)
{
	const struct tally *tally = argument;
	struct mt_moment first = tally->from, last = tally->to;

	if (first.id < ID_OF_SIGNAL && first.id != id_item(first.id))
		first.id =
		    id_of_item(id_part(first.id), id_offset(first.id) + 1);
	if (last.id < ID_OF_SIGNAL)
		last.id = id_item(last.id);
	if (mt_compare(&first, &last) > 0) {
		count_events(tally, tally->from, tally->to);
		return;
	}
	if (first.id != tally->from.id)
		count_events(tally, tally->from, first);
	count_items(tally, first, last);
	if (last.id != tally->to.id)
		count_events(tally, last, tally->to);
}

static bool
run_tally(struct tally *tally, uint64_t *counts)
{
	bool is_counted;

	tally->counts = counts;
	is_counted = reader_attempt(tally->reader, count_all, tally);
	tally->reader->batch.tally = NULL;
	return is_counted;
}

bool
mt_tally_between(struct mt_reader *reader, uint32_t thread,
    const struct mt_moment *from, const struct mt_moment *to, uint64_t *counts)
{
	struct tally tally = {.reader = reader,
	    .thread = thread,
	    .kinds = kinds_of_steps(),
	    .from = from != NULL ? *from : (struct mt_moment){.id = 0},
	    .to = to != NULL ? *to : mt_end(reader)};

	return run_tally(&tally, counts);
}

/* A client of the first release expects the events that MT_WANT_ALL gives. */
bool
mt_tally(struct mt_reader *reader, uint32_t thread, uint64_t *counts)
{
	struct tally tally = {.reader = reader,
	    .thread = thread,
	    .kinds = kinds_of_steps() & FIRST_KINDS,
	    .to = mt_end(reader)};

	return run_tally(&tally, counts);
}
