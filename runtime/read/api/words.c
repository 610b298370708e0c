/* The words that mttrace prints for the enumerations of <mttrace.h>. */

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

const char *
mt_sync_name(enum mt_sync_op op)
{
	static const char *const words[] = {
	    [MT_SYNC_CREATE] = "create",
	    [MT_SYNC_CREATED] = "created",
	    [MT_SYNC_START] = "start",
	    [MT_SYNC_JOIN_WAIT] = "join-wait",
	    [MT_SYNC_JOIN] = "join",
	    [MT_SYNC_RESET] = "reset",
	    [MT_SYNC_LOCK_WAIT] = "lock-wait",
	    [MT_SYNC_LOCK] = "lock",
	    [MT_SYNC_READ_LOCK_WAIT] = "read-lock-wait",
	    [MT_SYNC_READ_LOCK] = "read-lock",
	    [MT_SYNC_UNLOCK] = "unlock",
	    [MT_SYNC_WAIT] = "wait",
	    [MT_SYNC_WAKE] = "wake",
	    [MT_SYNC_SIGNAL] = "signal",
	    [MT_SYNC_GIVE_UP] = "give-up",
	    [MT_SYNC_ARRIVE] = "arrive",
	    [MT_SYNC_DEPART] = "depart",
	    [MT_SYNC_ONCE_WAIT] = "once-wait",
	    [MT_SYNC_ONCE] = "once",
	    [MT_SYNC_RELEASE] = "release",
	    [MT_SYNC_ACQUIRE] = "acquire",
	    [MT_SYNC_SEND] = "send",
	    [MT_SYNC_RECEIVE] = "receive",
	    [MT_SYNC_TEAM_FORK] = "team-fork",
	    [MT_SYNC_TEAM_START] = "team-start",
	    [MT_SYNC_TEAM_END] = "team-end",
	    [MT_SYNC_TEAM_JOIN] = "team-join",
	    [MT_SYNC_ATOMIC_WRITE] = "atomic-write",
	    [MT_SYNC_ATOMIC_READ] = "atomic-read",
	    [MT_SYNC_FENCE] = "fence",
	};

	return WORD(words, op);
}

const char *
mt_order_name(enum mt_order order)
{
	static const char *const words[] = {[MT_NOT_ATOMIC] = "",
	    [MT_RELAXED] = "relaxed",
	    [MT_ACQUIRE] = "acquire",
	    [MT_RELEASE] = "release",
	    [MT_ACQ_REL] = "acq_rel",
	    [MT_SEQ_CST] = "seq_cst"};

	return WORD(words, order);
}
