#include <sys/socket.h>

#include <err.h>
#include <stdlib.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>

#include "pass/configure.h"
#include "pass/plugin.h"

static struct mtpass *pass;
static const char *current_source;

static void
exit_on_fatal_error(const char *reason)
{
	errx(EXIT_FAILURE, "%s: %s", current_source, reason);
}

/* Clang reads the same IR, and gives its warnings. */
static void
ignore_diagnostic(
    G_GNUC_UNUSED LLVMDiagnosticInfoRef info, G_GNUC_UNUSED void *context)
{
}

static bool
configure(const struct options *options)
{
	LLVMInstallFatalErrorHandler(exit_on_fatal_error);
	pass = pass_configure(options);
	return pass != NULL;
}

static bool
has_work(void)
{
	return mtpass_has_work(pass);
}

static bool
needs_variables(void)
{
	return mtpass_needs_variables(pass);
}

static bool
has_early_work(void)
{
	return mtpass_has_early_work(pass);
}

static char *
explain(void)
{
	return mtpass_explain(pass);
}

static LLVMContextRef
new_context(const char *source)
{
	LLVMContextRef context = LLVMContextCreate();

	current_source = source;
	LLVMContextSetDiagnosticHandler(context, ignore_diagnostic, NULL);
	return context;
}

static LLVMModuleRef
read_module(LLVMContextRef context, const char *path, char **message)
{
	LLVMMemoryBufferRef buffer;
	LLVMModuleRef module;

	if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, message) ||
	    LLVMParseIRInContext(context, buffer, &module, message))
		return NULL;
	return module;
}

static bool
verify(LLVMModuleRef module, const char *complaint)
{
	char *message;
	bool broken =
	    LLVMVerifyModule(module, LLVMReturnStatusAction, &message);

	if (broken)
		warnx("%s: %s: %s", current_source, complaint,
		    g_strchomp(message));
	LLVMDisposeMessage(message);
	return !broken;
}

static bool
accepts(const char *source, const char *path)
{
	char *message;
	LLVMModuleRef module = read_module(new_context(source), path, &message);

	return module == NULL || verify(module, "invalid IR");
}

static bool
instrument(LLVMModuleRef module, enum pass_step step)
{
	if (!(step == PASS_EARLY ? mtpass_run_early : mtpass_run)(
		pass, module)) {
		warnx("%s: %s", current_source, mtpass_error(pass));
		return false;
	}
	pass_print_warnings(pass, current_source);
	if (step == PASS_MAIN_AND_STRIP)
		LLVMStripModuleDebugInfo(module);
	return verify(module, "a bug in mtcc made invalid IR");
}

/* If the next stage has exited, it reports the cause itself. */
static void
send_module(LLVMModuleRef module, int socket)
{
	LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
	const char *next = LLVMGetBufferStart(bitcode);
	const char *end = next + LLVMGetBufferSize(bitcode);
	ssize_t sent;

	while (next < end &&
	    (sent = send(socket, next, end - next, MSG_NOSIGNAL)) > 0)
		next += sent;
	shutdown(socket, SHUT_WR);
	LLVMDisposeMemoryBuffer(bitcode);
}

static bool
run(enum pass_step step, const char *source, const char *path, int socket)
{
	LLVMContextRef context = new_context(source);
	char *message;
	LLVMModuleRef module = read_module(context, path, &message);
	bool done = module != NULL && instrument(module, step);

	if (module == NULL)
		warnx("%s: cannot read clang's IR: %s", source,
		    g_strchomp(message));
	if (done)
		send_module(module, socket);
	LLVMContextDispose(context);
	return done;
}

__attribute__((visibility("default"))) const struct pass mtcc_pass = {
    .configure = configure,
    .has_work = has_work,
    .has_early_work = has_early_work,
    .needs_variables = needs_variables,
    .supports = mtpass_supports,
    .accepts = accepts,
    .run = run,
    .explain = explain,
};
