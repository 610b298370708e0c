#include "analysis/cache/shared_lines.h"

#include "analysis/cache/contention.h"
#include "state/extent.h"
#include "state/shadow_lines.h"

/* Two threads that interleave change places at least this often. */
#define FEWEST_HANDOVERS 3

/* What the first pass knows of a line. Its counts stop when it is a suspect. */
struct usage {
	uint32_t thread; /* The last to touch it, or 0. */
	uint8_t handovers, accesses;
	bool is_written, is_suspect;
};

struct sharing {
	struct session *session;
	unsigned shift;
	contention_handler *handler;
	void *context;
	GArray **suspects; /* Line numbers, by process; NULL if none. */
	bool has_passed;

	/* Of the process that is being read. */
	const struct mt_process *process;
	struct lines *lines; /* struct usage, then a GPtrArray of parties. */
	GHashTable *parties;
	struct party **last_by_site;

	struct object_map *map;
	uint64_t spans;
};

static void
add_suspect(struct sharing *sharing, uint64_t line)
{
	GArray **suspects = &sharing->suspects[sharing->process->index];

	if (*suspects == NULL)
		*suspects = g_array_new(false, false, sizeof line);
	g_array_append_val(*suspects, line);
}

static void
screen_line(
    struct sharing *sharing, uint64_t line, uint32_t thread, bool is_write)
{
	struct usage *usage = lines_find(sharing->lines, line);

	if (usage->is_suspect)
		return;
	if (usage->thread != thread && usage->thread != 0 &&
	    usage->handovers < FEWEST_HANDOVERS)
		usage->handovers++;
	usage->thread = thread;
	usage->accesses += usage->accesses < 2 * FEWEST_IN_TURN;
	usage->is_written |= is_write;
	if (usage->handovers == 0 || !usage->is_written)
		return;
	usage->is_suspect = usage->accesses >= 2 *
		(usage->handovers == FEWEST_HANDOVERS ? FEWEST_INTERLEAVED :
							FEWEST_IN_TURN);
	if (usage->is_suspect)
		add_suspect(sharing, line);
}

static void
screen_span(struct sharing *sharing, const struct span *span)
{
	if (span->batch->process != sharing->process) {
		sharing->process = span->batch->process;
		g_clear_pointer(&sharing->lines, lines_free);
		sharing->lines = lines_new(sizeof(struct usage));
	}
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (!is_access(event))
			continue;

		struct extent extent = extent_of(event, sharing->shift);

		sharing->has_passed |= span->passes[event->site];
		for (uint64_t line = extent.first; line <= extent.last; line++)
			screen_line(sharing, line, span->batch->thread,
			    event->kind == MT_STORE);
	}
}

static unsigned
hash_party(const void *data)
{
	const struct party *party = data;

	return ((party->line * 1000003 + party->thread) * 1000003 +
		   party->site) ^
	    g_direct_hash(party->field);
}

static gboolean
parties_equal(const void *left, const void *right)
{
	const struct party *a = left, *b = right;

	return a->line == b->line && a->thread == b->thread &&
	    a->site == b->site && a->field == b->field &&
	    a->object == b->object && a->is_write == b->is_write;
}

static struct party *
find_party(struct sharing *sharing, GPtrArray *of_line, const struct party *key)
{
	struct party **last = &sharing->last_by_site[key->site];

	if (*last != NULL && parties_equal(*last, key))
		return *last;
	*last = g_hash_table_lookup(sharing->parties, key);
	if (*last == NULL) {
		*last = g_memdup2(key, sizeof *key);
		g_hash_table_add(sharing->parties, *last);
		g_ptr_array_add(of_line, *last);
	}
	return *last;
}

/* The bits for the bytes from `first` to `last`, which are in one line. */
static uint64_t
byte_mask(unsigned shift, uint64_t first, uint64_t last)
{
	uint64_t within = (UINT64_C(1) << shift) - 1;
	unsigned grain = MAX(shift, 6) - 6;

	return UINT64_MAX << ((first & within) >> grain) &
	    UINT64_MAX >> (63 - ((last & within) >> grain));
}

