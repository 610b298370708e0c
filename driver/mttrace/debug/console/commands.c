#include "debug/console/commands.h"

#include <string.h>

#include "debug/expression/operators.h"

char *
take_word(const char **text)
{
	size_t length = strcspn(*text, SPACES);
	char *word = g_strndup(*text, length);

	*text += length + strspn(*text + length, SPACES);
	return word;
}

char *
split_condition(const char *text, const char **condition)
{
	bool is_quoted = false;
	const char *at = text;

	for (; *at != '\0'; at++) {
		is_quoted ^= *at == '"';
		if (!is_quoted && (at == text || g_ascii_isspace(at[-1])) &&
		    g_str_has_prefix(at, "if") &&
		    (at[2] == '(' || g_ascii_isspace(at[2])))
			break;
	}
	*condition = *at != '\0' ? at + 2 + strspn(at + 2, SPACES) : at;
	return g_strchomp(g_strndup(text, at - text));
}

struct frame_target
call_target(const struct call *call)
{
	return debugger_target(call->debugger, debugger_frame(call->debugger));
}

bool
call_number(const struct call *call, const char *text, int64_t *number)
{
	struct frame_target target = call_target(call);
	struct value value;
	struct number read;

	if (*text == '\0')
		return true;
	if (!evaluate_text(&target.target, text, &value, call->error) ||
	    !operand_read(&target.target, &value, &read, call->error))
		return false;
	*number = (int64_t)read.integer;
	return !read.is_real ||
	    debug_fail(call->error, "%s is not an integer.", text);
}
