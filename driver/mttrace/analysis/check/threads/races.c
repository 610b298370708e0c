#include "analysis/check/threads/races.h"

#define FIRST_CAPACITY 3 /* Of a list of accesses. */

/* The generation is in the bits of a tag that no address reaches. */
#define GENERATION_STEP (UINT64_C(1) << 48)

/* Recursion can have as many contexts as calls. Past this, stacks are cut. */
#define MAX_CONTEXTS (1u << 20)

struct races *
races_new(struct checker *checker)
{
	struct races *races = g_new0(struct races, 1);

	races->checker = checker;
	races->order = happens_before_new();
	races->words = word_histories_new();
	races->pairs = g_hash_table_new(NULL, NULL);
	return races;
}

void
races_free(struct races *races)
{
	happens_before_free(races->order);
	word_histories_free(races->words);
	g_hash_table_unref(races->pairs);
	g_free(races);
}

/* A thread's first event is its start, which has its handle. */
void
races_begin_span(struct races *races)
{
	const struct span *span = races->checker->span;
	const struct mt_event *first = span->events;
	uint32_t number = span->batch->thread;

	if (races->thread == NULL || races->thread->number != number) {
		if (!races->is_active && number == 1)
			return;
		races->is_active = true;
		races->thread = ordered_thread_find(races->order, number,
		    span->count != 0 && first->kind == MT_SYNC &&
			    first->code == MT_SYNC_START ?
			first->address :
			0);
	}
	if (races->thread == NULL)
		return;
	if (races->thread->follows_untraced)
		happens_before_catch_up(races->order, races->thread);
}

/* Takes from a past access the bytes for which this one will do as well. */
static inline void
meet(const struct meeting *meeting, struct past_access *past)
{
	const struct past_access *now = &meeting->now;

	if ((past->bytes & now->bytes) == 0)
		return;
	if (!clock_covers(
		&meeting->races->thread->clock, past->slot, past->epoch)) {
		if (((past->flags | now->flags) & ACCESS_WRITES) &&
		    !(past->flags & now->flags & ACCESS_ATOMIC))
			race_report(meeting, past);
		if ((now->flags & (ACCESS_WRITES | ACCESS_ATOMIC)) !=
		    ACCESS_WRITES)
			return;
	}
	if (!(past->flags & ~now->flags & ACCESS_WRITES) &&
	    !(now->flags & ~past->flags & ACCESS_ATOMIC))
		past->bytes &= ~now->bytes;
}

/* Returns false if `past` is in use for something else. */
static bool
place(const struct past_access *now, struct past_access *past)
{
	if (past->bytes == 0) {
		*past = *now;
		return true;
	}
	if (past->epoch != now->epoch || past->slot != now->slot ||
	    past->site != now->site || past->flags != now->flags)
		return false;
	past->bytes |= now->bytes;
	return true;
}

/* `list` may be NULL. Returns it, perhaps moved. */
static struct access_list *
list_append(struct access_list *list, const struct past_access *access)
{
	uint32_t count = list != NULL ? list->count : 0;

	if (list == NULL || count == list->capacity) {
		uint32_t capacity = MAX(2 * count, FIRST_CAPACITY);

		list =
		    g_realloc(list, sizeof(*list) + capacity * sizeof(*access));
		list->capacity = capacity;
	}
	list->all[count] = *access;
	list->count = count + 1;
	return list;
}

static void
meet_list(const struct meeting *meeting, struct word_history *history)
{
	struct access_list *list = history->accesses[1].list;
	struct past_access *all = list->all;
	bool is_placed;

	meet(meeting, &history->accesses[0]);
	is_placed = place(&meeting->now, &history->accesses[0]);
	for (unsigned i = list->count; i-- > 0;) {
		meet(meeting, &all[i]);
		if (!is_placed)
			is_placed = place(&meeting->now, &all[i]);
		else if (all[i].bytes == 0)
			all[i] = all[--list->count];
	}
	if (!is_placed)
		list = history->accesses[1].list =
		    list_append(list, &meeting->now);
	if (list->count > 1)
		return;
	history->accesses[1] =
	    list->count == 1 ? list->all[0] : (struct past_access){0};
	g_free(list);
}

static void
meet_word(const struct meeting *meeting, struct word_history *history)
{
	struct past_access *past = history->accesses;

	if (past[1].flags & ACCESS_LIST) {
		meet_list(meeting, history);
		return;
	}
	meet(meeting, &past[0]);
	meet(meeting, &past[1]);
	if (place(&meeting->now, &past[0]) || place(&meeting->now, &past[1]))
		return;
	struct access_list *list =
	    list_append(list_append(NULL, &past[1]), &meeting->now);

	past[1] = (struct past_access){.list = list, .flags = ACCESS_LIST};
}

