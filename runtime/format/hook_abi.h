/* What hooked code and the runtime expect of each other. */
#ifndef FORMAT_HOOK_ABI_H
#define FORMAT_HOOK_ABI_H

#include <stdint.h>
#include <unwind.h>

#include "mtcc.h"

struct abi_site {
	struct mtcc_site site;
	const void *pc;
};

struct abi_hook {
	void (*function)(void); /* NULL if nothing defines it. */
	const char *name;	/* NULL if the rule gives none. */
};

/* What one rule does at one function, or at one call that it wraps. */
struct abi_pair {
	const struct mtcc_site *site;
	struct abi_hook enter, leave;
	/*
	 * A call is wrapped only if its callee has no such hooks of its own.
	 * Those that have are listed, by these keys, in ELF notes.
	 */
	uint64_t key;
};

/* The runtime replaces a wrapped call's key with one of these. */
enum { KEY_APPLIES, KEY_REDUNDANT };

#define HOOK_NOTE_NAME "mtcc"
#define HOOK_NOTE_TYPE 1

/*
 * The initial-exec thread-local __mtcc_hook_gate holds one of these, or else
 * the address of errno, which means that a hook may run.
 */
enum { GATE_UNSET, GATE_SHUT };

/* Calls an access or branch hook when the inline code cannot. */
void __mtcc_hook_call(
    const struct abi_hook *, const void *, const void *, size_t);

/*
 * `frame` is the frame pointer, which inlined functions share, or NULL if
 * there is no leave hook. Returns the token for __mtcc_hook_leave(), or 0.
 */
uint64_t __mtcc_hook_enter(struct abi_pair *, const void *frame);
void __mtcc_hook_leave(uint64_t token);

/*
 * The same, for a rule with values=yes. Each character of `types` is '0' plus
 * an enum mtcc_type, and a uint64_t follows for each.
 */
uint64_t __mtcc_hook_enter_with(
    struct abi_pair *, const void *frame, const char *types, ...);
void __mtcc_hook_leave_with(uint64_t token, const char *types, ...);

/* Landing pads and setjmp() end the calls that began after a mark. */
uint64_t __mtcc_hook_mark(void);
void __mtcc_hook_caught(uint64_t mark, const void *frame);
void __mtcc_hook_landed(uint64_t mark, const void *frame);

/* These come before calls that jump, like longjmp(), or end the process. */
void __mtcc_hook_jump(const void *buffer);
void __mtcc_hook_exit(int skips_exit_handlers);

/* The personality routine of hooked frames. The last two may be NULL. */
_Unwind_Reason_Code __mtcc_hook_unwind(int version, _Unwind_Action,
    _Unwind_Exception_Class, struct _Unwind_Exception *,
    struct _Unwind_Context *, _Unwind_Personality_Fn original,
    _Unwind_Word (*get_register)(struct _Unwind_Context *, int));

#endif
