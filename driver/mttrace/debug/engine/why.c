#include "debug/engine/why.h"

#include <string.h>

#include "base/short_name.h"
#include "debug/engine/places.h"
#include "debug/expression/evaluate.h"
#include "debug/expression/print.h"
#include "debug/symbols/error.h"

#define ANY_INDEX UINT32_MAX
#define HOPS_MAX 16
#define SHOWN_ELEMENTS 40

struct explainer {
	struct debugger *debugger;
	GQueue waiting; /* Of struct pending. */
	GHashTable *explained;
	size_t count;
};

/* A cause whose own causes are yet to be found. */
struct pending {
	struct cause *cause;
	const struct declaration *type;
};

/* A site's use of a value, in the run of that site at an event. */
struct use {
	struct occurrence event; /* Gives the frame and the time. */
	uint32_t site, index;
	enum mt_flow_use use;
	uint64_t floor; /* Sources that ran before this are of another turn. */
	unsigned hops;
};

static void add_sources(struct explainer *, struct cause *, struct use);

void
cause_free(void *data)
{
	struct cause *cause = data;

	g_ptr_array_unref(cause->causes);
	g_free(cause->subject);
	g_free(cause->value);
	g_free(cause);
}

/* Takes the subject and the value. */
static struct cause *
add_cause(struct explainer *explainer, struct cause *parent, struct cause model,
    const struct declaration *type)
{
	struct cause *cause = g_memdup2(&model, sizeof(model));
	struct pending pending = {cause, type};
	uint64_t key = model.writer.event.time * 31 + g_str_hash(model.subject);

	cause->causes = g_ptr_array_new_with_free_func(cause_free);
	cause->site = model.writer.event.step.site;
	cause->is_repeated = model.writer.event.time != 0 &&
	    !g_hash_table_add(
		explainer->explained, g_memdup2(&key, sizeof(key)));
	if (parent != NULL)
		g_ptr_array_add(parent->causes, cause);
	g_queue_push_tail(
	    &explainer->waiting, g_memdup2(&pending, sizeof(pending)));
	explainer->count++;
	return cause;
}

static char *
text_at(struct debugger *debugger, struct value value, uint64_t time)
{
	struct frame_target target =
	    frame_target(debugger->timeline, debugger_frame(debugger), time);

	return value_text(&target.target, &value,
	    (struct print_style){.elements = SHOWN_ELEMENTS});
}

static struct memory_range
range_of(const struct value *value)
{
	return (struct memory_range){value->address,
	    value->bit_count != 0 ?
		(value->bit_offset + value->bit_count + 7) / 8 :
		MAX(type_size(value->type), 1)};
}

static struct cause *
add_memory(struct explainer *explainer, struct cause *parent, char *subject,
    struct value value)
{
	struct debugger *debugger = explainer->debugger;
	struct cause model = {subject, text_at(debugger, value, value.time),
	    .writer = writer_find(debugger, range_of(&value), value.time)};

	model.is_uncertain = writer_is_doubtful(
	    debugger, &model.writer, range_of(&value), value.time);
	return add_cause(explainer, parent, model, value.type);
}

/*
 * Unoptimised code returns a value through a local that has no name. The store
 * to it is where the `return` statement is.
 */
static bool
skip_result_slot(struct explainer *explainer, struct cause *result,
    const struct occurrence *load)
{
	if (result->writer.origin != ORIGIN_RETURNED ||
	    (debugger_site(explainer->debugger, load->step.site)->provenance &
		MT_PRIVATE) == 0)
		return false;
	struct writer writer = writer_find(explainer->debugger,
	    (struct memory_range){load->step.address, load->step.size},
	    load->time);

	if (writer.origin != ORIGIN_STORED)
		return false;
	result->site = writer.event.step.site;
	add_sources(explainer, result,
	    (struct use){
		writer.event, result->site, ANY_INDEX, MT_FLOW_STORED, 0, 0});
	return true;
}

/* The value is read just after a load, and just before a copy or a free. */
static void
add_reading(struct explainer *explainer, struct cause *parent,
    const struct occurrence *load, struct memory_range range,
    const struct declaration *likely)
{
	GString *subject = g_string_new(NULL);
	struct value value = {.type = place_describe(subject,
				  explainer->debugger, load, range, likely),
	    .is_in_memory = true,
	    .address = range.address,
	    .time = load->time + (load->step.fact == FACT_READ)};

	if (*subject->str == '*' && skip_result_slot(explainer, parent, load))
		g_string_free(subject, true);
	else
		add_memory(
		    explainer, parent, g_string_free(subject, false), value)
		    ->used_at = load->time;
}

