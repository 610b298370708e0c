/* Reads and writes the messages of the Debug Adapter Protocol. */
#ifndef DEBUG_MESSAGES_H
#define DEBUG_MESSAGES_H

#include <glib.h>
#include <json.h>
#include <stdbool.h>
#include <stdio.h>

#define MESSAGE_BYTES_MAX (16 << 20)

/*
 * Returns the next message, which is an object. For one that is malformed it
 * returns NULL with an error, and reading can go on. At the end it returns NULL
 * with none.
 */
json_object *message_read(FILE *, GError **);

/* Takes the message. */
void message_write(FILE *, json_object *);

/*
 * A member that is missing, or of another type, gives NULL, "", or `otherwise`.
 */
json_object *member_of(json_object *, const char *name, json_type);
const char *member_text(json_object *, const char *name);
int64_t member_number(json_object *, const char *name, int64_t otherwise);
bool member_truth(json_object *, const char *name, bool otherwise);

/* 0 for NULL. */
size_t list_length(json_object *);

/* These return the object that they add to. Text is made valid UTF-8. */
json_object *put(json_object *, const char *name, json_object *value);
json_object *put_text(json_object *, const char *name, const char *text);
json_object *put_number(json_object *, const char *name, int64_t number);
json_object *put_truth(json_object *, const char *name, bool truth);

/* These return the empty list or object that they add. */
json_object *put_list(json_object *, const char *name);
json_object *append_object(json_object *list);

#endif
