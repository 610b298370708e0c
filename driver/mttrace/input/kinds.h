/* Sets of kinds: of events, as from MT_WANT(), and of builds. */
#ifndef INPUT_KINDS_H
#define INPUT_KINDS_H

#include "mttrace.h"

/* The kinds of event that users see. */
#define NAMED_KINDS \
	((MT_WANT(MT_GAP + 1) - 1) | MT_WANT(MT_SYNC) | MT_WANT(MT_EXTERNAL))

/* The words of --mt-trace for a set of enum mt_trace_kind. Never freed. */
const char *trace_kind_names(unsigned kinds);

/* What code must be built with, for there to be events of a set of kinds. */
unsigned trace_kinds_for(unsigned wanted);

/* Those of NAMED_KINDS that are listed when the user does not choose. */
unsigned default_kinds(const struct mt_program *);

/* A set of kinds, with MT_WANT_ALL spelled out so that flags can be added. */
static inline unsigned
kinds_meant(unsigned wanted)
{
	return wanted >> 31 != 0 ? wanted & (MT_WANT(MT_CALL) - 1) : wanted;
}

#endif
