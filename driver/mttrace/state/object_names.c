#include "state/object_names.h"

#include <string.h>

#include "base/short_name.h"
#include "input/session.h"
#include "input/source_paths.h"

enum {
	NAMED_CALLS = 8,   /* Calls further out do not tell objects apart, */
	NAMED_CALLERS = 4, /* unless wrappers would leave fewer than this. */
	CALLS_MAX = 64
};

struct origin {
	struct object object;
	/* Of a global: the last process, from 1, and its count of this name. */
	uint32_t last_process, namesakes;
	/* These two are only for the objects of blocks. */
	const struct call_path *site; /* The path's call that chose the size. */
	const GPtrArray *lookalikes;  /* All that have the same brief. */
};

struct origins {
	GHashTable *by_name, *by_brief;
	struct object **by_function;
};

/* The innermost calls of a path. The site is the first that is no wrapper. */
struct calls {
	const struct mt_position *at[CALLS_MAX];
	size_t count, site;
};

struct origins *
origins_new(const struct mt_program *program)
{
	struct origins *origins = g_new(struct origins, 1);

	/* Each function has a site. */
	*origins = (struct origins){
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
	    g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
	    g_new0(struct object *, site_capacity(program))};
	return origins;
}

void
origins_free(struct origins *origins)
{
	g_hash_table_unref(origins->by_name);
	g_hash_table_unref(origins->by_brief);
	g_free(origins->by_function);
	g_free(origins);
}

static struct origin *
find_origin(struct origins *origins, struct object object)
{
	const struct mt_position *at = object.position;
	char *key = g_strdup_printf("%d %d %d %s %s:%u", object.kind,
	    object.is_mapping, object.is_shared, object.name,
	    at != NULL ? position_path(at) : "",
	    at != NULL && object.kind == OBJECT_HEAP ? at->line : 0);
	struct origin *origin = g_hash_table_lookup(origins->by_name, key);

	if (origin != NULL) {
		g_free(key);
		return origin;
	}
	object.name = g_intern_string(object.name);
	object.label = g_intern_string(object.label);
	object.brief = g_intern_string(object.brief);
	object.index = g_hash_table_size(origins->by_name);
	origin = g_memdup2(&(struct origin){.object = object}, sizeof(*origin));
	g_hash_table_insert(origins->by_name, key, origin);
	return origin;
}

static struct origin *
find_named(struct origins *origins, enum object_kind kind, const char *name)
{
	return find_origin(
	    origins, (struct object){kind, name, name, .brief = name});
}

struct object *
origin_of_name(struct origins *origins, const char *name, uint64_t size)
{
	struct origin *origin = find_named(origins, OBJECT_GLOBAL, name);

	origin->object.bytes = size;
	return &origin->object;
}

/* Statics may share a name: the second in a process is "name#2". */
struct object *
origin_of_global(struct origins *origins, const struct mt_process *process,
    const struct mt_variable *variable)
{
	struct origin *first =
	    find_named(origins, OBJECT_GLOBAL, variable->name);
	bool is_literal = *variable->name == '"';

	if (first->last_process != process->index + 1 || is_literal) {
		first->last_process = process->index + 1;
		first->namesakes = 1;
		first->object.bytes = variable->size;
		return &first->object;
	}
	g_autofree char *name =
	    g_strdup_printf("%s#%u", variable->name, ++first->namesakes);

	return origin_of_name(origins, name, variable->size);
}

struct object *
origin_of_frame(struct origins *origins, const struct mt_function *function)
{
	struct object **known = &origins->by_function[function->index];

	if (*known != NULL)
		return *known;
	g_autoptr(GString) label = g_string_new(NULL);

	name_function(label, function->position->function, MAX_NAME_WIDTH);

	g_autofree char *brief = g_strconcat("stack of ", label->str, NULL);
	struct object object = {OBJECT_STACK, function->position->function,
	    label->str, brief, .position = function->position};

	for (size_t n = 0; n < function->local_count; n++)
		object.bytes += function->locals[n].size;
	return *known = &find_origin(origins, object)->object;
}

static struct calls
list_calls(const struct call_path *path, size_t wrappers)
{
	size_t limit = CLAMP(wrappers + NAMED_CALLERS, NAMED_CALLS, CALLS_MAX);
	struct calls calls = {.count = 0};

	for (; path != NULL && calls.count < limit; path = path->outer)
		calls.at[calls.count++] = path->position;
	calls.site = MIN(wrappers, calls.count - 1);
	return calls;
}

static const char *
base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash != NULL ? slash + 1 : path;
}

static void
append_place(GString *text, const struct mt_position *position)
{
	g_string_append_printf(
	    text, "%s:%u", base_name(position->file), position->line);
}

