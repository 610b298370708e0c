#include "analysis/history/look_back.h"

#include "analysis/history/known_bytes.h"
#include "base/message.h"

/* Slices start small, since most searches end at once, and double. */
#define FIRST_SLICE (INT64_C(1) << 18)
#define LARGEST_SLICE (INT64_C(8) << 20)

struct looker {
	struct session *session;
	struct mt_reader *cursor;
	struct mt_reader *skimmer; /* It reads no stacks, so has other code. */
	struct state *state;
};

static void
looker_free(void *data)
{
	struct looker *looker = data;

	mt_close(looker->cursor);
	mt_close(looker->skimmer);
	state_free(looker->state);
	g_free(looker);
}

struct looker *
looker_new(struct session *session)
{
	struct looker *looker = g_new(struct looker, 1);

	*looker = (struct looker){session, session_cursor(session),
	    session_cursor(session), state_new(session->program, STATE_STACKS)};
	session_own(session, looker, looker_free);
	return looker;
}

static bool
read_slice(struct looker *looker, const struct search_back *search,
    struct mt_moment from, struct mt_moment to)
{
	struct seen_event seen = {.state = looker->state};
	bool is_found = false;
	int status;

	stacks_clear(looker->state->stacks);
	mt_seek(looker->cursor,
	    search->wanted | MT_WANT_STACK | MT_WANT_IDS | MT_WANT_OPEN_FRAMES,
	    &from, &to);
	while ((status = mt_next(looker->cursor, &seen.batch)) > 0) {
		bool is_asked =
		    seen.batch->process->index == search->before.process &&
		    !seen.batch->is_open_frames;

		state_begin(looker->state, seen.batch);
		for (size_t i = 0; i < seen.batch->count; i++) {
			seen.event = &seen.batch->events[i];
			state_before(looker->state, seen.event);
			if (is_asked &&
			    (MT_WANT(seen.event->kind) & search->wanted))
				is_found |=
				    search->visit(search->context, &seen);
			state_after(looker->state, seen.event);
		}
	}
	if (status < 0)
		fail("%s", mt_error(looker->cursor));
	return is_found;
}

/* An error is left for the full reading to report. */
static bool
may_hold_match(struct looker *looker, const struct search_back *search,
    struct mt_moment from, struct mt_moment to)
{
	const struct mt_batch *batch;
	int status;

	if (search->range == NULL)
		return true;
	mt_seek(looker->skimmer, search->wanted, &from, &to);
	while ((status = mt_next(looker->skimmer, &batch)) > 0)
		for (size_t i = 0; i < batch->count; i++)
			if (ranges_overlap(
				range_of(&batch->events[i]), *search->range))
				return true;
	return status < 0;
}

bool
look_back(struct looker *looker, const struct search_back *search)
{
	struct mt_moment to = search->before;
	int64_t bytes = FIRST_SLICE;

	for (int64_t left = search->reach; left > 0;
	    left -= bytes, bytes = MIN(2 * bytes, LARGEST_SLICE)) {
		struct mt_moment from =
		    session_cut(looker->session, to, -bytes);

		if (mt_compare(&from, &to) >= 0 ||
		    from.process != search->before.process)
			return false;
		if (may_hold_match(looker, search, from, to) &&
		    read_slice(looker, search, from, to))
			return true;
		to = from;
	}
	return false;
}

struct mt_moment
process_end(const struct mt_process *process)
{
	return (struct mt_moment){
	    UINT64_MAX, UINT64_MAX, process->index, UINT32_MAX};
}

static bool
keep_any(void *snapshot, const struct seen_event *seen)
{
	return seen_keep(seen, snapshot);
}

bool
looker_event_at(
    struct looker *looker, struct mt_moment moment, struct snapshot *snapshot)
{
	struct search_back search = {
	    moment, MT_WANT_KNOWN, 0, keep_any, snapshot, NULL};

	return read_slice(looker, &search, moment, mt_after(moment));
}

uint64_t
looker_next_time(struct looker *looker, const struct snapshot *at)
{
	struct mt_moment to =
	    session_cut(looker->session, at->moment, LARGEST_SLICE);
	const struct mt_batch *batch;
	uint64_t time = 0;

	if (at->process->threads == 1)
		return UINT64_MAX;
	mt_seek(
	    looker->cursor, MT_WANT_ACCESSES | MT_WANT_STACK, &at->moment, &to);
	while (mt_next(looker->cursor, &batch) > 0 &&
	    batch->process == at->process) {
		if (time == 0)
			time = batch->time;
		else if (batch->stream == at->stream && batch->time > time)
			return batch->time;
	}
	return UINT64_MAX;
}
