#include "event_kinds.h"

#define WORD(words, index)                                      \
	((size_t)(index) < sizeof(words) / sizeof((words)[0]) ? \
		(words)[index] :                                \
		"")

const char *
mt_kind_name(enum mt_kind kind)
{
#define KIND_WORD(kind, word, traits) [kind] = (word),
	static const char *const words[] = {EVENT_KINDS(KIND_WORD)};

	return WORD(words, kind);
}

const char *
mt_how_name(enum mt_how how)
{
	static const char *const words[] = {[MT_RETURN] = "return",
	    [MT_UNWIND] = "unwind",
	    [MT_LONGJMP] = "longjmp",
	    [MT_NORETURN] = "noreturn"};

	return WORD(words, how);
}

const char *
mt_why_name(enum mt_why why)
{
	static const char *const words[] = {[MT_GAP_PAUSED] = "paused",
	    [MT_GAP_RING] = "ring",
	    [MT_GAP_LIMIT] = "limit",
	    [MT_GAP_UNWRITABLE] = "unwritable",
	    [MT_GAP_DAMAGED] = "damaged",
	    [MT_GAP_MISMATCH] = "mismatch"};

	return WORD(words, why);
}
