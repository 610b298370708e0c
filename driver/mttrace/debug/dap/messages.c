#include "debug/dap/messages.h"

#include <string.h>

#include "debug/symbols/error.h"

#define LENGTH_HEADER "content-length:"
#define HEADER_BYTES_MAX 1024

/*
 * Keeps the end of a long line, since a header may follow a message's remains.
 */
static bool
read_line(FILE *input, GString *line)
{
	int byte;

	g_string_truncate(line, 0);
	while ((byte = getc(input)) != EOF && byte != '\n') {
		if (line->len == HEADER_BYTES_MAX)
			g_string_erase(line, 0, HEADER_BYTES_MAX / 2);
		if (byte != '\r')
			g_string_append_c(line,
			    byte != 0 ? g_ascii_tolower((char)byte) : ' ');
	}
	return byte != EOF;
}

/* Returns false at the end of the input, or with an error. */
static bool
read_headers(FILE *input, guint64 *length, GError **error)
{
	g_autoptr(GString) line = g_string_new(NULL);
	bool has_header = false, has_length = false;

	while (read_line(input, line)) {
		char *found = g_strrstr(line->str, LENGTH_HEADER);

		if (line->len == 0 && has_header)
			return has_length ||
			    debug_fail(error,
				"A message needs a Content-Length of at most %d.",
				MESSAGE_BYTES_MAX);
		has_header |= line->len != 0;
		if (found != NULL)
			has_length = g_ascii_string_to_unsigned(
			    g_strstrip(found + strlen(LENGTH_HEADER)), 10, 0,
			    MESSAGE_BYTES_MAX, length, NULL);
	}
	return false;
}

json_object *
message_read(FILE *input, GError **error)
{
	guint64 length = 0;

	if (!read_headers(input, &length, error))
		return NULL;
	g_autofree char *body = g_malloc0(length + 1);
	enum json_tokener_error problem;

	if (fread(body, 1, length, input) != length)
		return NULL;
	json_object *message = json_tokener_parse_verbose(body, &problem);

	if (json_object_is_type(message, json_type_object))
		return message;
	json_object_put(message);
	debug_set_error(error, "A message must be a JSON object: %s.",
	    problem != json_tokener_success ? json_tokener_error_desc(problem) :
					      "this is another value");
	return NULL;
}

void
message_write(FILE *output, json_object *message)
{
	size_t length;
	const char *text = json_object_to_json_string_length(message,
	    JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE, &length);

	fprintf(output, "Content-Length: %zu\r\n\r\n%s", length, text);
	fflush(output);
	json_object_put(message);
}

json_object *
member_of(json_object *object, const char *name, json_type type)
{
	json_object *member = NULL;

	json_object_object_get_ex(object, name, &member);
	return json_object_is_type(member, type) ? member : NULL;
}

const char *
member_text(json_object *object, const char *name)
{
	json_object *member = member_of(object, name, json_type_string);

	return member != NULL ? json_object_get_string(member) : "";
}

int64_t
member_number(json_object *object, const char *name, int64_t otherwise)
{
	json_object *member = member_of(object, name, json_type_int);

	return member != NULL ? json_object_get_int64(member) : otherwise;
}

bool
member_truth(json_object *object, const char *name, bool otherwise)
{
	json_object *member = member_of(object, name, json_type_boolean);

	return member != NULL ? json_object_get_boolean(member) : otherwise;
}

size_t
list_length(json_object *list)
{
	return list != NULL ? json_object_array_length(list) : 0;
}

json_object *
put(json_object *object, const char *name, json_object *value)
{
	json_object_object_add(object, name, value);
	return object;
}

json_object *
put_text(json_object *object, const char *name, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	return put(object, name, json_object_new_string(valid));
}

json_object *
put_number(json_object *object, const char *name, int64_t number)
{
	return put(object, name, json_object_new_int64(number));
}

json_object *
put_truth(json_object *object, const char *name, bool truth)
{
	return put(object, name, json_object_new_boolean(truth));
}

json_object *
put_list(json_object *object, const char *name)
{
	json_object *list = json_object_new_array();

	put(object, name, list);
	return list;
}

json_object *
append_object(json_object *list)
{
	json_object *object = json_object_new_object();

	json_object_array_add(list, object);
	return object;
}
