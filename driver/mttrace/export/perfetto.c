/* A timeline of calls, in the JSON Trace Event Format that Perfetto opens. */
#include "analysis/flow/call_walk.h"
#include "base/message.h"
#include "base/output_file.h"
#include "base/text.h"
#include "export/export.h"
#include "export/perfetto_locks.h"

#define NS_PER_US 1000
#define FIRST_HANDLER_TRACK 1000000

struct timeline {
	const struct groups *functions;
	GString *out;
	GString **names; /* By function, as JSON. */
	bool is_timed, any;
	uint64_t origin; /* The time that is shown as 0. */
	uint64_t steps;	 /* Stands for time, where none was recorded. */
	const struct mt_process *process;
	GHashTable *tracks;  /* By stream. */
	GHashTable *threads; /* Those whose number a track has taken. */
};

static void
name_track(struct timeline *timeline, const char *what, uint32_t track,
    const char *name)
{
	g_string_append_printf(timeline->out,
	    "%s\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"%s_name\",\"args\":{\"name\":",
	    timeline->any ? "," : "", timeline->process->pid, track, what);
	text_json(timeline->out, name);
	text_literal(timeline->out, "}}");
	timeline->any = true;
}

static void
begin_process(struct timeline *timeline, const struct mt_process *process)
{
	g_autofree char *name = g_strconcat(process->command,
	    timeline->is_timed ? "" : " (order of calls, not time)", NULL);

	timeline->process = process;
	g_hash_table_remove_all(timeline->tracks);
	g_hash_table_remove_all(timeline->threads);
	name_track(timeline, "process", 0, name);
}

/* Frames nest only within a stream, so a signal handler's has its own track. */
static uint32_t
track_of(struct timeline *timeline, const struct call_step *step)
{
	void *stream = GUINT_TO_POINTER(step->stream);
	g_autofree char *name = NULL;
	uint32_t track;

	if (step->process != timeline->process)
		begin_process(timeline, step->process);
	track = GPOINTER_TO_UINT(g_hash_table_lookup(timeline->tracks, stream));
	if (track != 0)
		return track;
	track = g_hash_table_add(
		    timeline->threads, GUINT_TO_POINTER(step->thread)) ?
	    step->thread :
	    FIRST_HANDLER_TRACK + step->stream;
	name = g_strdup_printf("thread %u%s", step->thread,
	    track == step->thread ? "" : ", signal handler");
	name_track(timeline, "thread", track, name);
	g_hash_table_insert(timeline->tracks, stream, GUINT_TO_POINTER(track));
	return track;
}

static void
append_time(struct timeline *timeline, const struct call_step *step)
{
	uint64_t time = MAX(step->time, step->process->start_time);
	uint64_t ns = timeline->is_timed ? time - timeline->origin :
					   NS_PER_US * timeline->steps++;
	const char fraction[] = {
	    '.', '0' + ns / 100 % 10, '0' + ns / 10 % 10, '0' + ns % 10};

	text_decimal(timeline->out, ns / NS_PER_US);
	text_append(timeline->out, fraction, sizeof(fraction));
}

/* Writes an event up to the value of its name. */
static GString *
begin_event(struct timeline *timeline, const struct call_step *step, char phase)
{
	uint32_t track = track_of(timeline, step);
	GString *out = timeline->out;

	output_stream(out);
	text_literal(out, ",\n{\"ph\":\"");
	text_append(out, &phase, 1);
	text_literal(out, "\",\"pid\":");
	text_decimal(out, step->process->pid);
	text_literal(out, ",\"tid\":");
	text_decimal(out, track);
	text_literal(out, ",\"ts\":");
	append_time(timeline, step);
	text_literal(out, ",\"name\":");
	return out;
}

static void
append_function(struct timeline *timeline, uint32_t function)
{
	GString **name = &timeline->names[function];

	if (*name == NULL)
		text_json(*name = g_string_new(NULL),
		    timeline->functions->positions[function]->function);
	text_append(timeline->out, (*name)->str, (*name)->len);
}

static void
append_detail(GString *out, const char *key, const char *text)
{
	g_string_append_printf(out, ",\"args\":{\"%s\":", key);
	text_json(out, text);
	text_literal(out, "}");
}

static void
begin_call(void *context, const struct call_step *step)
{
	struct timeline *timeline = context;
	GString *out;

	if (!step->span->passes[step->call->site])
		return;
	step->call->data = timeline;
	out = begin_event(timeline, step, 'B');
	append_function(timeline, step->call->function);
	if (step->event->flags & MT_HAS_DATA) {
		g_autoptr(GString) arguments = g_string_new(NULL);

		text_arguments(arguments, step->span->batch, step->event);
		append_detail(out, "arguments", arguments->str);
	}
	text_literal(out, "}");
}

static void
append_outcome(
    GString *out, const struct mt_batch *batch, const struct mt_event *leave)
{
	struct mt_value value;

	if (leave->code != MT_RETURN) {
		append_detail(out, "how", mt_how_name(leave->code));
	} else if (mt_result(batch, leave, &value)) {
		g_autoptr(GString) result = g_string_new(NULL);

		text_value(result, &value);
		append_detail(out, "result", result->str);
	}
}

static void
end_call(void *context, const struct call_step *step)
{
	struct timeline *timeline = context;
	GString *out;

	if (step->call->data == NULL)
		return;
	out = begin_event(timeline, step, 'E');
	append_function(timeline, step->call->function);
	if (step->event != NULL && step->event->kind == MT_LEAVE)
		append_outcome(out, step->span->batch, step->event);
	text_literal(out, "}");
}

static void
add_instant(void *context, const struct call_step *step)
{
	const struct mt_event *event = step->event;
	GString *out = begin_event(context, step, 'i');

	if (event->kind == MT_MARK)
		text_json(out, mt_label(step->span->batch, event));
	else if (event->kind == MT_SIGNAL)
		text_json(out, strsignal(event->code));
	else
		g_string_append_printf(
		    out, "\"gap: %s\"", mt_why_name(event->code));
	text_literal(out, ",\"s\":\"t\"}");
}

bool
export_perfetto(struct session *session)
{
	static const struct call_visitor visitor = {
	    .wanted = MT_WANT(MT_SIGNAL),
	    .begin = begin_call,
	    .end = end_call,
	    .other = add_instant};
	const struct mt_program *program = session->program;
	struct groups *functions = groups_new(program, GROUP_BY_FUNCTION);
	g_autoptr(GHashTable) tracks = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
	g_autofree GString **names = g_new0(GString *, site_capacity(program));
	struct timeline timeline = {.functions = functions,
	    .out = output_stream_begin(),
	    .names = names,
	    .is_timed = program->kinds & MT_TRACE_TIME,
	    .origin = program->processes[0]->start_time,
	    .tracks = tracks,
	    .threads = threads};

	text_literal(
	    timeline.out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
	analysis_run(
	    session, call_walk_new(session, functions, &visitor, &timeline));
	perfetto_add_locks(
	    session, timeline.out, timeline.origin, &timeline.any);
	text_literal(timeline.out, "\n]}\n");
	output_stream_end(timeline.out);
	if (timeline.any && !timeline.is_timed)
		notice(
		    "warning: this timeline shows only the order of calls; for times, rebuild with --mt-trace=+time");
	for (size_t i = 0; i < functions->count; i++)
		if (names[i] != NULL)
			g_string_free(names[i], true);
	groups_free(functions);
	return timeline.any;
}
