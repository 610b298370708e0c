#include "analysis/diff/common_start.h"

#include "analysis/analysis.h"
#include "state/maps/shadow_memory.h"

#define CHECKPOINT_STEPS (1 << 14)

/* Numbering the pages of a larger block would take longer than it saves. */
#define MAX_BLOCK_BYTES (UINT64_C(1) << 32)

#define RECENT_PAGES 2048
#define COMMON_KINDS                                                 \
	(MT_WANT_ACCESSES | MT_WANT(MT_BRANCH) | MT_WANT(MT_ENTER) | \
	    MT_WANT(MT_LEAVE))

struct recent_page {
	uint64_t page_plus_one, number;
};

struct checkpoint {
	uint64_t hash, events;
	uint64_t steps; /* The events that passed the filters. */
	uint32_t pages;
	bool is_end;
};

struct hasher {
	struct analysis analysis;
	struct steps *run;
	const struct mt_process *process;
	uint64_t stack_start;
	struct shadow_memory *page_numbers; /* From 1. */
	struct recent_page recent[RECENT_PAGES];
	struct checkpoint now;

	/* The first run adds these, and the second checks them. */
	GArray *checkpoints;
	bool is_second;
	size_t matched;
};

static __attribute__((noinline)) void
load_page(struct hasher *hasher, uint64_t page)
{
	uint32_t *number = shadow_at(hasher->page_numbers, page);

	if (*number == 0) {
		g_array_append_val(hasher->run->known.pages, page);
		*number = hasher->run->known.pages->len;
	}
	hasher->recent[page % RECENT_PAGES] =
	    (struct recent_page){page + 1, *number};
}

static inline uint64_t
number_page(struct hasher *hasher, uint64_t page)
{
	const struct recent_page *recent = &hasher->recent[page % RECENT_PAGES];

	if (G_UNLIKELY(recent->page_plus_one != page + 1))
		load_page(hasher, page);
	return recent->number;
}

/*
 * The main stack counts as page 0, with offsets from its start that are too
 * large for a page. The arguments above it count as one address. No branch here
 * depends on the address, because it could not be predicted.
 */
static inline struct location
locate_by_page(void *context, uint64_t address)
{
	struct hasher *hasher = context;
	uint64_t height = address - (hasher->stack_start - MAIN_STACK_REACH);
	uint64_t on_stack = -(uint64_t)(height < 2 * MAIN_STACK_REACH);

	return (struct location){
	    number_page(hasher, address / PAGE_BYTES & ~on_stack),
	    (address % PAGE_BYTES & ~on_stack) |
		((PAGE_BYTES + MIN(height, MAIN_STACK_REACH)) & on_stack)};
}

static void
add_checkpoint(struct hasher *hasher)
{
	const struct checkpoint *now = &hasher->now, *theirs;

	hasher->now.pages = hasher->run->known.pages->len;
	if (!hasher->is_second) {
		g_array_append_val(hasher->checkpoints, hasher->now);
		return;
	}
	theirs = &g_array_index(
	    hasher->checkpoints, struct checkpoint, hasher->matched);
	if (hasher->matched < hasher->checkpoints->len &&
	    theirs->hash == now->hash && theirs->steps == now->steps &&
	    theirs->is_end == now->is_end)
		hasher->matched++;
	else
		hasher->analysis.is_done = true;
}

static void
add_object(struct hasher *hasher, uint64_t key, uint64_t base, uint64_t size)
{
	struct step step = {key, locate_by_page(hasher, base), size, 0};

	hasher->now.hash = step_hash(hasher->now.hash, &step);
	if (size > MAX_BLOCK_BYTES || base + size < base) {
		hasher->analysis.is_done = true;
		return;
	}
	for (uint64_t page = base / PAGE_BYTES + 1;
	    step.location.offset < PAGE_BYTES &&
	    page <= (base + size - 1) / PAGE_BYTES && size != 0;
	    page++)
		hasher->now.hash = fingerprint_pair(
		    hasher->now.hash, number_page(hasher, page));
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	struct hasher *hasher = (struct hasher *)analysis;

	analysis->is_done |= hasher->process != NULL;
	hasher->process = process;
	hasher->stack_start = process->stack_start;
	for (size_t i = 0; i < process->global_count && !analysis->is_done;
	    i++) {
		const struct mt_global *global = &process->globals[i];
		uint64_t anchor =
		    locator_anchor(hasher->run->locator, &global->variable);

		if (anchor != 0)
			add_object(hasher, anchor, global->address,
			    global->variable.size);
	}
}

