/*
 * What the reader knows about each kind of event. To add a kind, put it at the
 * end of enum mt_kind and give it a row here.
 */
#ifndef FORMAT_EVENT_KINDS_H
#define FORMAT_EVENT_KINDS_H

#include <mttrace.h>

enum kind_trait {
	KIND_BY_STEP = 1 << 0, /* A plan's step or a RECORD_EVENT makes it. */
	KIND_NEEDS_SIZE = 1 << 1,    /* With a size of 0, there is no event. */
	KIND_NEEDS_ADDRESS = 1 << 2, /* The same, with an address of 0. */
	KIND_HAS_EDGE = 1 << 3
};

/* X(kind, the word that mttrace prints, traits) */
/* clang-format off */
#define EVENT_KINDS(X) \
	X(MT_LOAD, "load", KIND_BY_STEP | KIND_NEEDS_SIZE) \
	X(MT_STORE, "store", KIND_BY_STEP | KIND_NEEDS_SIZE) \
	X(MT_BRANCH, "branch", KIND_BY_STEP | KIND_HAS_EDGE) \
	X(MT_ENTER, "enter", 0) \
	X(MT_LEAVE, "leave", 0) \
	X(MT_ALLOC, "alloc", KIND_BY_STEP | KIND_NEEDS_ADDRESS) \
	X(MT_FREE, "free", KIND_BY_STEP | KIND_NEEDS_ADDRESS) \
	X(MT_OP, "op", KIND_BY_STEP) \
	X(MT_SELECT, "select", KIND_BY_STEP) \
	X(MT_SIGNAL, "signal", 0) \
	X(MT_MARK, "mark", 0) \
	X(MT_GAP, "gap", 0) \
	X(MT_JUMP, "jump", KIND_BY_STEP | KIND_HAS_EDGE) \
	X(MT_PUSH, "push", 0) \
	X(MT_POP, "pop", 0) \
	X(MT_CALL, "call", 0) \
	X(MT_EXTERNAL, "external", 0) \
	X(MT_PREFETCH, "prefetch", KIND_BY_STEP) \
	X(MT_BLOCK, "block", 0) \
	X(MT_SYNC, "sync", KIND_BY_STEP | KIND_NEEDS_SIZE) \
	X(MT_BOUND, "bound", KIND_BY_STEP | KIND_NEEDS_SIZE) \
	X(MT_REFERENCE, "reference", 0) \
	X(MT_STATEMENT, "statement", KIND_BY_STEP) \
	X(MT_BINDING, "binding", KIND_BY_STEP) \
	X(MT_CONTENTS, "contents", 0) \
	X(MT_CLOCK, "clock", 0) \
	X(MT_REGION, "region", KIND_BY_STEP | KIND_NEEDS_ADDRESS) \
	/* New kinds go here. */
/* clang-format on */

/* A kind that is newer than this reader has no traits. */
static inline bool
kind_has(uint32_t kind, enum kind_trait trait)
{
#define KIND_TRAITS(kind, word, traits) [kind] = (traits),
	static const uint8_t traits[MT_KIND_COUNT] = {EVENT_KINDS(KIND_TRAITS)};

	return kind < MT_KIND_COUNT && (traits[kind] & trait) != 0;
}

_Static_assert(MT_WANT(MT_KIND_COUNT) <= MT_WANT_OPEN_FRAMES,
    "the top bits of a mask of kinds are taken");

/* The kinds of the first release, which are all that its clients know. */
#define FIRST_KINDS (MT_WANT(MT_CALL) - 1)

static inline bool
kind_is_access(uint32_t kind)
{
	return kind == MT_LOAD || kind == MT_STORE;
}

#endif
