#include "stages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

#include "pass/configure.h"

/* On any error or warning, the driver reruns the job in stages to report it. */
static const char *
finish_for_driver(
    const struct mtpass *pass, LLVMModuleRef module, const char *request)
{
	if (strcmp(request, DRIVER_STRIPS) == 0)
		LLVMStripModuleDebugInfo(module);
	if (*mtpass_warnings(pass) != '\0')
		return mtpass_warnings(pass);
	return LLVMVerifyModule(module, LLVMReturnStatusAction, NULL) ?
	    "invalid IR" :
	    NULL;
}

static const char *
run(struct mtpass *pass, const struct options *options, unsigned stages,
    LLVMModuleRef module)
{
	if ((stages & STAGE_EARLY) != 0 && !mtpass_run_early(pass, module))
		return mtpass_error(pass);
	if ((stages & STAGE_MAIN) == 0 || !mtpass_has_work(pass))
		return NULL;
	if (!mtpass_run(pass, module))
		return mtpass_error(pass);
	if (stages_serve_driver())
		return finish_for_driver(pass, module, getenv(DRIVER_VARIABLE));
	pass_print_warnings(pass, LLVMGetSourceFileName(module, &(size_t){0}));
	if (options->explain) {
		g_autofree char *lines = mtpass_explain(pass);

		fputs(lines, stderr);
	}
	return NULL;
}

/* A linker's threads may each bring a module, and options serve one at once. */
const char *
stages_run(unsigned stages, LLVMModuleRef module)
{
	static GMutex lock;
	static const struct options *options;
	static struct mtpass *pass;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	if (options == NULL) {
		options = options_read((char *[]){"mtcc", NULL});
		pass = pass_configure(options);
	}
	if (pass == NULL)
		return "MTCC_FLAGS cannot be used";
	return g_intern_string(run(pass, options, stages, module));
}

bool
stages_serve_driver(void)
{
	return getenv(DRIVER_VARIABLE) != NULL;
}
