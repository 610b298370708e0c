#include "debug/engine/breakpoints.h"

#include "debug/engine/locations.h"
#include "debug/symbols/error.h"

struct breakpoint *
breakpoint_add(struct debugger *debugger, const char *text, GArray *sites,
    struct watch *watch)
{
	struct breakpoint *breakpoint = g_new(struct breakpoint, 1);

	*breakpoint = (struct breakpoint){
	    ++debugger->last_number, sites, watch, .text = g_strdup(text)};
	g_ptr_array_set_free_func(debugger->breakpoints, breakpoint_free);
	g_ptr_array_add(debugger->breakpoints, breakpoint);
	return breakpoint;
}

void
breakpoint_delete(struct debugger *debugger, struct breakpoint *breakpoint)
{
	g_ptr_array_remove(debugger->breakpoints, breakpoint);
}

void
breakpoint_free(void *data)
{
	struct breakpoint *breakpoint = data;

	g_clear_pointer(&breakpoint->sites, g_array_unref);
	g_clear_pointer(&breakpoint->watch, watch_free);
	if (breakpoint->free_owner != NULL)
		breakpoint->free_owner(breakpoint->owner);
	expression_free(breakpoint->condition);
	g_free(breakpoint->condition_text);
	g_free(breakpoint->text);
	g_free(breakpoint);
}

struct breakpoint *
breakpoint_numbered(const struct debugger *debugger, uint64_t number)
{
	for (unsigned i = 0; i < debugger->breakpoints->len; i++) {
		struct breakpoint *breakpoint = debugger->breakpoints->pdata[i];

		if (breakpoint->number == number)
			return breakpoint;
	}
	return NULL;
}

/* The condition must make sense in one of the places, at least. */
static struct expression *
parse_condition(const struct debugger *debugger,
    const struct breakpoint *breakpoint, const char *text, GError **error)
{
	const struct symbols *symbols = debugger->symbols;
	unsigned count = breakpoint->sites != NULL ? breakpoint->sites->len : 1;

	for (unsigned i = 0; i < count; i++) {
		const struct declaration *scope = breakpoint->sites != NULL ?
		    symbols
			->sites[g_array_index(breakpoint->sites, uint32_t, i)]
			.declaration :
		    breakpoint->watch->target.frame.scope;
		GError **last_error = i + 1 == count ? error : NULL;
		g_autoptr(expression_tree) tree =
		    expression_parse(text, symbols, scope, last_error);

		if (tree != NULL &&
		    expression_check_names(symbols, scope, tree, last_error))
			return g_steal_pointer(&tree);
	}
	return NULL;
}

bool
breakpoint_set_condition(struct debugger *debugger,
    struct breakpoint *breakpoint, const char *text, GError **error)
{
	struct expression *condition = NULL;

	if (*text != '\0' &&
	    (condition = parse_condition(debugger, breakpoint, text, error)) ==
		NULL)
		return false;
	expression_free(breakpoint->condition);
	g_free(breakpoint->condition_text);
	breakpoint->condition = condition;
	breakpoint->condition_text = condition != NULL ? g_strdup(text) : NULL;
	return true;
}

GHashTable *
breakpoints_by_site(const struct debugger *debugger)
{
	GHashTable *table = g_hash_table_new_full(
	    NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

	for (unsigned i = 0; i < debugger->breakpoints->len; i++) {
		struct breakpoint *breakpoint = debugger->breakpoints->pdata[i];
		const GArray *sites =
		    breakpoint->is_disabled ? NULL : breakpoint->sites;

		for (unsigned n = 0; sites != NULL && n < sites->len; n++) {
			void *site =
			    GUINT_TO_POINTER(g_array_index(sites, uint32_t, n));

			if (!g_hash_table_contains(table, site))
				g_hash_table_insert(
				    table, site, g_ptr_array_new());
			g_ptr_array_add(
			    g_hash_table_lookup(table, site), breakpoint);
		}
	}
	return table;
}

bool
breakpoint_may_hit(
    const struct breakpoint *breakpoint, const struct overview *overview)
{
	if (breakpoint->is_disabled)
		return false;
	return breakpoint->watch != NULL ?
	    watch_may_hit(breakpoint->watch, overview) :
	    overview_runs(overview, breakpoint->sites);
}

struct frame_target
target_at_step(
    struct debugger *debugger, const struct segment *segment, uint32_t index)
{
	struct occurrence event = segment_occurrence(segment, index);
	struct source_frame frame = frame_of_event(debugger->timeline, &event);
	struct frame_target target = debugger_target(debugger, &frame);

	target.target.time = event.time;
	return target;
}

bool
breakpoint_is_hit(struct debugger *debugger, struct breakpoint *breakpoint,
    struct segment *segment, uint32_t index, enum direction direction,
    GError **error)
{
	const struct step *step = &segment->steps[index];
	struct watch *watch = breakpoint->watch;
	struct frame_target target;
	bool holds = true;

	if (breakpoint->is_disabled ||
	    (watch != NULL ? !watch_is_hit(watch, segment, index, direction) :
			     step->kind != MT_STATEMENT ||
			!location_has(breakpoint->sites, step->site)))
		return false;
	if (watch != NULL) {
		target = watch->target;
		target.target.time = segment_time(segment, index) + 1;
	} else if (breakpoint->condition != NULL || breakpoint->log != NULL) {
		target = target_at_step(debugger, segment, index);
	}
	if (breakpoint->condition != NULL &&
	    !evaluate_condition(
		&target.target, breakpoint->condition, &holds, error))
		return true;
	breakpoint->hits += holds;
	if (!holds)
		return false;
	if (breakpoint->ignored != 0) {
		breakpoint->ignored--;
		return false;
	}
	if (breakpoint->log != NULL)
		breakpoint->log(breakpoint, &target.target);
	return breakpoint->log == NULL;
}
