#include "base/short_name.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "base/text.h"
#include "names/names.h"

void
name_function(GString *out, const char *function, size_t width)
{
	char *brief = function_shorten(function, width);

	text_plain(out, brief != NULL ? brief : function);
	free(brief);
}

void
name_call(GString *out, const char *function, const char *arguments)
{
	size_t start = out->len;
	const char *name, *open, *close;

	name_function(out, function, MAX_NAME_WIDTH);
	name = out->str + start;
	open = function_parameters(name);
	close = *open != '\0' ? strrchr(open, ')') : NULL;
	if (close == NULL) {
		g_string_append_printf(out, "(%s)", arguments);
		return;
	}
	start = open + 1 - out->str;
	g_string_erase(out, (gssize)start, close - open - 1);
	g_string_insert(out, (gssize)start, arguments);
}

void
name_block(GString *out, const char *block)
{
	const char *suffix = strchrnul(block, '.'), *scope;
	g_autofree char *symbol = g_strndup(block, suffix - block);
	char *function = cplus_demangle(symbol, DMGL_GNU_V3 | DMGL_PARAMS);
	char *brief = function != NULL ? function_shorten(function, 0) : NULL;

	if (brief != NULL) {
		scope = g_strrstr(brief, "::");
		text_plain(out, scope != NULL ? scope + 2 : brief);
		block = suffix;
	}
	text_plain(out, block);
	free(brief);
	free(function);
}

void
text_callee(GString *out, const char *symbol)
{
	char *function = cplus_demangle(symbol, DMGL_GNU_V3 | DMGL_PARAMS);

	name_function(
	    out, function != NULL ? function : symbol, MAX_NAME_WIDTH);
	free(function);
}
