#include "analysis/diff/common_start.h"

#include "base/workers.h"
#include "state/maps/shadow_memory.h"

#define CHECKPOINT_STEPS (1 << 14)

/* Numbering the pages of a larger block would take longer than it saves. */
#define MAX_BLOCK_BYTES (UINT64_C(1) << 32)

enum { RECENT_PAGES = 2048, LISTED_EVENTS = 256 };

#define COMMON_KINDS                                                 \
	(MT_WANT_ACCESSES | MT_WANT(MT_BRANCH) | MT_WANT(MT_ENTER) | \
	    MT_WANT(MT_LEAVE))

/* An address in it is hashed as MIN(address, ceiling) + bias. */
struct recent_page {
	uint64_t page_plus_one, ceiling, bias;
};

/*
 * A hash of a sequence. Each item is mixed with a salt for its place, and the
 * results are added, so that no item has to wait for the one before.
 */
struct running_hash {
	uint64_t sum, salt;
};

struct checkpoint {
	struct running_hash actions, addresses;
	uint64_t events;
	uint64_t steps; /* The events that passed the filters. */
	struct mt_moment moment;
	uint32_t pages;
	bool is_end;
};

/* What the hashers of the two runs share. */
struct agreement {
	struct steps *const *runs;
	unsigned started; /* Of the runs. It is atomic. */
	GMutex lock;	  /* For the rest. */
	GArray *checkpoints[2];
	size_t matched;
	size_t limit; /* No more checkpoints than this can match. */
};

struct hasher {
	struct agreement *agreement;
	GArray *checkpoints; /* Its own, in the agreement. */
	struct steps *run;
	unsigned kinds; /* Those of the steps, and of new objects. */
	const struct mt_process *process;
	uint64_t stack_start;
	struct shadow_memory *page_numbers; /* From 1. */
	struct recent_page recent[RECENT_PAGES];
	struct checkpoint now;
	bool is_done;
};

static inline void
add_item(struct running_hash *hash, uint64_t first, uint64_t second)
{
	hash->salt += XXH_PRIME64_3;
	hash->sum += fingerprint_pair(hash->salt ^ first, second);
}

static uint64_t
number_page(struct hasher *hasher, uint64_t page)
{
	uint32_t *number = shadow_at(hasher->page_numbers, page);

	if (*number == 0) {
		g_array_append_val(hasher->run->known.pages, page);
		*number = hasher->run->known.pages->len;
	}
	return *number;
}

/*
 * The main stack counts as page 0, with offsets from its start that are too
 * large for a page. The arguments above it count as one address.
 */
static __attribute__((noinline)) void
load_page(struct hasher *hasher, uint64_t page)
{
	struct recent_page *recent = &hasher->recent[page % RECENT_PAGES];
	uint64_t first = page * PAGE_BYTES;
	uint64_t bottom = hasher->stack_start - MAIN_STACK_REACH;

	if (first - bottom <= 2 * MAIN_STACK_REACH - PAGE_BYTES)
		*recent = (struct recent_page){
		    page + 1, hasher->stack_start, PAGE_BYTES - bottom};
	else
		*recent = (struct recent_page){page + 1, UINT64_MAX,
		    (number_page(hasher, page) << 32) - first};
}

/* Returns the number of an address's page, above 32 bits of offset. */
static inline uint64_t
relocate(struct hasher *hasher, uint64_t address)
{
	uint64_t page = address / PAGE_BYTES;
	const struct recent_page *recent = &hasher->recent[page % RECENT_PAGES];

	if (G_UNLIKELY(recent->page_plus_one != page + 1))
		load_page(hasher, page);
	return MIN(address, recent->ceiling) + recent->bias;
}

static struct location
locate_by_page(void *hasher, uint64_t address)
{
	uint64_t both = relocate(hasher, address);

	return (struct location){both >> 32, (uint32_t)both};
}

