/* Runs libmtpass inside opt or clang, with the options of MTCC_FLAGS. */
#ifndef PLUGIN_STAGES_H
#define PLUGIN_STAGES_H

#include <stdbool.h>

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

enum stage {
	STAGE_EARLY = 1 << 0, /* Adds enter and leave hooks. */
	STAGE_MAIN = 1 << 1
};

/* Returns NULL, or else why it failed. `stages` is a set of enum stage. */
const char *stages_run(unsigned stages, LLVMModuleRef);

/* Whether it is mtcc that has given clang the plug-in. */
bool stages_serve_driver(void);

#ifdef __cplusplus
}
#endif

#endif
