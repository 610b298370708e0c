/* libmtpass: an LLVM module in, an instrumented one out. See mtpass(3). */
#ifndef MTPASS_H
#define MTPASS_H

#include <stdbool.h>
#include <stddef.h>

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Options, which may serve any number of modules, one at a time. */
struct mtpass;

enum mtpass_logging {
	MTPASS_SLICED, /* Only what the reader cannot recompute. */
	MTPASS_PLAIN,  /* Every address. */
	MTPASS_CHECKED /* Both, and the reader reports any difference. */
};

struct mtpass *mtpass_new(void);
void mtpass_free(struct mtpass *);

/* Why the last call returned false. The options own the text. */
const char *mtpass_error(const struct mtpass *);

/* Lines that say what the last run could not record. The options own them. */
const char *mtpass_warnings(const struct mtpass *);

/* `list` is the value of --mt-trace. */
bool mtpass_set_trace(struct mtpass *, const char *list);
void mtpass_set_logging(struct mtpass *, enum mtpass_logging);
void mtpass_set_standby(struct mtpass *, bool);

/* Adds rules in the form of mtcc-rules(5). `origin` names them in messages. */
bool mtpass_add_rules(
    struct mtpass *, const char *origin, const char *text, size_t size);

/* Whether the options ask for any change to a module. */
bool mtpass_has_work(const struct mtpass *);

/* Whether modules should have full debug information, for the kind `state`. */
bool mtpass_needs_variables(const struct mtpass *);

/* Whether mtpass_run_early() must see each module before it is optimised. */
bool mtpass_has_early_work(const struct mtpass *);
bool mtpass_run_early(struct mtpass *, LLVMModuleRef);

/* Whether mtcc has a runtime for a target. Other modules are left alone. */
bool mtpass_supports(const char *triple);

/*
 * Instruments an optimised module, but for functions that already are. Source
 * positions come from its debug information, which is left in place.
 */
bool mtpass_run(struct mtpass *, LLVMModuleRef);

/* Lines that say what each rule has matched so far. The caller frees them. */
char *mtpass_explain(const struct mtpass *);

#ifdef __cplusplus
}
#endif

#endif
