#include "plan/calls.h"

#include <string.h>

/* Plans of format 1 do not flag the calls that mtcc itself added. */
bool
call_is_internal(const struct site *call)
{
	const char *name = call->about.name;

	return (call->flags & SITE_INTERNAL) != 0 ||
	    strncmp(name, "__mtcc_", strlen("__mtcc_")) == 0 ||
	    strncmp(name, "mtcc_", strlen("mtcc_")) == 0;
}

bool
is_callback(const struct site *call, const struct function *entered)
{
	return *call->about.name != '\0' && !entered->has_alias &&
	    strcmp(entered->symbol, call->about.name) != 0;
}
