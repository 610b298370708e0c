#include "analysis/compare/source_match.h"

#include "analysis/compare/line_alignment.h"
#include "base/fingerprint.h"
#include "input/site_groups.h"
#include "input/source_text.h"

/* The code that one build has for a function, wherever it was inlined. */
struct function {
	const struct mt_position *position;
	GHashTable *lines;     /* Of struct line_shape, by number. */
	struct function *twin; /* In the other build, or NULL. */
	bool is_aligned;
};

struct build {
	GHashTable *by_key;    /* By position_key(). It owns the functions. */
	GHashTable *by_symbol; /* An array of the functions for each. */
	const struct mt_position *last_position;
	struct function *last_function;
};

struct source_match {
	struct build builds[RUN_COUNT];
};

static void
function_free(void *data)
{
	struct function *function = data;

	g_hash_table_unref(function->lines);
	g_free(function);
}

static struct function *
add_function(struct build *build, const struct mt_position *at)
{
	struct function *function = g_new0(struct function, 1);
	GPtrArray *namesakes =
	    g_hash_table_lookup(build->by_symbol, at->symbol);

	function->position = at;
	function->lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	if (namesakes == NULL)
		g_hash_table_insert(build->by_symbol, (void *)at->symbol,
		    namesakes = g_ptr_array_new());
	g_ptr_array_add(namesakes, function);
	return function;
}

static struct function *
function_at(struct build *build, const struct mt_position *at)
{
	const struct mt_position *last = build->last_position;
	void *key;

	if (last != NULL && last->symbol == at->symbol &&
	    last->file == at->file)
		return build->last_function;
	key = (void *)position_key(at, GROUP_BY_FUNCTION);
	build->last_position = at;
	build->last_function = g_hash_table_lookup(build->by_key, key);
	if (build->last_function == NULL)
		g_hash_table_insert(build->by_key, key,
		    build->last_function = add_function(build, at));
	return build->last_function;
}

static struct line_shape *
line_at(struct build *build, const struct mt_position *at)
{
	GHashTable *lines = function_at(build, at)->lines;
	void *number = GUINT_TO_POINTER(at->line);
	struct line_shape *line = g_hash_table_lookup(lines, number);

	if (line == NULL) {
		line = g_new0(struct line_shape, 1);
		line->number = at->line;
		g_hash_table_insert(lines, number, line);
	}
	return line;
}

static void
add_feature(struct build *build, const struct mt_position *at, uint64_t feature)
{
	struct line_shape *line = line_at(build, at);

	line->columns |= UINT64_C(1) << at->column % 64;
	line->features |= feature != 0 ? UINT64_C(1) << feature % 64 : 0;
}

/* A call looks the same whether or not it was inlined. */
static void
add_position(
    struct build *build, const struct mt_position *at, uint64_t feature)
{
	add_feature(build, at, feature);
	for (; at->inlined_at != NULL; at = at->inlined_at)
		add_feature(build, at->inlined_at,
		    fingerprint_text(MT_CALL, at->symbol));
}

static uint64_t
feature_of(const struct mt_site *site)
{
	uint64_t key = fingerprint_text(site->kind, site->name);

	if (site->local != NULL)
		key = fingerprint_text(key, site->local->name);
	return site->type != NULL ? fingerprint_text(key, site->type->name) :
				    key;
}

static void
describe_build(struct build *build, const struct mt_program *program,
    const uint64_t *tally)
{
	*build = (struct build){
	    .by_key = g_hash_table_new_full(NULL, NULL, NULL, function_free),
	    .by_symbol = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
		(GDestroyNotify)g_ptr_array_unref)};
	for (size_t i = 1; i < program->site_count; i++) {
		const struct mt_site *site = program->sites[i];

		add_position(build, site->position, feature_of(site));
		line_at(build, site->position)->events += tally[i];
	}
	for (size_t i = 0; i < program->function_count; i++) {
		const struct mt_function *function = program->functions[i];

		for (size_t n = 0; n < function->cost_count; n++)
			add_position(build, function->costs[n].position, 0);
	}
}

