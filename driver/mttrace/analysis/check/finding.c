#include "analysis/check/finding.h"

#include <string.h>

#include "input/source_paths.h"

const char *const problem_names[] = {[PROBLEM_DEADLOCK] = "deadlock",
    [PROBLEM_OVERRUN] = "overrun",
    [PROBLEM_USE_AFTER_FREE] = "use-after-free",
    [PROBLEM_BAD_FREE] = "bad-free",
    [PROBLEM_RACE] = "race",
    [PROBLEM_UNINITIALISED] = "uninitialised",
    [PROBLEM_LOCK_ORDER] = "lock-order",
    [PROBLEM_LEAK] = "leak",
    [PROBLEM_COUNT] = NULL};

static guint
key_hash(gconstpointer data)
{
	const struct finding_key *key = data;
	guint hash = key->problem;

	for (size_t i = 0; i < G_N_ELEMENTS(key->parts); i++)
		hash = hash * 31 + g_direct_hash(key->parts[i]);
	return hash;
}

static gboolean
key_equal(gconstpointer left, gconstpointer right)
{
	const struct finding_key *a = left, *b = right;

	return a->problem == b->problem &&
	    memcmp(a->parts, b->parts, sizeof(a->parts)) == 0;
}

static void
finding_free(void *data)
{
	struct finding *finding = data;

	g_array_unref(finding->related);
	g_free(finding);
}

void
findings_init(struct findings *findings)
{
	findings->all = g_ptr_array_new_with_free_func(finding_free);
	findings->by_key =
	    g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
}

void
findings_clear(struct findings *findings)
{
	g_ptr_array_unref(findings->all);
	g_hash_table_unref(findings->by_key);
}

struct finding *
findings_add(struct findings *findings, struct finding_key key,
    const struct finding *model)
{
	struct finding *finding = g_hash_table_lookup(findings->by_key, &key);

	if (finding == NULL || finding->count == 0) {
		finding = g_memdup2(model, sizeof(*model));
		finding->count = 0;
		finding->related =
		    g_array_new(false, false, sizeof(struct related));
		if (finding->position == NULL)
			finding->position = snapshot_own_position(&model->at);
		g_ptr_array_add(findings->all, finding);
		g_hash_table_insert(
		    findings->by_key, g_memdup2(&key, sizeof(key)), finding);
	}
	finding->count++;
	return finding;
}

void
finding_relate(
    struct finding *finding, enum relation relation, const struct snapshot *at)
{
	g_array_append_val(finding->related, ((struct related){relation, *at}));
}

/* Within a problem, stores come first, then larger leaks, then earlier ones. */
static int
compare_findings(const void *left, const void *right)
{
	const struct finding *a = *(void *const *)left,
			     *b = *(void *const *)right;

	if (a->problem != b->problem)
		return a->problem < b->problem ? -1 : 1;
	if (a->problem == PROBLEM_LEAK)
		return (a->size < b->size) - (a->size > b->size);
	return (b->at.event.kind == MT_STORE) - (a->at.event.kind == MT_STORE);
}

void
findings_finish(struct findings *findings)
{
	g_hash_table_remove_all(findings->by_key);
	for (unsigned i = findings->all->len; i-- > 0;)
		if (((struct finding *)findings->all->pdata[i])->count == 0)
			g_ptr_array_remove_index(findings->all, i);
	g_ptr_array_sort(findings->all, compare_findings);
}

const void *
line_key(const struct mt_position *at)
{
	g_autofree char *text = g_strdup_printf("%s:%u:%s", position_path(at),
	    at->line, at->line == 0 ? at->symbol : "");

	return g_intern_string(text);
}

const void *
object_key(const struct object *object)
{
	return object != NULL && object->kind == OBJECT_HEAP &&
		object->position != NULL && object->position->line != 0 &&
		!position_is_library(object->position) ?
	    line_key(object->position) :
	    object;
}
