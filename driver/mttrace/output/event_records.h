/* Events for programs to read: a JSON object or a CSV row for each. */
#ifndef OUTPUT_EVENT_RECORDS_H
#define OUTPUT_EVENT_RECORDS_H

#include <glib.h>

#include "mttrace.h"

/* X(NAME, name, type), in the order of CSV's columns and of writing. */
/* clang-format off */
#define FIELDS(X) \
	X(KIND, kind, TEXT) \
	X(PID, pid, NUMBER) \
	X(THREAD, thread, NUMBER) \
	X(FUNCTION, function, TEXT) \
	X(FILE, file, TEXT) \
	X(LINE, line, NUMBER) \
	X(INLINED_IN, inlined_in, TEXT) \
	X(INLINED_FILE, inlined_file, TEXT) \
	X(INLINED_LINE, inlined_line, NUMBER) \
	X(ADDRESS, address, ADDRESS) \
	X(SIZE, size, NUMBER) \
	X(VALUE, value, TEXT) \
	X(PC, pc, ADDRESS) \
	X(ATOMIC, atomic, FLAG) \
	X(UNCERTAIN, uncertain, FLAG) \
	X(FROM, from, TEXT) \
	X(TO, to, TEXT) \
	X(TO_LINE, to_line, NUMBER) \
	X(TIME, time, NUMBER) \
	X(ARGS, args, TEXT) \
	X(HOW, how, TEXT) \
	X(OPCODE, opcode, TEXT) \
	X(OPERANDS, operands, TEXT) \
	X(SIGNAL, signal, NUMBER) \
	X(LABEL, label, TEXT) \
	X(WHY, why, TEXT) \
	X(OP, op, TEXT) \
	X(ORDER, order, TEXT) \
	X(TEXT, text, TEXT) \
	X(EVENT, event, TEXT) \
	X(CALLEE, callee, TEXT) \
	/* New fields go here. */
/* clang-format on */

enum field {
#define FIELD_ENUM(upper, lower, type) FIELD_##upper,
	FIELDS(FIELD_ENUM) FIELD_COUNT
};

enum cell_type { CELL_TEXT, CELL_NUMBER, CELL_ADDRESS, CELL_FLAG };

extern const struct event_field {
	const char *name;
	enum cell_type type;
} event_fields[FIELD_COUNT];

enum record_syntax {
	SYNTAX_JSON,
	SYNTAX_CSV,
	SYNTAX_CELLS /* CSV's cells with no escapes, and a NUL between each two.
		      */
};

/* Appends CSV's header at once, and all else later, to `out`. */
struct event_records *event_records_new(
    const struct mt_program *, enum record_syntax, GString *out);
void event_records_free(struct event_records *);

void event_records_add(
    struct event_records *, const struct mt_batch *, const struct mt_event *);

#endif