static void
note_use(struct sharing *sharing, const struct span *span,
    const struct mt_event *access, uint64_t line, GPtrArray *of_line)
{
	uint64_t start = line << sharing->shift;
	uint64_t first = MAX(access->address, start);
	uint64_t last = MIN(access->address + extent_bytes(access) - 1,
	    start + (UINT64_C(1) << sharing->shift) - 1);
	struct place place;

	object_map_find_access(sharing->map, access, &place);

	struct party *party = find_party(sharing, of_line,
	    &(struct party){.line = line,
		.field = object_map_field(
		    sharing->map, &place, access->size, access->site),
		.thread = span->batch->thread,
		.site = access->site,
		.object = place.object,
		.first_span = sharing->spans,
		.is_write = access->kind == MT_STORE});

	party->serial = place.serial;
	party->bytes |= byte_mask(sharing->shift, first, last);
	party->accesses++;
	party->passed += span->passes[access->site];
	party->last_span = sharing->spans;
}

static void
judge_process(struct sharing *sharing)
{
	if (sharing->process == NULL)
		return;

	const GArray *suspects = sharing->suspects[sharing->process->index];

	for (unsigned n = 0; n < suspects->len; n++) {
		uint64_t line = g_array_index(suspects, uint64_t, n);
		GPtrArray **parties = lines_find(sharing->lines, line);

		contention_judge(*parties, line << sharing->shift,
		    sharing->handler, sharing->context);
		g_ptr_array_unref(*parties);
	}
	g_hash_table_remove_all(sharing->parties);
	g_clear_pointer(&sharing->last_by_site, g_free);
}

static void
begin_process(struct sharing *sharing, const struct mt_process *process)
{
	const GArray *suspects = sharing->suspects[process->index];

	judge_process(sharing);
	sharing->process = process;
	g_clear_pointer(&sharing->lines, lines_free);
	sharing->lines = lines_new(sizeof(GPtrArray *));
	sharing->last_by_site =
	    g_new0(struct party *, sharing->session->program->site_count);
	for (unsigned n = 0; n < suspects->len; n++) {
		GPtrArray **parties = lines_find(
		    sharing->lines, g_array_index(suspects, uint64_t, n));

		*parties = g_ptr_array_new();
	}
}

static void
examine_span(struct sharing *sharing, const struct span *span)
{
	if (span->batch->process != sharing->process)
		begin_process(sharing, span->batch->process);
	sharing->spans++;
	object_map_begin(sharing->map, span->batch);
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (!is_access(event)) {
			object_map_apply(sharing->map, event);
			continue;
		}

		struct extent extent = extent_of(event, sharing->shift);

		for (uint64_t line = extent.first; line <= extent.last;
		    line++) {
			GPtrArray **parties = lines_find(sharing->lines, line);

			if (*parties != NULL)
				note_use(sharing, span, event, line, *parties);
		}
	}
}

static void
examine_suspects(struct sharing *sharing)
{
	struct session *session = sharing->session;
	struct span span;

	sharing->process = NULL;
	sharing->map = object_map_new(session->program);
	sharing->parties =
	    g_hash_table_new_full(hash_party, parties_equal, g_free, NULL);
	session_start(session, MT_WANT_ACCESSES | OBJECT_MAP_WANTS);
	while (session_next(session, &span))
		if (sharing->suspects[span.batch->process->index] != NULL)
			examine_span(sharing, &span);
	judge_process(sharing);
	g_hash_table_unref(sharing->parties);
	object_map_free(sharing->map);
}

bool
sharing_find(struct session *session, uint64_t line_size,
    contention_handler *handler, void *context)
{
	size_t processes = session->program->process_count;
	struct sharing sharing = {.session = session,
	    .shift = __builtin_ctzll(line_size),
	    .handler = handler,
	    .context = context,
	    .suspects = g_new0(GArray *, processes)};
	struct span span;
	bool has_suspects = false;

	session_start(session, MT_WANT_ACCESSES);
	while (session_next(session, &span))
		screen_span(&sharing, &span);
	for (size_t n = 0; n < processes; n++)
		has_suspects |= sharing.suspects[n] != NULL;
	if (has_suspects)
		examine_suspects(&sharing);
	for (size_t n = 0; n < processes; n++)
		g_clear_pointer(&sharing.suspects[n], g_array_unref);
	g_free(sharing.suspects);
	g_clear_pointer(&sharing.lines, lines_free);
	return sharing.has_passed;
}
