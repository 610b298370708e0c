/* A profile in Callgrind's format, for callgrind_annotate and KCachegrind. */
#include "analysis/flow/profile.h"
#include "base/output_file.h"
#include "base/text.h"
#include "export/export.h"

static const struct {
	const char *name, *title;
	unsigned kinds; /* Any of these records it. */
} events[COST_COUNT] = {
    [COST_NS] = {"Time", "Nanoseconds", MT_TRACE_TIME},
    [COST_LOADS] = {"Loads", "Loads from memory", MT_TRACE_MEM},
    [COST_STORES] = {"Stores", "Stores to memory", MT_TRACE_MEM},
    [COST_BRANCHES] = {"Branches", "Branches taken",
	MT_TRACE_BRANCH | MT_TRACE_COUNTS},
    [COST_CALLS] = {"Calls", "Entries to functions", 0},
};

/* A line of the profile: what a site itself cost, or the calls made there. */
struct entry {
	uint32_t function, site;
	uint32_t callee; /* 1 + the function, or 0 for the site's own costs. */
	uint64_t calls, costs[COST_COUNT];
};

struct profiler {
	const struct session *session;
	const struct groups *functions;
	struct function_profile *profile;
	GHashTable *index;
	GPtrArray *entries;
};

struct writer {
	const struct mt_program *program;
	const struct groups *functions;
	GString *out;
	GHashTable *file_ids, *function_ids;
	const char *file; /* Of the lines that are being written. */
	uint64_t totals[COST_COUNT];
};

static unsigned
entry_hash(const void *key)
{
	const struct entry *entry = key;

	return entry->site * 1000003 + entry->callee;
}

static int
entry_equal(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	return a->site == b->site && a->callee == b->callee;
}

static struct entry *
entry_at(struct profiler *profiler, uint32_t site, uint32_t callee)
{
	struct entry wanted = {.site = site, .callee = callee};
	struct entry *entry = g_hash_table_lookup(profiler->index, &wanted);

	if (entry == NULL) {
		uint32_t owner =
		    profiler->session->program->sites[site]->owner->site;

		wanted.function = profiler->functions->of_site[owner];
		entry = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(profiler->index, entry);
		g_ptr_array_add(profiler->entries, entry);
	}
	return entry;
}

/* Of recursive calls only the outermost has costs, so none counts twice. */
static void
end_call(void *context, const struct call_step *step)
{
	struct profiler *profiler = context;
	const struct mt_site *const *sites = profiler->session->program->sites;
	const struct call *call = step->call, *parent = step->parent;
	struct entry *arc;

	profile_add(profiler->profile, profiler->session, call);
	if (parent == NULL || !profiler->session->site_passes[call->site])
		return;
	arc = entry_at(profiler,
	    sites[call->caller]->owner == sites[parent->site]->owner ?
		call->caller :
		parent->site,
	    call->function + 1);
	arc->calls += call->is_counted;
	for (size_t i = 0; call->is_outermost && i < COST_COUNT; i++)
		arc->costs[i] += call->costs[i];
}

static void
add_own_costs(struct profiler *profiler, const uint64_t *tally)
{
	static const uint8_t cost_of[MT_CALL + 1] = {[MT_LOAD] = COST_LOADS,
	    [MT_STORE] = COST_STORES,
	    [MT_BRANCH] = COST_BRANCHES,
	    [MT_ENTER] = COST_CALLS};
	const struct mt_program *program = profiler->session->program;

	for (uint32_t i = 1; i < program->site_count; i++) {
		enum cost cost = cost_of[program->sites[i]->kind];

		if (cost != COST_NS && tally[i] != 0 &&
		    profiler->session->site_passes[i])
			entry_at(profiler, i, 0)->costs[cost] = tally[i];
	}
	for (size_t i = 0; i < program->function_count; i++) {
		uint32_t site = program->functions[i]->site;
		uint64_t *ns =
		    &profiler->profile[profiler->functions->of_site[site]]
			 .self_ns;

		if (*ns != 0)
			entry_at(profiler, site, 0)->costs[COST_NS] = *ns;
		*ns = 0;
	}
}

/* Calls are always written, because the format needs at least one event. */
static bool
has_cost(const struct writer *writer, enum cost cost)
{
	return cost == COST_CALLS ||
	    writer->program->kinds & events[cost].kinds;
}

/* A name is spelled out once, after the number that then stands for it. */
static void
write_name(struct writer *writer, const char *key, GHashTable *ids,
    const char *identity, const char *name)
{
	unsigned id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, identity));
	bool is_new = id == 0;

	if (is_new) {
		id = g_hash_table_size(ids) + 1;
		g_hash_table_insert(
		    ids, (void *)identity, GUINT_TO_POINTER(id));
	}
	g_string_append_printf(writer->out, "%s=(%u)", key, id);
	if (is_new) {
		text_literal(writer->out, " ");
		text_plain(writer->out, *name != '\0' ? name : "???");
	}
	text_literal(writer->out, "\n");
}