static const struct checkpoint *
nth_checkpoint(const struct agreement *agreement, int run, size_t n)
{
	return &g_array_index(
	    agreement->checkpoints[run], struct checkpoint, n);
}

static void
match_checkpoints(struct agreement *agreement)
{
	size_t count =
	    MIN(agreement->checkpoints[0]->len, agreement->checkpoints[1]->len);

	while (agreement->matched < MIN(count, agreement->limit)) {
		const struct checkpoint *a =
		    nth_checkpoint(agreement, 0, agreement->matched);
		const struct checkpoint *b =
		    nth_checkpoint(agreement, 1, agreement->matched);

		if (a->actions.sum == b->actions.sum &&
		    a->addresses.sum == b->addresses.sum &&
		    a->steps == b->steps && a->is_end == b->is_end)
			agreement->matched++;
		else
			agreement->limit = agreement->matched;
	}
}

static void
add_checkpoint(struct hasher *hasher)
{
	struct agreement *agreement = hasher->agreement;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&agreement->lock);

	hasher->now.pages = hasher->run->known.pages->len;
	g_array_append_val(hasher->checkpoints, hasher->now);
	match_checkpoints(agreement);
	hasher->is_done |= hasher->checkpoints->len >= agreement->limit;
}

static void
add_object(struct hasher *hasher, uint64_t key, uint64_t base, uint64_t size)
{
	struct step step = {key, locate_by_page(hasher, base), size, 0};

	add_item(&hasher->now.actions, 0, step_hash(0, &step));
	if (size > MAX_BLOCK_BYTES || base + size < base) {
		hasher->is_done = true;
		return;
	}
	for (uint64_t page = base / PAGE_BYTES + 1;
	    step.location.offset < PAGE_BYTES &&
	    page <= (base + size - 1) / PAGE_BYTES && size != 0;
	    page++)
		add_item(&hasher->now.addresses, 0, number_page(hasher, page));
}

static void
begin_process(struct hasher *hasher, const struct mt_process *process)
{
	hasher->is_done |= hasher->process != NULL;
	hasher->process = process;
	hasher->stack_start = process->stack_start;
	for (size_t i = 0; i < process->global_count && !hasher->is_done; i++) {
		const struct mt_global *global = &process->globals[i];
		uint64_t anchor =
		    locator_anchor(hasher->run->locator, &global->variable);

		if (anchor != 0)
			add_object(hasher, anchor, global->address,
			    global->variable.size);
	}
}

static __attribute__((noinline)) void
add_accesses(
    struct hasher *hasher, const struct mt_event *const *list, size_t count)
{
	struct running_hash hash = hasher->now.addresses;

	for (size_t n = 0; n < count; n++)
		add_item(
		    &hash, list[n]->size, relocate(hasher, list[n]->address));
	hasher->now.addresses = hash;
}

/*
 * Hashes events up to the first that is not of COMMON_KINDS or has values, and
 * returns how many. The accesses are listed for a loop of their own, because a
 * branch on the kind could not be predicted.
 */
static __attribute__((noinline)) size_t
add_common_events(struct hasher *hasher, const struct mt_event *events,
    size_t count, const bool *passes)
{
	const unsigned kinds = hasher->run->wanted & COMMON_KINDS;
	const unsigned rare = hasher->run->has_values ? MT_HAS_DATA : 0;
	const uint64_t *site_keys = hasher->run->site_keys;
	const struct mt_event *accesses[LISTED_EVENTS], **next = accesses;
	const struct mt_event *event = events, *end = events + count;
	struct running_hash hash = hasher->now.actions;
	uint64_t steps = 0;

	for (; event != end && MT_WANT(event->kind) & kinds &&
	    (event->flags & rare) == 0;
	    event++) {
		add_item(
		    &hash, event->kind, site_keys[event->site] + event->code);
		steps += passes[event->site];
		*next = event;
		next += is_access(event);
	}
	hasher->now.actions = hash;
	hasher->now.steps += steps;
	hasher->now.events += event - events;
	add_accesses(hasher, accesses, next - accesses);
	return event - events;
}

