#include "debug/engine/listings.h"

#include <string.h>

#include "debug/engine/breakpoints.h"
#include "debug/engine/locations.h"
#include "debug/symbols/error.h"

struct listing {
	struct debugger *debugger;
	struct breakpoint *breakpoint;
	listing_row *row;
	void *context;
	const struct hit_query *query;
	GPtrArray *expressions; /* The query's, parsed. */
};

static bool
may_hit(void *context, const struct overview *overview)
{
	return breakpoint_may_hit(
	    ((struct listing *)context)->breakpoint, overview);
}

static bool
give_value(void *context, struct segment *segment, uint32_t index)
{
	struct listing *listing = context;
	struct watch *watch = listing->breakpoint->watch;

	if (watch_is_hit(watch, segment, index, FORWARDS)) {
		struct occurrence event = segment_occurrence(segment, index);
		g_autofree char *text = watch_text(watch, event.time + 1);

		listing->row(listing->context, &event, text);
	}
	return false;
}

/* A local or a block from malloc() begins with no value worth a row. */
static void
give_first_value(const struct listing *listing, uint64_t time)
{
	struct watch *watch = listing->breakpoint->watch;
	g_autofree char *text = watch_text(watch, time);
	struct occurrence start = timeline_at(
	    listing->debugger->timeline, time - (time == watch->first + 1));

	if (*text != '<' && strstr(text, "<uninitialised>") == NULL)
		listing->row(listing->context,
		    time == watch->first + 1 ? &start : NULL, text);
}

bool
list_values(struct debugger *debugger, const char *expression, listing_row *row,
    void *context, GError **error)
{
	struct watch *watch = watch_new(
	    debugger, debugger_frame(debugger), expression, true, error);
	struct breakpoint breakpoint = {.watch = watch};
	struct listing listing = {
	    debugger, &breakpoint, row, context, NULL, NULL};
	struct occurrence unused;

	if (watch == NULL)
		return false;
	if (watch->expression == NULL)
		watch_limit_to_object(watch, instant_time(debugger->now));
	uint64_t from =
	    watch->first != 0 ? watch->first + 1 : debugger->start.time;

	if (debugger->session->request->window != NULL)
		from = MAX(from, debugger->start.time);
	give_first_value(&listing, from);
	watch_aim(watch, from);
	timeline_search(debugger->timeline,
	    &(struct search){FORWARDS, from,
		MIN(watch->last, instant_time(debugger->end)), may_hit,
		give_value, &listing},
	    &unused);
	watch_free(watch);
	return true;
}

static bool
give_hit(void *context, struct segment *segment, uint32_t index)
{
	struct listing *listing = context;
	g_autoptr(GError) problem = NULL;

	if (segment->steps[index].kind != MT_STATEMENT ||
	    !breakpoint_is_hit(listing->debugger, listing->breakpoint, segment,
		index, FORWARDS, &problem))
		return false;
	struct frame_target target =
	    target_at_step(listing->debugger, segment, index);
	struct occurrence event = segment_occurrence(segment, index);
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned i = 0; i < listing->expressions->len; i++) {
		g_autoptr(GError) error = NULL;
		struct value value;

		g_string_append_printf(text, "%s%s = ", i != 0 ? ", " : "",
		    listing->query->expressions[i]);
		if (evaluate(&target.target, listing->expressions->pdata[i],
			&value, &error))
			print_value(text, &target.target, &value,
			    (struct print_style){0});
		else
			g_string_append_printf(
			    text, "<error: %s>", error->message);
	}
	if (problem != NULL)
		g_string_append_printf(
		    text, " <error in the condition: %s>", problem->message);
	listing->row(listing->context, &event, text->str);
	return false;
}

static bool
parse_query(struct listing *listing, GError **error)
{
	struct breakpoint *breakpoint = listing->breakpoint;

	for (char **text = listing->query->expressions; *text != NULL; text++) {
		if (**text == '\0' ||
		    !breakpoint_set_condition(
			listing->debugger, breakpoint, *text, error))
			return debug_fail(
			    error, "An expression is missing from the list.");
		g_ptr_array_add(listing->expressions,
		    g_steal_pointer(&breakpoint->condition));
	}
	return breakpoint_set_condition(
	    listing->debugger, breakpoint, listing->query->condition, error);
}

bool
list_hits(struct debugger *debugger, const struct hit_query *query,
    listing_row *row, void *context, GError **error)
{
	GArray *sites = location_find(debugger, query->location, error);
	g_autoptr(GPtrArray) expressions =
	    g_ptr_array_new_with_free_func((GDestroyNotify)expression_free);
	struct occurrence unused;

	if (sites == NULL)
		return false;
	struct listing listing = {debugger, g_new0(struct breakpoint, 1), row,
	    context, query, expressions};

	listing.breakpoint->sites = sites;
	bool is_parsed = parse_query(&listing, error);

	if (is_parsed)
		timeline_search(debugger->timeline,
		    &(struct search){FORWARDS, debugger->start.time,
			instant_time(debugger->end), may_hit, give_hit,
			&listing},
		    &unused);
	breakpoint_free(listing.breakpoint);
	return is_parsed;
}