/* How many of their last components the paths of two functions share. */
static size_t
shared_components(const struct function *a, const struct function *b)
{
	const char *first = position_path(a->position);
	const char *second = position_path(b->position);
	size_t i = strlen(first), j = strlen(second), shared = 0;

	for (; i > 0 && j > 0 && first[i - 1] == second[j - 1]; i--, j--)
		shared += first[i - 1] == '/';
	return shared;
}

/* A symbol that is in several files goes by the end of each file's path. */
static void
pair_namesakes(void *symbol, void *value, void *new_symbols)
{
	const GPtrArray *old = value;
	const GPtrArray *new = g_hash_table_lookup(new_symbols, symbol);

	for (size_t i = 0; new != NULL &&i < old->len; i++) {
		struct function *function = old->pdata[i], *best = NULL;
		size_t most = 0;

		for (size_t j = 0; j < new->len; j++) {
			struct function *other = new->pdata[j];
			size_t shared = shared_components(function, other) +
			    (old->len == 1 && new->len == 1);

			if (other->twin == NULL && shared > most) {
				best = other;
				most = shared;
			}
		}
		if ((function->twin = best) != NULL)
			best->twin = function;
	}
}

struct source_match *
source_match_new(const struct mt_program *programs[RUN_COUNT],
    const uint64_t *tallies[RUN_COUNT])
{
	struct source_match *match = g_new(struct source_match, 1);

	for (int run = 0; run < RUN_COUNT; run++)
		describe_build(
		    &match->builds[run], programs[run], tallies[run]);
	g_hash_table_foreach(match->builds[RUN_BEFORE].by_symbol,
	    pair_namesakes, match->builds[RUN_AFTER].by_symbol);
	return match;
}

void
source_match_free(struct source_match *match)
{
	for (int run = 0; run < RUN_COUNT; run++) {
		g_hash_table_unref(match->builds[run].by_symbol);
		g_hash_table_unref(match->builds[run].by_key);
	}
	g_free(match);
}

static int
by_number(const void *first, const void *second)
{
	const struct line_shape *a = *(void *const *)first,
				*b = *(void *const *)second;

	return (a->number > b->number) - (a->number < b->number);
}

static GPtrArray *
lines_in_order(const struct function *function)
{
	const struct source *source = source_if_unchanged(function->position);
	GPtrArray *lines = g_ptr_array_new();
	GHashTableIter all;
	void *value;

	g_hash_table_iter_init(&all, function->lines);
	while (g_hash_table_iter_next(&all, NULL, &value)) {
		struct line_shape *line = value;

		if (source != NULL)
			line->text = fingerprint_text(
			    0, source_trimmed_line(source, line->number));
		g_ptr_array_add(lines, line);
	}
	g_ptr_array_sort(lines, by_number);
	return lines;
}

uint64_t
source_match_function(
    struct source_match *match, enum run run, const struct mt_position *at)
{
	const struct function *function = function_at(&match->builds[run], at);

	if (run == RUN_BEFORE && function->twin != NULL)
		function = function->twin;
	return (uintptr_t)function;
}

uint64_t
source_match_line(
    struct source_match *match, enum run run, const struct mt_position *at)
{
	struct function *function = function_at(&match->builds[run], at);
	const struct line_shape *line = line_at(&match->builds[run], at);

	if (run == RUN_BEFORE && function->twin != NULL &&
	    !function->is_aligned) {
		g_autoptr(GPtrArray) old = lines_in_order(function);
		g_autoptr(GPtrArray) new = lines_in_order(function->twin);

		lines_align(old, new);
		function->is_aligned = true;
	}
	return (uintptr_t)(line->twin != NULL ? line->twin : line);
}
