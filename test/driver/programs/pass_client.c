/*
 * usage: pass_client BITCODE
 * Uses an installed libmtpass on a module, and frees all that it was given.
 */
#include <err.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <mtpass.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static LLVMModuleRef
read_module(LLVMContextRef context, const char *path)
{
	LLVMMemoryBufferRef bytes;
	LLVMModuleRef module;
	char *message;

	if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bytes, &message) ||
	    LLVMParseBitcodeInContext2(context, bytes, &module))
		errx(2, "%s: cannot read bitcode", path);
	LLVMDisposeMemoryBuffer(bytes);
	return module;
}

static bool
add_rule(struct mtpass *pass, const char *rule)
{
	return mtpass_add_rules(pass, "client", rule, strlen(rule));
}

int
main(int argc, char **argv)
{
	LLVMContextRef context = LLVMContextCreate();
	LLVMModuleRef module = read_module(context, argv[argc - 1]);
	struct mtpass *pass = mtpass_new();
	char *matches;

	if (add_rule(pass, "skip op=load line=0"))
		errx(1, "a faulty rule was accepted");
	if (!mtpass_set_trace(pass, "+state,pc") ||
	    !add_rule(pass, "hook fn=main leave=left values=yes") ||
	    !mtpass_run_early(pass, module) || !mtpass_run(pass, module))
		errx(1, "%s", mtpass_error(pass));
	matches = mtpass_explain(pass);
	fputs(matches, stdout);
	free(matches);
	mtpass_free(pass);
	mtpass_free(NULL);
	LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
	LLVMContextDispose(context);
	return 0;
}
