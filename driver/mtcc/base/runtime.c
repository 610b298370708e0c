#include "base/runtime.h"

#include <string.h>

#include "base/files.h"

static bool
is_this_processor(const char *triple)
{
	return strncmp(triple, MTCC_HOST_TRIPLE,
		   strcspn(MTCC_HOST_TRIPLE, "-") + 1) == 0;
}

const char *
runtime_run_path(const char *triple)
{
	return installed_path(is_this_processor(triple) ?
		"mtcc" :
		g_strdup_printf(
		    "mtcc/%.*s", (int)strcspn(triple, "-"), triple));
}

const char *
runtime_path(const char *triple, const char *name)
{
	return is_this_processor(triple) ?
	    installed_path(name) :
	    g_build_filename(runtime_run_path(triple), name, NULL);
}

bool
runtime_is_installed(const char *triple)
{
	return is_this_processor(triple) ||
	    file_is_regular(runtime_path(triple, "libmtccrt.so"));
}