static inline void
note_path(struct checker *checker, struct past_access *now)
{
	const struct frame_checks *top = checker->frame;

	if (top->context != NULL) {
		now->path = top->context->index;
	} else if (checker->stream->depth != 0 &&
	    checker->lagging_state->stacks->contexts->nodes->len <
		MAX_CONTEXTS) {
		now->path = checker_context(checker)->index;
	} else {
		now->path = top->caller;
		now->flags |= ACCESS_CALLER;
	}
}

static inline struct past_access
access_of(
    const struct races *races, const struct mt_event *event, unsigned flags)
{
	const struct ordered_thread *thread = races->thread;

	return (struct past_access){.site = event->site,
	    .epoch = ordered_epoch(thread),
	    .slot = thread->slot,
	    .flags = flags | (thread->follows_untraced ? ACCESS_UNORDERED : 0)};
}

/* Does what meet_word() would, if only this thread has had these same bytes. */
static inline bool
replaces_own(struct past_access past[2], const struct past_access *now)
{
	const unsigned manner = ACCESS_WRITES | ACCESS_ATOMIC | ACCESS_LIST;

	if (past[0].slot != now->slot || past[0].bytes != now->bytes ||
	    ((past[0].flags | now->flags) & manner & ~ACCESS_WRITES) ||
	    (past[1].flags & manner) ||
	    (past[1].bytes != 0 &&
		(past[1].slot != now->slot || past[1].bytes != now->bytes)))
		return false;
	bool keeps_write = past[0].flags & ~now->flags & ACCESS_WRITES;

	past[1].bytes = 0;
	past[keeps_write] = *now;
	return true;
}

static inline bool
is_unused(const struct past_access past[2])
{
	return (past[0].bytes | past[1].bytes |
		   (past[1].flags & ACCESS_LIST)) == 0;
}

/* Whether this thread has made such an access since its last release. */
static inline bool
access_repeats(const struct past_access *past, const struct past_access *now)
{
	return past->epoch == now->epoch && past->slot == now->slot &&
	    (now->bytes & ~past->bytes) == 0 &&
	    !(now->flags & ~past->flags & ACCESS_WRITES) &&
	    !(past->flags & ~now->flags & ACCESS_ATOMIC);
}

static inline __attribute__((always_inline)) void
add_access(struct races *races, const struct mt_event *event, uint64_t word,
    struct past_access now)
{
	struct word_history *history = word_history_at(races->words, word);

	if (access_repeats(&history->accesses[0], &now) ||
	    access_repeats(&history->accesses[1], &now))
		return;
	note_path(races->checker, &now);
	if (is_unused(history->accesses))
		history->accesses[0] = now;
	else if (!replaces_own(history->accesses, &now))
		meet_word(&(struct meeting){races, event, word, now}, history);
}

void
races_forget_recent(struct races *races)
{
	struct recent_words *recent = &races->recent;

	recent->thread = races->thread;
	recent->epoch = ordered_epoch(races->thread);
	if ((recent->generation += GENERATION_STEP) == 0) {
		memset(recent->entries, 0, sizeof(recent->entries));
		recent->generation = GENERATION_STEP;
	}
}

void
races_take_word(struct races *races, const struct mt_event *event,
    uint64_t word, unsigned bytes)
{
	uint64_t *entry = &races->recent.entries[word % RECENT_WORDS];
	uint64_t tag = recent_word_tag(&races->recent, word);
	bool writes = event->kind == MT_STORE;
	struct past_access now =
	    access_of(races, event, writes ? ACCESS_WRITES : 0);

	*entry = ((*entry ^ tag) >> USE_BITS == 0 ?
			 *entry :
			 tag | NOT_READ(UINT8_MAX) | NOT_WRITTEN(UINT8_MAX)) &
	    ~(uint64_t)(NOT_READ(bytes) | (writes ? NOT_WRITTEN(bytes) : 0));
	now.bytes = bytes;
	add_access(races, event, word, now);
}

void
races_take_access(
    struct races *races, const struct mt_event *event, uint64_t size)
{
	uint64_t word = event->address / RACE_WORD;

