#include "debug/symbols/error.h"

void
debug_set_error(GError **error, const char *format, ...)
{
	va_list arguments;

	if (error == NULL || *error != NULL)
		return;
	va_start(arguments, format);
	*error = g_error_new_valist(
	    g_quark_from_static_string("debug"), 0, format, arguments);
	va_end(arguments);
}
