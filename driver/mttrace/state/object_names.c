#include "state/object_names.h"

#include <string.h>

#include "base/short_name.h"
#include "input/session.h"
#include "input/site_groups.h"

enum {
	/* Calls in a name. Without a limit, recursion would make endless names.
	 */
	MOST_CALLS = 8,
	BRIEF_CALLS = 2,
	MOST_FRAMES_SEARCHED = 64
};

/* The sites of the innermost calls that led to an allocation, then zeros. */
struct chain {
	uint32_t sites[MOST_CALLS];
};

struct origins {
	const struct mt_program *program;
	GHashTable *by_name, *by_chain;
	struct object **by_function;
	uint8_t *worth; /* By site, for is_worth_naming(). */
};

static unsigned
hash_chain(const void *key)
{
	const struct chain *chain = key;
	unsigned hash = 0;

	for (size_t i = 0; i < MOST_CALLS; i++)
		hash = hash * 1000003 + chain->sites[i];
	return hash;
}

static gboolean
chains_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct chain)) == 0;
}

struct origins *
origins_new(const struct mt_program *program)
{
	struct origins *origins = g_new(struct origins, 1);

	*origins = (struct origins){program,
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
	    g_hash_table_new_full(hash_chain, chains_equal, g_free, NULL),
	    g_new0(struct object *, site_capacity(program)),
	    g_new0(uint8_t, site_capacity(program))};
	return origins;
}

void
origins_free(struct origins *origins)
{
	g_hash_table_unref(origins->by_name);
	g_hash_table_unref(origins->by_chain);
	g_free(origins->by_function);
	g_free(origins->worth);
	g_free(origins);
}

static struct origin *
find_origin(struct origins *origins, struct object object, const char *brief)
{
	char *key = g_strdup_printf("%d %s %s", object.kind, object.name,
	    object.position != NULL ? object.position->file : "");
	struct origin *origin = g_hash_table_lookup(origins->by_name, key);

	if (origin != NULL) {
		g_free(key);
		return origin;
	}
	origin = g_new0(struct origin, 1);
	origin->object = object;
	origin->object.name = g_intern_string(object.name);
	origin->object.label = g_intern_string(object.label);
	origin->brief = g_intern_string(brief);
	g_hash_table_insert(origins->by_name, key, origin);
	return origin;
}

static struct origin *
find_global(struct origins *origins, const char *name)
{
	return find_origin(origins,
	    (struct object){.kind = OBJECT_GLOBAL, .name = name, .label = name},
	    name);
}

/* Statics may share a name: the second in a process is "name#2". */
struct object *
origin_of_global(struct origins *origins, const struct mt_process *process,
    const struct mt_variable *variable)
{
	struct origin *origin = find_global(origins, variable->name);

	if (origin->last_process != process->index + 1) {
		origin->last_process = process->index + 1;
		origin->namesakes = 1;
	} else {
		g_autofree char *name = g_strdup_printf(
		    "%s#%u", variable->name, ++origin->namesakes);

		origin = find_global(origins, name);
	}
	origin->object.bytes = variable->size;
	return &origin->object;
}

struct object *
origin_of_frame(struct origins *origins, const struct mt_function *function)
{
	struct object **known = &origins->by_function[function->index];

	if (*known == NULL) {
		g_autoptr(GString) label = g_string_new(NULL);

		name_function(
		    label, function->position->function, MAX_NAME_WIDTH);

		struct object object = {.kind = OBJECT_STACK,
		    .name = function->position->function,
		    .label = label->str,
		    .position = function->position};
		g_autofree char *brief =
		    g_strconcat("stack of ", object.label, NULL);

		for (size_t n = 0; n < function->local_count; n++)
			object.bytes += function->locals[n].size;
		*known = &find_origin(origins, object, brief)->object;
	}
	return *known;
}

/* The insides of std::vector say nothing of whose vector it is. */
static bool
has_own_code(const struct mt_position *position)
{
	while (position != NULL && position_is_library(position))
		position = position->inlined_at;
	return position != NULL;
}

static bool
is_worth_naming(struct origins *origins, uint32_t site)
{
	enum { UNDECIDED, WORTHY, UNWORTHY };

	if (origins->worth[site] == UNDECIDED)
		origins->worth[site] = site != 0 &&
			has_own_code(origins->program->sites[site]->position) ?
		    WORTHY :
		    UNWORTHY;
	return origins->worth[site] == WORTHY;
}

static struct chain
chain_of(struct origins *origins, const struct stack *stack, uint32_t site)
{
	struct chain chain = {{site}};
	size_t count = is_worth_naming(origins, site);
	size_t floor = stack->depth - MIN(stack->depth, MOST_FRAMES_SEARCHED);

	for (size_t n = stack->depth; n-- > floor && count < MOST_CALLS;) {
		uint32_t caller = stack->frames[n].caller;

		if (is_worth_naming(origins, caller) &&
		    (count == 0 || caller != chain.sites[count - 1]))
			chain.sites[count++] = caller;
	}
	return chain;
}

static void
append_place(GString *text, const struct mt_position *position)
{
	const char *slash = strrchr(position->file, '/');

	g_string_append_printf(text, "%s:%u",
	    slash != NULL ? slash + 1 : position->file, position->line);
}

/* The chain's positions, with inlined calls and without the library's. */
static size_t
expand(const struct origins *origins, const struct chain *chain,
    const struct mt_position *calls[MOST_CALLS])
{
	const struct mt_site *const *sites = origins->program->sites;
	size_t count = 0;

	calls[0] = sites[chain->sites[0]]->position;
	for (size_t n = 0; n < MOST_CALLS && chain->sites[n] != 0; n++)
		for (const struct mt_position *at =
			 sites[chain->sites[n]]->position;
		    at != NULL && count < MOST_CALLS; at = at->inlined_at)
			if (!position_is_library(at))
				calls[count++] = at;
	return MAX(count, 1);
}

/* Functions are shortened to `width`. */
static char *
describe_calls(const struct mt_position **calls, size_t count, size_t width)
{
	GString *text = g_string_new(NULL);

	for (size_t n = 0; n < count; n++) {
		g_string_append(text, n > 0 ? " < " : "");
		name_function(text, calls[n]->function, width);
		g_string_append(text, " (");
		append_place(text, calls[n]);
		g_string_append_c(text, ')');
	}
	return g_string_free(text, false);
}

static struct object *
name_chain(struct origins *origins, const struct chain *chain)
{
	const struct mt_position *calls[MOST_CALLS];
	size_t count = expand(origins, chain, calls);
	g_autofree char *name = describe_calls(calls, count, SIZE_MAX);
	g_autofree char *label = describe_calls(calls, count, MAX_NAME_WIDTH);
	g_autoptr(GString) brief = g_string_new("heap at ");
	struct object object = {.kind = OBJECT_HEAP,
	    .name = name,
	    .label = label,
	    .position = calls[0]};

	for (size_t n = 0; n < MIN(count, BRIEF_CALLS); n++) {
		g_string_append(brief, n > 0 ? " < " : "");
		append_place(brief, calls[n]);
	}
	return &find_origin(origins, object, brief->str)->object;
}

struct object *
origin_of_allocation(
    struct origins *origins, const struct stack *stack, uint32_t site)
{
	struct chain chain = chain_of(origins, stack, site);
	struct object *object = g_hash_table_lookup(origins->by_chain, &chain);

	if (object == NULL) {
		object = name_chain(origins, &chain);
		g_hash_table_insert(
		    origins->by_chain, g_memdup2(&chain, sizeof chain), object);
	}
	return object;
}