	if (races->checker->frame->ignores_races)
		return;
	races_follow_epoch(races);
	for (uint64_t offset = event->address % RACE_WORD, piece; size != 0;
	    size -= piece, offset = 0, word++) {
		piece = MIN(size, RACE_WORD - offset);
		unsigned bytes = ((1u << piece) - 1) << offset;

		if (!races_is_repeat(races, word,
			event->kind == MT_STORE ? WRITE_TEST(bytes) :
						  READ_TEST(bytes)))
			races_take_word(races, event, word, bytes);
	}
}

/* The event has no size, so its first byte stands for the variable. */
static void
take_atomic(struct races *races, const struct mt_event *event, unsigned flags)
{
	struct past_access now = access_of(races, event, ACCESS_ATOMIC | flags);

	now.bytes = 1u << event->address % RACE_WORD;
	if (event->address != 0 && !races->checker->frame->ignores_races)
		add_access(races, event, event->address / RACE_WORD, now);
}

/* If this is false, no access by the thread can race with the word's past. */
static inline bool
may_race(const struct ordered_thread *thread, const struct past_access past[2])
{
	return (past[1].flags & ACCESS_LIST) ||
	    !clock_covers(&thread->clock, past[0].slot, past[0].epoch) ||
	    !clock_covers(&thread->clock, past[1].slot, past[1].epoch);
}

void
races_take_block(
    struct races *races, const struct mt_event *event, uint64_t size)
{
	struct meeting meeting = {races, event, event->address / RACE_WORD,
	    access_of(races, event, ACCESS_WRITES)};
	uint64_t end =
	    (event->address + MIN(size, UINT32_MAX) + RACE_WORD - 1) /
	    RACE_WORD;
	/* What orders a library's own frees may not have been traced. */
	bool checks = event->kind == MT_FREE &&
	    !(checker_site(races->checker, event->site)->effects &
		MT_USED_INSIDE) &&
	    event->site != 0;

	meeting.now.bytes = UINT8_MAX;
	for (uint64_t n = 0; n < MIN(end - meeting.word, RECENT_WORDS); n++)
		races->recent.entries[(meeting.word + n) % RECENT_WORDS] = 0;
	while (meeting.word < end) {
		uint64_t page = meeting.word / HISTORY_PAGE_WORDS;
		uint64_t stop = MIN(end, (page + 1) * HISTORY_PAGE_WORDS);
		struct word_history *words =
		    word_histories_find(races->words, page);

		if (words == NULL)
			meeting.word = stop;
		for (; meeting.word < stop; meeting.word++) {
			struct word_history *history =
			    &words[meeting.word % HISTORY_PAGE_WORDS];

			if (checks &&
			    may_race(races->thread, history->accesses) &&
			    event->address % RACE_WORD == 0 &&
			    (meeting.word + 1) * RACE_WORD <=
				event->address + MAX(size, RACE_WORD))
				meet_word(&meeting, history);
			word_history_clear(history);
		}
	}
}

/* A write is checked before its release, and a read after its acquisition. */
void
races_take_sync(struct races *races, const struct mt_event *event)
{
	const struct site_facts *facts =
	    &races->checker->sites.facts[event->site];

	if (!races->is_active &&
	    (event->code == MT_SYNC_CREATE ||
		event->code == MT_SYNC_TEAM_FORK)) {
		races->is_active = true;
		races->thread = ordered_thread_find(
		    races->order, races->checker->span->batch->thread, 0);
	}
	if (races->thread == NULL)
		return;
	if (event->code == MT_SYNC_ATOMIC_WRITE)
		take_atomic(races, event,
		    facts->role == ROLE_MAY_WRITE ? 0 : ACCESS_WRITES);
	races->thread->follows_untraced &=
	    event->code == MT_SYNC_ATOMIC_WRITE || event->code == MT_SYNC_RESET;
	happens_before_apply(races->order, races->thread, event, facts->order);
	if (event->code == MT_SYNC_ATOMIC_READ && facts->role == ROLE_PLAIN)
		take_atomic(races, event, 0);
}

void
races_call_untraced(struct races *races, bool may_lock)
{
	struct ordered_thread *thread = races->thread;
	GHashTableIter doubts;
	void *finding, *count;

	if (thread == NULL)
		return;
	happens_before_call_untraced(races->order, thread, may_lock);
	if (thread->doubts == NULL)
		return;
	g_hash_table_iter_init(&doubts, thread->doubts);
	while (g_hash_table_iter_next(&doubts, &finding, &count))
		((struct finding *)finding)->count -= GPOINTER_TO_SIZE(count);
	g_clear_pointer(&thread->doubts, g_hash_table_unref);
}
