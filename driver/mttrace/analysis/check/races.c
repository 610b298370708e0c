#include "analysis/check/races.h"

#include "analysis/check/heap.h"

#define WORDS_SHIFT 9
#define PAGE_BYTES (RACE_WORD << WORDS_SHIFT)

/* Recursion can have as many contexts as calls. Past this, stacks are cut. */
#define MAX_CONTEXTS (1u << 20)

/* How far a thread's own stack and thread-local variables are from its handle.
 */
#define OWN_MEMORY (UINT64_C(256) << 10)

/* The access that is being checked against one word's past. */
struct meeting {
	struct races *races;
	const struct mt_event *event;
	uint64_t word;
	struct past_access now;
};

struct races *
races_new(struct checker *checker)
{
	struct races *races = g_new(struct races, 1);

	*races = (struct races){.checker = checker,
	    .order = happens_before_new(),
	    .words = shadow_new(sizeof(struct word_history), WORDS_SHIFT),
	    .pages = g_hash_table_new(NULL, NULL),
	    .pairs = g_hash_table_new(NULL, NULL),
	    .last_page = UINT64_MAX};
	return races;
}

static void
clear_word(struct word_history *history)
{
	if (history->accesses[1].flags & ACCESS_LIST)
		g_array_unref(history->accesses[1].list);
	*history = (struct word_history){0};
}

void
races_free(struct races *races)
{
	uint64_t word;

	for (size_t i = 0; i < shadow_count(races->words); i++)
		clear_word(shadow_nth(races->words, i, &word));
	for (unsigned i = 0; i < races->order->threads->len; i++) {
		struct ordered_thread *thread = races->order->threads->pdata[i];

		if (thread != NULL && thread->data != NULL)
			g_hash_table_unref(thread->data);
	}
	happens_before_free(races->order);
	shadow_free(races->words);
	g_hash_table_unref(races->pages);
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
		    first->kind == MT_SYNC && first->code == MT_SYNC_START ?
			first->address :
			0);
	}
	if (races->thread == NULL)
		return;
	if (races->thread->follows_untraced)
		happens_before_catch_up(races->order, races->thread);
}

static struct snapshot
snapshot_of_past(const struct meeting *meeting, const struct past_access *past)
{
	struct state *state = meeting->races->checker->state;
	struct context_tree *contexts = state->stacks->contexts;
	const struct mt_site *site = state->program->sites[past->site];
	struct event_ref ref = {.site = past->site,
	    .thread = happens_before_thread(
		meeting->races->order, past->slot, past->epoch)};

	if (!(past->flags & ACCESS_CALLER))
		ref.path = contexts->nodes->pdata[past->path];
	else if (past->path != 0 && site->owner != NULL)
		ref.path =
		    context_child(contexts, context_child(contexts, NULL, 0, 0),
			site->owner->site, past->path);
	return snapshot_of_ref(state, &ref,
	    (struct mt_event){.address = meeting->word * RACE_WORD +
		    __builtin_ctz(past->bytes),
		.size = __builtin_popcount(past->bytes),
		.kind = past->flags & ACCESS_WRITES ? MT_STORE : MT_LOAD,
		.flags = past->flags & ACCESS_ATOMIC ? MT_ATOMIC : 0});
}

/* The C library gives a new thread the stack of one that has ended. */
static bool
is_inherited_stack(const struct meeting *meeting, const struct snapshot *other)
{
	const struct ordered_thread *thread = meeting->races->thread;
	const struct stack *stack = meeting->races->checker->state->stack;
	uint64_t address = meeting->word * RACE_WORD;
	uint64_t frame =
	    stack->depth != 0 ? stack->frames[stack->depth - 1].address : 0;
	uint64_t low =
	    (frame != 0 ? MIN(frame, thread->handle) : thread->handle) -
	    OWN_MEMORY;
	const struct ordered_thread *earlier =
	    meeting->races->order->threads->pdata[other->thread];

	return thread->handle != 0 && other->thread < thread->number &&
	    address >= low && address < thread->handle + PAGE_BYTES &&
	    earlier != NULL &&
	    earlier->handle - low < thread->handle - low + OWN_MEMORY;
}