/* The callee may be a symbol, and is empty for a call through a pointer. */
static char *
call_text(const char *callee)
{
	GString *text = g_string_new(*callee == '\0' ? "(*pointer)" : "");

	text_callee(text, callee);
	if (!g_str_has_prefix(callee, "_Z"))
		g_string_append(text, "()");
	return g_string_free(text, false);
}

static void
add_result(struct explainer *explainer, struct cause *parent,
    const struct occurrence *exit)
{
	struct debugger *debugger = explainer->debugger;
	struct source_frame frame = frame_of_event(debugger->timeline, exit);
	const struct declaration *function = scope_function(frame.scope);
	g_autoptr(held_segment) segment =
	    timeline_segment(debugger->timeline, exit->time);
	struct value value = {
	    .type = function != NULL ? type_target(function->type) : NULL};
	bool is_traced = exit->step.kind == MT_LEAVE;
	struct cause model = {
	    call_text(is_traced ?
		    frame.name :
		    debugger_site(debugger, exit->step.site)->name),
	    .writer = {is_traced ? ORIGIN_RETURNED : ORIGIN_RETURNED_UNTRACED,
		*exit, .callee = ""}};

	if (is_traced && value.type != NULL &&
	    exit->step.size - 1 < sizeof(value.bytes)) {
		memcpy(value.bytes, step_bytes(segment, &exit->step),
		    exit->step.size);
		model.value = text_at(debugger, value, exit->time);
	}
	add_cause(explainer, parent, model, value.type)->used_at = exit->time;
}

static bool
is_optimised(const struct debugger *debugger, uint32_t site)
{
	const struct declaration *function =
	    scope_function(debugger->symbols->sites[site].declaration);

	return function == NULL ||
	    (function->flags & DECLARED_UNOPTIMISED) == 0;
}

static bool
is_run_of(
    const struct step *step, const struct activation *frame, uint32_t site)
{
	return step->kind == MT_LEAVE ?
	    frame->caller == site :
	    step->site == site && step->kind != MT_CONTENTS;
}

static bool
find_run(struct explainer *explainer, const struct use *use, uint32_t site,
    struct occurrence *run)
{
	return frame_find_earlier(explainer->debugger->timeline,
		   &use->event.frame, use->event.time, is_run_of, site, run) &&
	    run->time >= use->floor;
}

/* Returns the use of an argument at the call that made a frame. */
static bool
find_call(struct explainer *explainer, const struct use *use, uint32_t argument,
    struct use *call)
{
	*call = (struct use){
	    .index = argument, .use = MT_FLOW_ARGUMENT, .hops = use->hops + 1};
	if (!frame_find_end(explainer->debugger->timeline, &use->event.frame,
		use->event.time, BACKWARDS, &call->event) ||
	    call->event.frame.caller == 0)
		return false;
	const struct mt_site *site =
	    debugger_site(explainer->debugger, call->event.frame.caller);
	const struct mt_function *callee =
	    debugger_site(explainer->debugger, call->event.step.site)->owner;

	call->site = call->event.frame.caller;
	call->event.frame.depth--;
	/* A callback's arguments are not those of the call into the library. */
	return *site->name == '\0' || strcmp(site->name, callee->symbol) == 0 ||
	    (g_str_has_prefix(site->name, "_Z") &&
		strlen(site->name) == strlen(callee->symbol));
}

/*
 * Which edge led to a phi is not looked up. Its sources are taken to be those
 * that have run since the using site last did.
 */
static void
add_phi(struct explainer *explainer, struct cause *parent, struct use use,
    uint32_t phi)
{
	struct occurrence previous;

	if (use.floor == 0 && find_run(explainer, &use, use.site, &previous) &&
	    !is_optimised(explainer->debugger, use.site))
		use.floor = previous.time;
	use.use = MT_FLOW_PHI;
	use.index = phi;
	use.hops += HOPS_MAX / 4;
	add_sources(explainer, parent, use);
}

static bool
has_cause_at(const struct cause *parent, uint64_t time)
{
	for (unsigned i = 0; i < parent->causes->len; i++)
		if (((const struct cause *)parent->causes->pdata[i])->used_at ==
		    time)
			return true;
	return false;
}

static void
add_source(struct explainer *explainer, struct cause *parent,
    const struct use *use, const struct mt_flow *flow)
{
	struct occurrence run;
	struct use call;

	if (flow->source == MT_FROM_PHI) {
		add_phi(explainer, parent, *use, flow->from);
	} else if (flow->source == MT_FROM_ARGUMENT) {
		if (find_call(explainer, use, flow->from, &call))
			add_sources(explainer, parent, call);
	} else if (find_run(explainer, use, flow->from, &run) &&
	    !has_cause_at(parent, run.time)) {
		if (run.step.kind == MT_LOAD)
			add_reading(explainer, parent, &run,
			    (struct memory_range){
				run.step.address, run.step.size},
			    NULL);
		else
			add_result(explainer, parent, &run);
	}
}

