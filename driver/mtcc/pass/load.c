#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/runtime.h"
#include "pass/load.h"

const struct pass *
pass_load(const struct options *options)
{
	static const struct pass *pass;
	void *plugin;

	if (pass != NULL)
		return pass;
	plugin = dlopen(installed_path("mtcc/pass.so"), RTLD_LAZY);
	if (plugin == NULL || (pass = dlsym(plugin, PASS_SYMBOL)) == NULL)
		errx(EXIT_FAILURE, "%s; reinstall mtcc", dlerror());
	if (!pass->configure(options))
		exit(EXIT_FAILURE);
	return pass;
}

bool
pass_has_work(const struct options *options)
{
	return !options_affect_pass(options) || pass_load(options)->has_work();
}

bool
pass_has_early_work(const struct options *options)
{
	return options_affect_pass(options) &&
	    pass_load(options)->has_early_work();
}

bool
pass_needs_variables(const struct options *options)
{
	return options_affect_pass(options) &&
	    pass_load(options)->needs_variables();
}

bool
pass_supports(const struct options *options, const char *triple)
{
	return strcmp(triple, MTCC_HOST_TRIPLE) == 0 ||
	    (runtime_is_installed(triple) &&
		pass_load(options)->supports(triple));
}
