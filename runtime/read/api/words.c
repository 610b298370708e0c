#include <mttrace.h>

#define WORD(words, index)                                      \
	((size_t)(index) < sizeof(words) / sizeof((words)[0]) ? \
		(words)[index] :                                \
		"")

const char *
mt_kind_name(enum mt_kind kind)
{
	static const char *const words[] = {[MT_LOAD] = "load",
	    [MT_STORE] = "store",
	    [MT_BRANCH] = "branch",
	    [MT_ENTER] = "enter",
	    [MT_LEAVE] = "leave",
	    [MT_ALLOC] = "alloc",
	    [MT_FREE] = "free",
	    [MT_OP] = "op",
	    [MT_SELECT] = "select",
	    [MT_SIGNAL] = "signal",
	    [MT_MARK] = "mark",
	    [MT_GAP] = "gap",
	    [MT_JUMP] = "jump",
	    [MT_PUSH] = "push",
	    [MT_POP] = "pop",
	    [MT_CALL] = "call"};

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
