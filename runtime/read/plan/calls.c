#include "plan/calls.h"

#include <string.h>

#include "event_kinds.h"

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

const struct site *
site_inside_call(const struct site *call, enum mt_kind kind)
{
	for (const struct site *site = call + 1;
	    kind_has(site->about.event_kind, KIND_BY_STEP); site++)
		if (site->about.event_kind == kind &&
		    (kind == MT_SYNC || (site->about.effects & MT_INNER)))
			return site;
	return NULL;
}