static void
add_rare_event(struct hasher *hasher, const struct span *span,
    const struct mt_event *event)
{
	const struct steps *run = hasher->run;
	struct step step;

	if (event->kind == MT_GAP) {
		hasher->is_done = true;
	} else if (MT_WANT(event->kind) & run->wanted) {
		step = step_of(run, span->batch, event, locate_by_page, hasher);
		add_item(&hasher->now.actions, 0, step_hash(0, &step));
		hasher->now.steps += span->passes[event->site];
		hasher->now.events++;
	} else if (MT_WANT(event->kind) & hasher->kinds) {
		add_object(hasher, run->site_keys[event->site], event->address,
		    event->size);
	}
}

static void
add_span(struct hasher *hasher, const struct span *span)
{
	if (span->batch->process != hasher->process)
		begin_process(hasher, span->batch->process);
	hasher->is_done |= span->batch->stream != 0;
	for (size_t i = 0; i < span->count && !hasher->is_done;) {
		uint64_t room =
		    CHECKPOINT_STEPS - hasher->now.events % CHECKPOINT_STEPS;
		uint64_t due = hasher->now.events + room;
		size_t count = MIN(MIN(room, LISTED_EVENTS), span->count - i);
		size_t added = add_common_events(
		    hasher, &span->events[i], count, span->passes);

		i += added;
		if (added < count)
			add_rare_event(hasher, span, &span->events[i++]);
		if (hasher->now.events == due) {
			hasher->now.moment = mt_after(
			    mt_moment_of(span->batch, &span->events[i - 1]));
			add_checkpoint(hasher);
		}
	}
}

static void
hash_run(struct agreement *agreement, unsigned n)
{
	struct steps *run = agreement->runs[n];
	bool has_addresses = run->wanted & MT_WANT_ACCESSES || run->has_values;
	struct hasher hasher = {.agreement = agreement,
	    .checkpoints = agreement->checkpoints[n],
	    .run = run,
	    .kinds = run->wanted | (has_addresses ? OBJECT_OPENING : 0),
	    .page_numbers = shadow_new(sizeof(uint32_t), 10)};
	struct span span;

	session_start(
	    run->cursor->session, hasher.kinds | MT_WANT_IDS | WANT_PAST);
	while (!hasher.is_done && session_next(run->cursor->session, &span))
		add_span(&hasher, &span);
	hasher.now.is_end = true;
	if (!hasher.is_done)
		add_checkpoint(&hasher);
	shadow_free(hasher.page_numbers);
	g_mutex_lock(&agreement->lock);
	agreement->limit = MIN(agreement->limit, hasher.checkpoints->len);
	g_mutex_unlock(&agreement->lock);
}

static void *
hash_runs(void *argument)
{
	struct agreement *agreement = argument;
	unsigned n;

	while ((n = g_atomic_int_add(&agreement->started, 1)) < 2)
		hash_run(agreement, n);
	return NULL;
}

bool
find_common_start(struct steps *runs[2])
{
	struct agreement agreement = {runs, .limit = SIZE_MAX};
	struct checkpoint common = {0};

	g_mutex_init(&agreement.lock);
	for (int i = 0; i < 2; i++)
		agreement.checkpoints[i] =
		    g_array_new(false, false, sizeof(struct checkpoint));
	workers_run(MIN(runs[0]->cursor->session->request->jobs, 2), hash_runs,
	    &agreement);
	for (int i = 0; i < 2; i++) {
		if (agreement.matched != 0)
			common = *nth_checkpoint(
			    &agreement, i, agreement.matched - 1);
		runs[i]->known.steps = common.steps;
		runs[i]->known.end = common.moment;
		g_array_set_size(runs[i]->known.pages, common.pages);
		g_array_unref(agreement.checkpoints[i]);
	}
	g_mutex_clear(&agreement.lock);
	return common.is_end;
}
