#include "cli/cache_options.h"

#include <glib.h>

#include "base/message.h"
#include "cli/argument.h"

/* SIZE,WAYS,LINE. */
static struct cache_geometry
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

unsigned
argument_miss_keys(const char *text)
{
	/* In the order of enum miss_key. */
	static const char *const words[] = {
	    "line", "function", "object", "field", "caller", "stack", NULL};

	return argument_words("by", text, words);
}

struct cache_geometry
argument_tlb(const char *text)
{
	enum { MAX_ENTRIES = 1 << 20 };
	g_auto(GStrv) parts = g_strsplit(text, ",", 0);
	uint64_t entries, ways, page;

	if (g_strv_length(parts) != 3)
		fail("--tlb=%s: expected ENTRIES,WAYS,PAGE, such as 64,4,4K",
		    text);
	entries = argument_number("tlb", parts[0], 1, MAX_ENTRIES);
	ways = argument_number("tlb", parts[1], 1, MAX_ENTRIES);
	page = argument_size("tlb", parts[2]);
	if (entries % ways != 0)
		fail("--tlb=%s: the entries must be a multiple of the ways",
		    text);
	if (page < 1024 || page > UINT64_C(1) << 40 || (page & (page - 1)) != 0)
		fail(
		    "--tlb=%s: the page size must be a power of two, from 1K to 1024G",
		    text);
	return (struct cache_geometry){entries * page, ways, page};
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