/*
 * Hashes events up to the first that is not of COMMON_KINDS or has values, and
 * returns how many. It is the same loop for every kind, for speed.
 */
static size_t
add_common_events(struct hasher *hasher, const struct mt_event *events,
    size_t count, const bool *passes)
{
	const unsigned kinds = hasher->run->wanted & COMMON_KINDS;
	const unsigned rare = hasher->run->has_values ? MT_HAS_DATA : 0;
	const uint64_t *site_keys = hasher->run->site_keys;
	uint64_t hash = hasher->now.hash, steps = 0;
	size_t i;

	for (i = 0; i < count && MT_WANT(events[i].kind) & kinds &&
	    (events[i].flags & rare) == 0;
	    i++) {
		const struct mt_event *event = &events[i];
		uint64_t if_access = -(uint64_t)is_access(event);
		struct location at =
		    locate_by_page(hasher, event->address & if_access);
		uint64_t action = site_keys[event->site] + event->kind +
		    ((uint64_t)event->code << 8) +
		    ((event->size & if_access) << 16);

		hash = fingerprint_pair(
		    hash ^ action, at.anchor << 32 | at.offset);
		steps += passes[event->site];
	}
	hasher->now.hash = hash;
	hasher->now.steps += steps;
	hasher->now.events += i;
	return i;
}

static void
add_rare_event(struct hasher *hasher, const struct span *span,
    const struct mt_event *event)
{
	const struct steps *run = hasher->run;
	struct step step;

	if (event->kind == MT_GAP) {
		hasher->analysis.is_done = true;
	} else if (MT_WANT(event->kind) & run->wanted) {
		step = step_of(run, span->batch, event, locate_by_page, hasher);
		hasher->now.hash = step_hash(hasher->now.hash, &step);
		hasher->now.steps += span->passes[event->site];
		hasher->now.events++;
	} else if (MT_WANT(event->kind) & hasher->analysis.events) {
		add_object(hasher, run->site_keys[event->site], event->address,
		    event->size);
	}
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct hasher *hasher = (struct hasher *)analysis;

	(void)state;
	analysis->is_done |= span->batch->stream != 0;
	for (size_t i = 0; i < span->count && !analysis->is_done;) {
		uint64_t room =
		    CHECKPOINT_STEPS - hasher->now.events % CHECKPOINT_STEPS;
		uint64_t due = hasher->now.events + room;
		size_t count = MIN(room, span->count - i);
		size_t added = add_common_events(
		    hasher, &span->events[i], count, span->passes);

		i += added;
		if (added < count)
			add_rare_event(hasher, span, &span->events[i++]);
		if (hasher->now.events == due)
			add_checkpoint(hasher);
	}
}

/* Returns the number of checkpoints that matched. */
static size_t
hash_run(struct steps *run, GArray *checkpoints, bool is_second)
{
	static const struct analysis_methods methods = {
	    .take = take, .begin_process = begin_process};
	bool has_addresses = run->wanted & MT_WANT_ACCESSES || run->has_values;
	struct hasher hasher = {
	    .analysis = {.methods = &methods,
		.events = run->wanted | (has_addresses ? OBJECT_OPENING : 0),
		.needs_past = true},
	    .run = run,
	    .page_numbers = shadow_new(sizeof(uint32_t), 10),
	    .checkpoints = checkpoints,
	    .is_second = is_second};

	analysis_run(run->cursor->session, &hasher.analysis);
	hasher.now.is_end = true;
	if (!hasher.analysis.is_done)
		add_checkpoint(&hasher);
	shadow_free(hasher.page_numbers);
	return hasher.matched;
}

bool
find_common_start(struct steps *runs[2])
{
	g_autoptr(GArray) checkpoints =
	    g_array_new(false, false, sizeof(struct checkpoint));
	struct checkpoint common = {0};
	size_t matched;

	hash_run(runs[0], checkpoints, false);
	matched =
	    checkpoints->len != 0 ? hash_run(runs[1], checkpoints, true) : 0;
	if (matched != 0)
		common =
		    g_array_index(checkpoints, struct checkpoint, matched - 1);
	for (int i = 0; i < 2; i++) {
		runs[i]->known.steps = common.steps;
		g_array_set_size(runs[i]->known.pages, common.pages);
	}
	return common.is_end;
}
