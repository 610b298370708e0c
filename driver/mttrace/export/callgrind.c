/* A profile in Callgrind's format, for callgrind_annotate and KCachegrind. */
#include "analysis/flow/call_graph.h"
#include "base/output_file.h"
#include "base/text.h"
#include "export/export.h"

#define COST(member) offsetof(struct graph_costs, member)

static const struct event_type {
	const char *name, *title;
	/* Any of these records it; 0 if it is always written. */
	unsigned kinds;
	size_t offset;
} event_types[] = {
    {"Time", "Nanoseconds", MT_TRACE_TIME, COST(of[COST_NS])},
    {"Loads", "Loads from memory", MT_TRACE_MEM, COST(of[COST_LOADS])},
    {"Stores", "Stores to memory", MT_TRACE_MEM, COST(of[COST_STORES])},
    {"Branches", "Branches taken", MT_TRACE_BRANCH | MT_TRACE_COUNTS,
	COST(of[COST_BRANCHES])},
    /* The format needs at least one event. */
    {"Calls", "Entries to functions", 0, COST(of[COST_CALLS])},
    {"L1Misses", "L1 data cache misses", MT_TRACE_MEM, COST(misses[CACHE_L1])},
    {"L2Misses", "L2 cache misses", MT_TRACE_MEM, COST(misses[CACHE_L2])},
    {"LLCMisses", "Last-level cache misses", MT_TRACE_MEM,
	COST(misses[CACHE_LLC])},
};

struct writer {
	const struct mt_program *program;
	const struct groups *functions;
	GString *out;
	GHashTable *file_ids, *function_ids;
	const char *file; /* Of the lines that are being written. */
	uint64_t totals[G_N_ELEMENTS(event_types)];
};

static bool
is_written(const struct writer *writer, size_t type)
{
	return event_types[type].kinds == 0 ||
	    writer->program->kinds & event_types[type].kinds;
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
	for (size_t i = 0; i < G_N_ELEMENTS(event_types); i++) {
		if (is_written(writer, i)) {
			text_literal(writer->out, " ");
			text_decimal(writer->out, costs[i]);
		}
	}
	text_literal(writer->out, "\n");
}

static void
write_entry_costs(struct writer *writer, const struct call_entry *entry)
{
	uint64_t costs[G_N_ELEMENTS(event_types)];

	for (size_t i = 0; i < G_N_ELEMENTS(event_types); i++) {
		costs[i] = G_STRUCT_MEMBER(
		    uint64_t, &entry->costs, event_types[i].offset);
		writer->totals[i] += entry->callee == 0 ? costs[i] : 0;
	}
	write_costs(writer, costs);
}

static void
write_entry(struct writer *writer, const struct call_entry *entry)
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
	write_entry_costs(writer, entry);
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
	for (size_t i = 0; i < G_N_ELEMENTS(event_types); i++) {
		if (is_written(writer, i)) {
			g_string_append_printf(out, "event: %s : %s\n",
			    event_types[i].name, event_types[i].title);
			g_string_append_printf(
			    names, " %s", event_types[i].name);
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
	const struct call_entry *last = NULL;

	write_header(&writer);
	for (size_t i = 0; i < entries->len; last = entries->pdata[i++]) {
		const struct call_entry *entry = entries->pdata[i];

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

bool
export_callgrind(
    struct session *session, const struct cache_geometry geometry[CACHE_LEVELS])
{
	struct groups *functions =
	    groups_new(session->program, GROUP_BY_FUNCTION);
	g_autoptr(GPtrArray) entries =
	    call_graph_new(session, functions, geometry);

	write_profile(session->program, functions, entries);
	groups_free(functions);
	return entries->len != 0;
}
