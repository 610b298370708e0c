/* The rules of mtcc-rules(5): parsed, and matched against code. */
#ifndef PASSLIB_RULES_H
#define PASSLIB_RULES_H

#include <stdbool.h>
#include <stddef.h>

#include <glib.h>

#include "debuginfo/position.h"
#include "rules/rule.h"

struct rules;

struct rules *rules_new(void);
void rules_free(struct rules *);

/* On a mistake adds nothing, and puts "ORIGIN:LINE: cause" in `error`. */
bool rules_parse(struct rules *, const char *origin, const char *text,
    size_t size, GString *error);

/* Whether any rule can make code record, whatever --mt-trace says. */
bool rules_add_recording(const struct rules *);

/*
 * What to record at a position, as enum mt_trace_kind, where --mt-trace asks
 * for `kinds`. `opcode` is NULL for a function's entry and exits.
 */
unsigned rules_kinds(struct rules *, const struct position *,
    const char *opcode, unsigned kinds);

bool rules_have_hook(const struct rules *, enum hook_type);

/*
 * The rules, in order, that put a hook of a type at a position. HOOK_ENTER
 * stands for HOOK_LEAVE too. The caller frees the array, but not the rules.
 */
GPtrArray *rules_hooks(struct rules *, const struct position *,
    const char *opcode, enum hook_type);

/*
 * Returns the rules that wrap a call to a function with no body. `call` has the
 * callee's names and the caller's file and line, and need not be interned.
 */
GPtrArray *rules_wrappers(struct rules *, const struct position *call);

/* These surround the work on a module. Its positions must outlast them. */
void rules_begin_module(struct rules *, LLVMModuleRef);
void rules_end_module(struct rules *);

bool rules_have_allocators(const struct rules *);

/* The `allocator` and `deallocator` rules for a function, in a new array. */
GPtrArray *rules_allocators(struct rules *, const struct position *function);

/* Tells rules_explain() that one of those has been applied to the function. */
void rules_note_allocator(
    struct rules *, const struct position *function, const struct rule *);

/* Appends a line for each rule, which lists what it has matched. */
void rules_explain(const struct rules *, GString *lines);

#endif