static struct finding *
add_finding(const struct meeting *meeting, const struct snapshot *other)
{
	struct checker *checker = meeting->races->checker;
	struct finding model = {
	    .problem = PROBLEM_RACE, .cause = CAUSE_UNORDERED};
	const void *lines[] = {NULL, line_key(snapshot_own_position(other))};

	snapshot_take(
	    &model.at, checker->state, checker->span->batch, meeting->event);
	lines[0] = line_key(snapshot_own_position(&model.at));
	if (model.at.event.kind == MT_SYNC) {
		model.at.event.kind =
		    meeting->now.flags & ACCESS_WRITES ? MT_STORE : MT_LOAD;
		model.at.event.flags = MT_ATOMIC;
		model.at.event.size = other->event.size;
	}
	snapshot_name(&model.at, checker->state);
	checker_name(checker, &model, other->event.address, other->event.size);
	if (model.at.field != NULL && model.at.event.size <= RACE_WORD)
		model.field = model.at.field;
	struct finding *finding = findings_add(checker->findings,
	    model.object != NULL ?
		(struct finding_key){
		    PROBLEM_RACE, {model.object, model.field}} :
		(struct finding_key){PROBLEM_RACE,
		    {NULL, MIN(lines[0], lines[1]), MAX(lines[0], lines[1])}},
	    &model);

	if (finding->count == 1) {
		finding_relate(finding, RELATED_ACCESS, other);
		finding_relate_block(checker, finding,
		    heap_block_of(checker, other->event.address));
	}
	return finding;
}

/*
 * The other access may have come after a wait in untraced code, and so be later
 * than it seems. This thread's next untraced call may be what ended that wait.
 */
static void
hold_in_doubt(struct ordered_thread *thread, struct finding *finding)
{
	if (thread->data == NULL)
		thread->data = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(thread->data, finding,
	    GSIZE_TO_POINTER(
		GPOINTER_TO_SIZE(g_hash_table_lookup(thread->data, finding)) +
		1));
}

static void
report(const struct meeting *meeting, const struct past_access *past)
{
	struct races *races = meeting->races;
	struct checker *checker = races->checker;
	void *pair =
	    (void *)((uint64_t)past->site << 32 | meeting->event->site);
	struct finding *finding = g_hash_table_lookup(races->pairs, pair);

	if (!checker->span->passes[meeting->event->site] ||
	    (meeting->event->flags & MT_UNCERTAIN) ||
	    !(checker->sites.common_kinds & MT_TRACE_SYNC) ||
	    (*byte_states_at(checker->states, meeting->word * RACE_WORD) &
		BYTE_FREED))
		return;
	if (finding != NULL && finding->count != 0) {
		finding->count++;
	} else {
		struct snapshot other = snapshot_of_past(meeting, past);

		if (is_inherited_stack(meeting, &other))
			return;
		finding = add_finding(meeting, &other);
		g_hash_table_insert(races->pairs, pair, finding);
	}
	if (past->flags & ACCESS_UNORDERED)
		hold_in_doubt(races->thread, finding);
}