static void
write_file(struct writer *writer, const char *key, const char *path)
{
	write_name(writer, key, writer->file_ids, path, path);
}

/* Viewers tie a number to one file, so functions of one name need several. */
static void
write_function(
    struct writer *writer, const char *key, const struct mt_position *at)
{
	write_name(writer, key, writer->function_ids,
	    position_key(at, GROUP_BY_FUNCTION), at->function);
}

static void
begin_function(struct writer *writer, const struct mt_position *at)
{
	writer->file = position_path(at);
	text_literal(writer->out, "\n");
	write_file(writer, "fl", writer->file);
	write_function(writer, "fn", at);
}

static void
write_costs(struct writer *writer, const uint64_t *costs)
{
	for (size_t i = 0; i < COST_COUNT; i++) {
		if (has_cost(writer, i)) {
			text_literal(writer->out, " ");
			text_decimal(writer->out, costs[i]);
		}
	}
	text_literal(writer->out, "\n");
}

static void
write_entry(struct writer *writer, const struct entry *entry)
{
	const struct mt_position *at =
	    writer->program->sites[entry->site]->position;

	/* Viewers would take the cost of 0 calls for the caller's own. */
	if (entry->callee != 0 && entry->calls == 0)
		return;
	if (position_path(at) != writer->file)
		write_file(writer, "fi", writer->file = position_path(at));
	if (entry->callee != 0) {
		const struct mt_position *callee =
		    writer->functions->positions[entry->callee - 1];

		/* If cfi repeats the file, callgrind_annotate sees two. */
		if (position_path(callee) != writer->file)
			write_file(writer, "cfi", position_path(callee));
		write_function(writer, "cfn", callee);
		g_string_append_printf(writer->out, "calls=%ju %u\n",
		    (uintmax_t)entry->calls, callee->line);
	}
	text_decimal(writer->out, at->line);
	write_costs(writer, entry->costs);
	for (size_t i = 0; entry->callee == 0 && i < COST_COUNT; i++)
		writer->totals[i] += entry->costs[i];
}

static void
write_header(struct writer *writer)
{
	g_autoptr(GString) names = g_string_new(NULL);
	GString *out = writer->out;

	text_literal(out,
	    "# callgrind format\nversion: 1\ncreator: mttrace " MTCC_VERSION
	    "\ncmd: ");
	text_plain(out, writer->program->processes[0]->command);
	text_literal(out, "\npositions: line\n");
	for (size_t i = 0; i < COST_COUNT; i++) {
		if (has_cost(writer, i)) {
			g_string_append_printf(out, "event: %s : %s\n",
			    events[i].name, events[i].title);
			g_string_append_printf(names, " %s", events[i].name);
		}
	}
	g_string_append_printf(out, "events:%s\n", names->str);
}

static void
write_profile(const struct mt_program *program, const struct groups *functions,
    const GPtrArray *entries)
{
	g_autoptr(GHashTable) file_ids =
	    g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) function_ids =
	    g_hash_table_new(g_str_hash, g_str_equal);
	struct writer writer = {program, functions, output_stream_begin(),
	    file_ids, function_ids, NULL, {0}};
	const struct entry *last = NULL;

	write_header(&writer);
	for (size_t i = 0; i < entries->len; last = entries->pdata[i++]) {
		const struct entry *entry = entries->pdata[i];

		if (last == NULL || last->function != entry->function)
			begin_function(&writer,
			    program->sites[entry->site]->owner->position);
		write_entry(&writer, entry);
		output_stream(writer.out);
	}
	text_literal(writer.out, "\ntotals:");
	write_costs(&writer, writer.totals);
	output_stream_end(writer.out);
}

static int
by_function_and_site(const void *first, const void *second)
{
	const struct entry *a = *(void *const *)first,
			   *b = *(void *const *)second;

	if (a->function != b->function)
		return a->function < b->function ? -1 : 1;
	return (a->site > b->site) - (a->site < b->site);
}

bool
export_callgrind(struct session *session)
{
	static const struct call_visitor visitor = {
	    .wanted = MT_WANT_ACCESSES | MT_WANT(MT_BRANCH), .end = end_call};
	struct groups *functions =
	    groups_new(session->program, GROUP_BY_FUNCTION);
	g_autofree struct function_profile *profile =
	    profile_empty(session, functions);
	g_autofree uint64_t *tally = session_tally(session);
	g_autoptr(GHashTable) index = g_hash_table_new(entry_hash, entry_equal);
	g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
	struct profiler profiler = {
	    session, functions, profile, index, entries};

	call_walk(session, functions, &visitor, &profiler);
	add_own_costs(&profiler, tally);
	g_ptr_array_sort(entries, by_function_and_site);
	write_profile(session->program, functions, entries);
	groups_free(functions);
	return entries->len != 0;
}
