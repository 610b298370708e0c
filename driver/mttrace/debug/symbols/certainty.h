/* How much a trace says about a byte of memory, from most to least. */
#ifndef DEBUG_CERTAINTY_H
#define DEBUG_CERTAINTY_H

enum certainty {
	BYTE_KNOWN,
	/*
	 * Untraced code, or code that ran in a gap, may since have changed it.
	 */
	BYTE_LAST_SEEN,
	BYTE_UNINITIALISED,
	BYTE_UNKNOWN,
	BYTE_OPTIMISED_OUT
};

static inline const char *
certainty_name(enum certainty certainty)
{
	static const char *const names[] = {
	    "known", "last seen", "uninitialised", "unknown", "optimised out"};

	return names[certainty];
}

#endif