static bool
is_flow_of(const struct mt_flow *flow, const struct use *use)
{
	return flow->use == use->use &&
	    (flow->site == use->site || use->use == MT_FLOW_PHI) &&
	    (flow->index == use->index || use->index == ANY_INDEX);
}

static void
add_sources(struct explainer *explainer, struct cause *parent, struct use use)
{
	const struct mt_function *function =
	    debugger_site(explainer->debugger, use.site)->owner;

	for (size_t i = 0;
	    function != NULL && use.hops < HOPS_MAX && i < function->flow_count;
	    i++)
		if (is_flow_of(&function->flows[i], &use))
			add_source(
			    explainer, parent, &use, &function->flows[i]);
}

/* Unoptimised code first stores its arguments, which are shown at the call. */
static void
relabel_argument(
    struct explainer *explainer, struct cause *cause, const struct use *use)
{
	struct occurrence statement;

	if (use->event.frame.caller != 0 &&
	    !frame_find_earlier(explainer->debugger->timeline,
		&use->event.frame, use->event.time, step_is_of_kind,
		MT_STATEMENT, &statement) &&
	    !is_optimised(explainer->debugger, use->site)) {
		cause->writer.origin = ORIGIN_PASSED;
		cause->site = use->event.frame.caller;
	}
}

static void
expand(struct explainer *explainer, const struct pending *pending)
{
	struct cause *cause = pending->cause;
	struct writer *writer = &cause->writer;
	struct use use = {
	    writer->event, cause->site, ANY_INDEX, MT_FLOW_STORED, 0, 0};

	if (writer->origin == ORIGIN_STORED || writer->origin == ORIGIN_PASSED)
		relabel_argument(explainer, cause, &use);
	if (cause->is_repeated)
		return;
	if (writer->origin == ORIGIN_RETURNED)
		use.use = MT_FLOW_RESULT;
	else if (writer->origin == ORIGIN_RETURNED_UNTRACED)
		use.use = MT_FLOW_ARGUMENT;
	if (writer->origin == ORIGIN_COPIED)
		add_reading(explainer, cause, &writer->reading, writer->source,
		    pending->type);
	else if (writer->event.time != 0)
		add_sources(explainer, cause, use);
}

static struct cause *
add_root(struct explainer *explainer, const char *text, GError **error)
{
	struct debugger *debugger = explainer->debugger;
	struct frame_target target =
	    debugger_target(debugger, debugger_frame(debugger));
	g_autoptr(GArray) reads =
	    g_array_new(false, false, sizeof(struct memory_range));
	struct value value;

	target.reads = reads;
	if (!evaluate_text(&target.target, text, &value, error))
		return NULL;
	if (type_is_reference(value.type))
		value = value_pointee(&target.target, &value);
	if (value.is_in_memory && value.certainty <= BYTE_LAST_SEEN)
		return add_memory(explainer, NULL, g_strdup(text), value);
	if (reads->len != 1 || value.certainty != BYTE_KNOWN ||
	    g_array_index(reads, struct memory_range, 0).size !=
		sizeof(struct bound_value)) {
		debug_set_error(error,
		    "`why` needs a variable, a member or an element, and %s is %s.",
		    text,
		    value.certainty > BYTE_LAST_SEEN ?
			certainty_name(value.certainty) :
			"none of those");
		return NULL;
	}
	return add_cause(explainer, NULL,
	    (struct cause){g_strdup(text),
		text_at(debugger, value, target.target.time),
		.writer = writer_find(debugger,
		    g_array_index(reads, struct memory_range, 0),
		    target.target.time)},
	    value.type);
}

/* Past the limit, a cause is expanded only to learn whether it has causes. */
struct cause *
why_explain(struct debugger *debugger, const char *expression, size_t limit,
    GError **error)
{
	g_autoptr(GHashTable) explained =
	    g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	struct explainer explainer = {debugger, G_QUEUE_INIT, explained, 0};
	struct cause *root = add_root(&explainer, expression, error);

	while (!g_queue_is_empty(&explainer.waiting)) {
		g_autofree struct pending *pending =
		    g_queue_pop_head(&explainer.waiting);
		bool is_full = explainer.count >= limit ||
		    debugger->timeline->is_interrupted;

		expand(&explainer, pending);
		if (!is_full)
			continue;
		pending->cause->is_cut = pending->cause->causes->len != 0;
		for (unsigned i = 0; i < pending->cause->causes->len; i++)
			g_free(g_queue_pop_tail(&explainer.waiting));
		g_ptr_array_set_size(pending->cause->causes, 0);
	}
	return root;
}