/* Takes from a past access the bytes for which this one will do as well. */
static void
meet(const struct meeting *meeting, struct past_access *past)
{
	const struct past_access *now = &meeting->now;

	if ((past->bytes & now->bytes) == 0)
		return;
	if (!clock_covers(
		&meeting->races->thread->clock, past->slot, past->epoch)) {
		if (((past->flags | now->flags) & ACCESS_WRITES) &&
		    !(past->flags & now->flags & ACCESS_ATOMIC))
			report(meeting, past);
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

static void
meet_list(const struct meeting *meeting, struct word_history *history)
{
	GArray *list = history->accesses[1].list;
	struct past_access *all = (struct past_access *)list->data;
	bool is_placed;

	meet(meeting, &history->accesses[0]);
	is_placed = place(&meeting->now, &history->accesses[0]);
	for (unsigned i = list->len; i-- > 0;) {
		meet(meeting, &all[i]);
		if (!is_placed)
			is_placed = place(&meeting->now, &all[i]);
		else if (all[i].bytes == 0)
			all[i] = all[--list->len];
	}
	if (!is_placed)
		g_array_append_val(list, meeting->now);
	if (list->len > 1)
		return;
	history->accesses[1] =
	    list->len == 1 ? all[0] : (struct past_access){0};
	g_array_unref(list);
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
	GArray *list = g_array_sized_new(false, false, sizeof(*past), 2);

	g_array_append_val(list, past[1]);
	g_array_append_val(list, meeting->now);
	past[1] = (struct past_access){.list = list, .flags = ACCESS_LIST};
}

static void
note_path(struct state *state, struct past_access *now)
{
	const struct stack *stack = state->stack;
	const struct frame *top =
	    stack->depth != 0 ? &stack->frames[stack->depth - 1] : NULL;

	if (top != NULL && top->context != NULL) {
		now->path = top->context->index;
	} else if (top != NULL &&
	    state->stacks->contexts->nodes->len < MAX_CONTEXTS) {
		now->path = state_context(state)->index;
	} else {
		now->path = top != NULL ? top->caller : 0;
		now->flags |= ACCESS_CALLER;
	}
}

static struct meeting
meeting_of(struct races *races, const struct mt_event *event, unsigned flags)
{
	const struct ordered_thread *thread = races->thread;

	return (struct meeting){races, event, event->address / RACE_WORD,
	    {.site = event->site,
		.epoch = ordered_epoch(thread),
		.slot = thread->slot,
		.flags =
		    flags | (thread->follows_untraced ? ACCESS_UNORDERED : 0)}};
}

void
races_take_access(struct races *races, const struct mt_event *event,
    uint64_t size, unsigned flags)
{
	struct meeting meeting = meeting_of(races, event, flags);

	for (uint64_t offset = event->address % RACE_WORD, piece; size != 0;
	    size -= piece, offset = 0, meeting.word++) {
		struct word_history *history =
		    shadow_at(races->words, meeting.word);

		piece = MIN(size, RACE_WORD - offset);
		meeting.now.bytes = ((1u << piece) - 1) << offset;
		if (access_repeats(&history->accesses[0], &meeting.now) ||
		    access_repeats(&history->accesses[1], &meeting.now))
			continue;
		note_path(races->checker->state, &meeting.now);
		meet_word(&meeting, history);
	}
}

/* The shadow lists its pages in the order that they were made. */
static bool
has_page(struct races *races, uint64_t number)
{
	const GArray *pages = races->words->pages;

	for (unsigned n = g_hash_table_size(races->pages); n < pages->len; n++)
		g_hash_table_add(races->pages,
		    (void *)g_array_index(pages, struct shadow_page, n).number);
	if (number != races->last_page &&
	    !g_hash_table_contains(races->pages, (void *)number))
		return false;
	races->last_page = number;
	return true;
}

void
races_take_block(
    struct races *races, const struct mt_event *event, uint64_t size)
{
	struct meeting meeting = meeting_of(races, event, ACCESS_WRITES);
	uint64_t end =
	    (event->address + MIN(size, UINT32_MAX) + RACE_WORD - 1) /
	    RACE_WORD;
	/* What orders a library's own frees may not have been traced. */
	bool checks = event->kind == MT_FREE &&
	    !(checker_site(races->checker, event->site)->effects &
		MT_USED_INSIDE) &&
	    event->site != 0;

	meeting.now.bytes = UINT8_MAX;
	while (meeting.word < end) {
		uint64_t page = meeting.word >> WORDS_SHIFT;
		uint64_t stop = MIN(end, (page + 1) << WORDS_SHIFT);

		if (!has_page(races, page))
			meeting.word = stop;
		for (; meeting.word < stop; meeting.word++) {
			struct word_history *history =
			    shadow_at(races->words, meeting.word);

			if (checks && event->address % RACE_WORD == 0 &&
			    (meeting.word + 1) * RACE_WORD <=
				event->address + MAX(size, RACE_WORD))
				meet_word(&meeting, history);
			clear_word(history);
		}
	}
}

/* A write is checked before its release, and a read after its acquisition. */
void
races_take_sync(struct races *races, const struct mt_event *event)
{
	const struct mt_site *site = checker_site(races->checker, event->site);

	if (!races->is_active &&
	    (event->code == MT_SYNC_CREATE ||
		event->code == MT_SYNC_TEAM_FORK)) {
		races->is_active = true;
		races->thread = ordered_thread_find(
		    races->order, races->checker->span->batch->thread, 0);
	}
	if (races->thread == NULL)
		return;
	if (event->code == MT_SYNC_ATOMIC_WRITE && event->address != 0)
		races_take_access(races, event, 1,
		    strcmp(site->name, "cmpxchg") == 0 ?
			ACCESS_ATOMIC :
			ACCESS_ATOMIC | ACCESS_WRITES);
	races->thread->follows_untraced &=
	    event->code == MT_SYNC_ATOMIC_WRITE || event->code == MT_SYNC_RESET;
	happens_before_apply(races->order, races->thread, event, site->order);
	if (event->code == MT_SYNC_ATOMIC_READ && event->address != 0 &&
	    strcmp(site->name, "load") == 0)
		races_take_access(races, event, 1, ACCESS_ATOMIC);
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
	if (thread->data == NULL)
		return;
	g_hash_table_iter_init(&doubts, thread->data);
	while (g_hash_table_iter_next(&doubts, &finding, &count))
		((struct finding *)finding)->count -= GPOINTER_TO_SIZE(count);
	g_clear_pointer(&thread->data, g_hash_table_unref);
}
