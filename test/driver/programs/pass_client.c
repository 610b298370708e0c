/* Uses an installed libmtpass on an empty module. */
#include <llvm-c/Core.h>
#include <mtpass.h>

int
main(void)
{
	struct mtpass *pass = mtpass_new();

	return !mtpass_set_trace(pass, "+value") ||
	    !mtpass_run(pass, LLVMModuleCreateWithName("empty"));
}
