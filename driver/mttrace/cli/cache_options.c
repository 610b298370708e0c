#include "cli/cache_options.h"

#include <glib.h>

#include "base/message.h"
#include "cli/argument.h"

struct cache_geometry
argument_geometry(const char *option, const char *text)
{
	g_auto(GStrv) parts = g_strsplit(text, ",", 0);

	if (g_strv_length(parts) != 3)
		fail("--%s=%s: expected SIZE,WAYS,LINE, such as 32K,8,64",
		    option, text);

	struct cache_geometry geometry;

	geometry.size = argument_size(option, parts[0]);
	geometry.ways = argument_number(option, parts[1], 1, UINT32_MAX);
	geometry.line = argument_size(option, parts[2]);

	const char *fault = cache_geometry_fault(&geometry);

	if (fault != NULL)
		fail("--%s=%s: %s", option, text, fault);
	return geometry;
}

void
argument_caches(const char *const given[CACHE_LEVELS],
    struct cache_geometry geometry[CACHE_LEVELS])
{
	static const char *const options[CACHE_LEVELS] = {"l1", "l2", "llc"};

	cache_geometry_of_host(geometry);
	for (unsigned n = 0; n < CACHE_LEVELS; n++)
		if (given[n] != NULL)
			geometry[n] = argument_geometry(options[n], given[n]);
}

uint64_t
argument_line_size(const char *text)
{
	if (text == NULL) {
		struct cache_geometry host[CACHE_LEVELS];

		cache_geometry_of_host(host);
		return host[CACHE_L1].line;
	}

	uint64_t size = argument_size("line-size", text);
	const char *fault =
	    cache_geometry_fault(&(struct cache_geometry){size, 1, size});

	if (fault != NULL)
		fail("--line-size=%s: %s", text, fault);
	return size;
}
