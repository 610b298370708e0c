/* The tables of requests, and what their functions share. */
#ifndef DEBUG_REQUESTS_H
#define DEBUG_REQUESTS_H

#include "debug/console/interpreter.h"
#include "debug/dap/messages.h"
#include "debug/symbols/error.h"

struct adapter {
	FILE *output;
	int64_t sequence;
	json_object *events; /* To be sent after the response in hand. */
	const struct request *request;
	struct session *session;
	struct console *console;      /* NULL before `launch`. */
	int first_line, first_column; /* 0 or 1, as the editor counts. */
	bool stops_on_entry, is_configured, has_started, is_done;

	/* An id is an index plus one. These are emptied by each move. */
	GArray *frames;	    /* Of struct source_frame. */
	GArray *handles;    /* Of struct handle. */
	GHashTable *stacks; /* By thread, where its frames are in `frames`. */

	/* Requests for breakpoints that came before `launch`. */
	json_object *early;
	unsigned early_count; /* Of the breakpoints in them. */
};

/* What a variablesReference stands for: a frame's variables, or a value's. */
struct handle {
	struct source_frame frame;
	bool is_scope;
	struct value value;
	char *expression; /* That gives the value, or NULL. */
};

struct exchange {
	struct adapter *adapter;
	struct debugger *debugger; /* NULL before `launch`. */
	json_object *arguments;	   /* May be NULL. */
	json_object *body;	   /* Of the response. */
	int variant;
	GError **error;
};

enum request_time {
	AFTER_LAUNCH,
	AT_ANY_TIME,
	AGAIN_AT_LAUNCH /* If it comes before `launch`, it is run again then. */
};

struct adapter_request {
	const char *command;
	bool (*run)(const struct exchange *);
	int variant;
	enum request_time time;
};

/* Each ends with a row of zeros. */
extern const struct adapter_request launch_requests[], motion_requests[],
    breakpoint_requests[], variable_requests[];

/* Queues an event, and returns its body for the caller to fill. */
json_object *adapter_event(struct adapter *, const char *name);
void adapter_output(struct adapter *, const char *category, const char *text);

/* Tells the editor of a stop, and disposes of it. */
void adapter_report(struct adapter *, struct stop, const char *arrival);

void adapter_repeat_early(struct adapter *);

/*
 * Begins the run, once there is a trace and the editor has set its breakpoints.
 */
void adapter_start(struct adapter *);

/* The frame that `frameId` names, or else the selected one; NULL on error. */
const struct source_frame *exchange_frame(const struct exchange *);

/* Finds the child of the request's `variablesReference` that has a name. */
bool exchange_child(const struct exchange *, const char *name, struct value *);

void put_position(
    const struct adapter *, json_object *, const struct mt_position *);

#endif