/* Functions are shortened to `width`. */
static void
append_calls(
    GString *text, const struct calls *calls, size_t first, size_t width)
{
	for (size_t n = first; n < calls->count; n++) {
		g_string_append(text, n > first ? " < " : "");
		name_function(text, calls->at[n]->function, width);
		g_string_append(text, " (");
		append_place(text, calls->at[n]);
		g_string_append_c(text, ')');
	}
}

/* One call of a wrapper may allocate at two lines, so that is named too. */
static void
append_brief(GString *text, const struct calls *calls)
{
	append_place(text, calls->at[calls->site]);
	if (calls->site > 0) {
		g_string_append(text, " via ");
		append_place(text, calls->at[calls->site - 1]);
	} else if (calls->count > 1) {
		g_string_append(text, " < ");
		append_place(text, calls->at[1]);
	}
}

static void
note_site(struct origins *origins, struct origin *origin,
    const struct call_path *path, size_t wrappers)
{
	GPtrArray *list =
	    g_hash_table_lookup(origins->by_brief, origin->object.brief);

	if (list == NULL)
		g_hash_table_insert(origins->by_brief,
		    (char *)origin->object.brief, list = g_ptr_array_new());
	g_ptr_array_add(list, origin);
	origin->lookalikes = list;
	for (origin->site = path; wrappers > 0; wrappers--)
		origin->site = origin->site->outer;
}

static struct object *
name_calls(struct origins *origins, const struct call_path *path,
    unsigned wrappers, struct object object)
{
	struct calls calls = list_calls(path, wrappers);
	g_autoptr(GString) name = g_string_new(NULL);
	g_autoptr(GString) label = g_string_new(NULL);
	g_autoptr(GString) brief = g_string_new("heap at ");

	if (object.mapped_file != NULL) {
		const char *file = base_name(object.mapped_file);

		g_string_printf(name, "%s mapped by ", object.mapped_file);
		g_string_printf(label, "%s mapped by ", file);
		g_string_printf(brief, "%s mapped at ", file);
	}
	append_calls(name, &calls, 0, SIZE_MAX);
	append_calls(label, &calls, calls.site, MAX_NAME_WIDTH);
	if (calls.site > 0) {
		g_string_append(label, ", via ");
		name_function(
		    label, calls.at[calls.site - 1]->function, MAX_NAME_WIDTH);
	}
	append_brief(brief, &calls);
	object.kind = OBJECT_HEAP;
	object.name = name->str;
	object.label = label->str;
	object.brief = brief->str;
	object.position = calls.at[calls.site];

	struct origin *origin = find_origin(origins, object);

	if (origin->site == NULL)
		note_site(origins, origin, path, calls.site);
	return &origin->object;
}

/* How many calls, from the innermost, it takes to tell two paths apart. */
static size_t
calls_to_differ(const struct call_path *a, const struct call_path *b)
{
	size_t count = 1;

	for (; a != NULL && b != NULL && a->function == b->function &&
	    a->position->line == b->position->line;
	    a = a->outer, b = b->outer)
		count++;
	return count;
}

const char *
object_distinct_brief(const struct object *object)
{
	const struct origin *origin = (const struct origin *)object;
	size_t count = 0;

	if (object->kind != OBJECT_HEAP || origin->site == NULL ||
	    origin->lookalikes->len == 1)
		return object->brief;
	g_autoptr(GString) text = g_string_new_len(
	    object->brief, strstr(object->brief, " at ") - object->brief);

	for (unsigned n = 0; n < origin->lookalikes->len; n++) {
		const struct origin *other = origin->lookalikes->pdata[n];

		if (other != origin)
			count = MAX(
			    count, calls_to_differ(origin->site, other->site));
	}
	for (const struct call_path *at = origin->site;
	    at != NULL && count-- > 0; at = at->outer) {
		g_string_append(text, at == origin->site ? " at " : " < ");
		append_place(text, at->position);
	}
	return g_intern_string(text->str);
}

static struct object *
find_unplaced(struct origins *origins)
{
	return &find_named(origins, OBJECT_HEAP, "(allocated by untraced code)")
		    ->object;
}

struct object *
origin_of_allocation(
    struct origins *origins, struct call_path *path, unsigned wrappers)
{
	if (path == NULL)
		return find_unplaced(origins);
	if (path->object == NULL || path->wrappers != wrappers) {
		path->object =
		    name_calls(origins, path, wrappers, (struct object){0});
		path->wrappers = wrappers;
	}
	return path->object;
}

struct object *
origin_of_mapping(struct origins *origins, const struct call_path *path,
    unsigned wrappers, struct mapped mapped)
{
	if (path == NULL)
		return find_unplaced(origins);
	return name_calls(origins, path, wrappers,
	    (struct object){.is_mapping = true,
		.is_shared = mapped.is_shared,
		.mapped_file = mapped.file});
}
