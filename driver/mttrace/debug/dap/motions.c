/* The requests that move, and those for the threads and their stacks. */
#include <string.h>

#include "debug/console/reports.h"
#include "debug/dap/requests.h"
#include "debug/engine/opening.h"

struct stack_place {
	unsigned first, count;
};

static const char *
describe_stop(struct adapter *adapter, const struct stop *stop, GString *text)
{
	struct debugger *debugger = adapter->console->debugger;

	if (stop->error != NULL)
		g_string_append_printf(
		    text, "Error in the condition: %s\n", stop->error->message);
	switch (stop->reason) {
	case STOP_BREAKPOINT:
		return *stop->breakpoint->text == '\0' ? "breakpoint" :
							 "function breakpoint";
	case STOP_WATCHPOINT:
		write_change(text, debugger, stop);
		return "data breakpoint";
	case STOP_WATCH_ENDED:
		g_string_append(
		    text, "The watched variable's frame ends here.\n");
		return "data breakpoint";
	case STOP_START:
		g_string_append(text, "This is the start of the trace.\n");
		return "entry";
	case STOP_END:
		g_string_append(text, "This is the end of the trace.\n");
		return "end";
	case STOP_CRASH:
		write_crash(text, debugger);
		return "exception";
	case STOP_THREAD_ENDED:
		g_string_append(
		    text, "The thread has no more lines that way.\n");
		return NULL;
	default:
		return NULL;
	}
}

void
adapter_report(struct adapter *adapter, struct stop stop, const char *arrival)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *reason = describe_stop(adapter, &stop, text);

	g_array_set_size(adapter->frames, 0);
	g_array_set_size(adapter->handles, 0);
	g_hash_table_remove_all(adapter->stacks);
	adapter_output(adapter, "console", text->str);
	json_object *body = adapter_event(adapter, "stopped");

	put_text(body, "reason", reason != NULL ? reason : arrival);
	put_number(body, "threadId", adapter->console->debugger->thread);
	put_truth(body, "allThreadsStopped", true);
	if (text->len != 0)
		put_text(put_text(body, "text", g_strchomp(text->str)),
		    "description", text->str);
	if (stop.breakpoint != NULL)
		json_object_array_add(put_list(body, "hitBreakpointIds"),
		    json_object_new_int64(stop.breakpoint->number));
	g_clear_error(&stop.error);
}

void
adapter_start(struct adapter *adapter)
{
	if (adapter->console == NULL || !adapter->is_configured ||
	    adapter->has_started)
		return;
	struct debugger *debugger = adapter->console->debugger;
	struct stop stop = debugger_rewind(debugger);

	adapter->has_started = true;
	if (adapter->stops_on_entry) {
		debugger_go_to_main(debugger);
		stop.reason = STOP_ARRIVED;
	} else if (debugger->breakpoints->len == 0) {
		stop = debugger_go_to_end(debugger);
	} else {
		stop = debugger_move(debugger, MOTION_CONTINUE, FORWARDS, NULL);
	}
	adapter_report(adapter, stop, "entry");
}

static bool
run_motion(const struct exchange *exchange)
{
	struct debugger *debugger = exchange->debugger;
	enum motion_kind kind = exchange->variant & ~REVERSED;
	int64_t thread =
	    member_number(exchange->arguments, "threadId", debugger->thread);

	if (kind != MOTION_CONTINUE && thread != debugger->thread &&
	    !debugger_select_thread(
		debugger, CLAMP(thread, 0, UINT32_MAX), exchange->error))
		return false;
	debugger->selected = 0;
	if (exchange->variant == MOTION_CONTINUE)
		put_truth(exchange->body, "allThreadsContinued", true);
	adapter_report(exchange->adapter,
	    debugger_move(debugger, kind,
		exchange->variant & REVERSED ? BACKWARDS : FORWARDS, NULL),
	    "step");
	return true;
}

/* A move is over before the next request is read, so it is always paused. */
static bool
run_pause(const struct exchange *exchange)
{
	adapter_report(
	    exchange->adapter, (struct stop){.reason = STOP_ARRIVED}, "pause");
	return true;
}

