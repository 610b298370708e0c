/* Writes frames, places and stops, in the forms that gdb has for them. */
#ifndef DEBUG_REPORTS_H
#define DEBUG_REPORTS_H

#include "debug/console/console.h"

/* Writes "f (x=1) at a.c:7", and no newline. */
void write_frame(GString *, struct debugger *, const struct source_frame *);

/* Writes "a.c:7". */
void write_position(GString *, const struct mt_position *);

/*
 * Writes a line of the position's file. Returns false if there is no such line.
 */
bool write_source_line(GString *, const struct mt_position *, unsigned line);

/* Writes the selected frame's line of source, after the frame if asked. */
void write_place(struct console *, bool with_frame);

/* Says what is being debugged, and where it has opened. */
void console_greet(struct console *);

/* Writes a line that says what killed the process. */
void write_crash(GString *, struct debugger *);

/* Writes a watchpoint's old and new values, where it has just stopped. */
void write_change(GString *, struct debugger *, const struct stop *);

/* `before` is the innermost frame that it moved from. Disposes of the stop. */
void report_stop(
    struct console *, struct stop, const struct source_frame *before);

const char *watch_title(const struct watch *);

#endif