static bool
run_threads(const struct exchange *exchange)
{
	g_autoptr(GArray) threads = exchange->debugger != NULL ?
	    debugger_threads(exchange->debugger) :
	    NULL;
	json_object *list = put_list(exchange->body, "threads");

	for (unsigned i = 0; threads != NULL && i < threads->len; i++) {
		uint32_t thread = g_array_index(threads, uint32_t, i);
		g_autofree char *name = g_strdup_printf("Thread %u", thread);

		put_text(put_number(append_object(list), "id", thread), "name",
		    name);
	}
	return true;
}

/* A thread's frames keep their ids until the next move. */
static const struct stack_place *
find_stack(const struct exchange *exchange, uint32_t thread)
{
	struct adapter *adapter = exchange->adapter;
	struct debugger *debugger = exchange->debugger;
	struct stack_place *place =
	    g_hash_table_lookup(adapter->stacks, GUINT_TO_POINTER(thread));

	if (place != NULL)
		return place;
	g_autoptr(GArray) frames = thread == debugger->thread ?
	    g_array_ref(debugger->frames) :
	    debugger_stack(debugger, thread);

	if (frames == NULL)
		return NULL;
	place =
	    g_memdup2(&(struct stack_place){adapter->frames->len, frames->len},
		sizeof(*place));
	g_array_append_vals(adapter->frames, frames->data, frames->len);
	g_hash_table_insert(adapter->stacks, GUINT_TO_POINTER(thread), place);
	return place;
}

static bool
run_stack_trace(const struct exchange *exchange)
{
	json_object *arguments = exchange->arguments;
	int64_t thread =
	    member_number(arguments, "threadId", exchange->debugger->thread);
	const struct stack_place *place =
	    find_stack(exchange, CLAMP(thread, 0, UINT32_MAX));
	int64_t start = MAX(member_number(arguments, "startFrame", 0), 0);
	int64_t levels = member_number(arguments, "levels", 0);
	json_object *list = put_list(exchange->body, "stackFrames");

	if (place == NULL)
		return debug_fail(exchange->error,
		    "That thread is not running traced code now.");
	for (int64_t n = start;
	    n < place->count && (levels <= 0 || n - start < levels); n++) {
		const struct source_frame *frame =
		    frame_in(exchange->adapter->frames, place->first + n);
		json_object *item =
		    put_number(append_object(list), "id", place->first + n + 1);

		put_position(exchange->adapter,
		    put_text(item, "name", frame->name), frame->position);
		if (frame->position == NULL)
			put_text(item, "presentationHint", "label");
	}
	put_number(exchange->body, "totalFrames", place->count);
	return true;
}

const struct source_frame *
exchange_frame(const struct exchange *exchange)
{
	const GArray *frames = exchange->adapter->frames;
	int64_t id = member_number(exchange->arguments, "frameId", INT64_MIN);

	if (id == INT64_MIN)
		return debugger_frame(exchange->debugger);
	if (id >= 1 && id <= frames->len)
		return frame_in(frames, id - 1);
	debug_set_error(exchange->error,
	    "There is no such frame; ask for the stack again.");
	return NULL;
}

static bool
run_exception_info(const struct exchange *exchange)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *name = sigabbrev_np(exchange->debugger->process->signal);

	if (!exchange->debugger->has_crash)
		return debug_fail(
		    exchange->error, "No signal killed this process.");
	g_string_printf(text, "SIG%s", name != NULL ? name : "RT");
	put_text(put_text(exchange->body, "exceptionId", text->str),
	    "breakMode", "always");
	write_crash(g_string_truncate(text, 0), exchange->debugger);
	put_text(exchange->body, "description", g_strchomp(text->str));
	return true;
}

const struct adapter_request motion_requests[] = {
    {"continue", run_motion, MOTION_CONTINUE, AFTER_LAUNCH},
    {"next", run_motion, MOTION_NEXT, AFTER_LAUNCH},
    {"stepIn", run_motion, MOTION_STEP, AFTER_LAUNCH},
    {"stepOut", run_motion, MOTION_FINISH, AFTER_LAUNCH},
    {"stepBack", run_motion, MOTION_NEXT | REVERSED, AFTER_LAUNCH},
    {"reverseContinue", run_motion, MOTION_CONTINUE | REVERSED, AFTER_LAUNCH},
    {"pause", run_pause, 0, AFTER_LAUNCH},
    {"threads", run_threads, 0, AT_ANY_TIME},
    {"stackTrace", run_stack_trace, 0, AFTER_LAUNCH},
    {"exceptionInfo", run_exception_info, 0, AFTER_LAUNCH}, {0}};
