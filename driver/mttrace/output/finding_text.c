/* The sentences that describe findings. */
#include <string.h>

#include "base/short_name.h"
#include "base/text.h"
#include "output/event_detail.h"
#include "output/findings.h"

/* The library function that made an access, or NULL for the program's own. */
static const char *
function_of(const struct snapshot *at)
{
	static const char *const builtins[] = {"memcpy", "memmove", "memset"};
	const char *name = snapshot_site(at)->name;

	if (g_str_has_prefix(name, "llvm.")) {
		for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
			if (g_str_has_prefix(
				name + strlen("llvm."), builtins[i]))
				return builtins[i];
		return NULL;
	}
	return *name == '\0' || strcmp(name, "load") == 0 ||
		strcmp(name, "store") == 0 || strcmp(name, "atomicrmw") == 0 ||
		strcmp(name, "cmpxchg") == 0 || strcmp(name, "call") == 0 ?
	    NULL :
	    name;
}

static void
append_function(GString *out, const struct snapshot *at, const char *otherwise)
{
	const char *name = function_of(at);

	text_callee(out, name != NULL ? name : otherwise);
}

static void
append_access(GString *out, const struct snapshot *at)
{
	if (at->event.kind == MT_FREE) {
		append_function(out, at, "free");
		return;
	}
	g_string_append_printf(out, "%s%s of ",
	    at->event.flags & MT_ATOMIC ? "atomic " : "",
	    mt_kind_name(at->event.kind));
	text_byte_count(out, at->event.size);
	if (function_of(at) != NULL) {
		g_string_append(out, " by ");
		append_function(out, at, "");
	}
}

/* "buffer", "node.name[] in heap at a.c:7" or "a block". */
static void
append_name(GString *out, const struct finding *finding)
{
	const char *object =
	    finding->object != NULL ? object_brief(finding->object) : NULL;

	if (finding->field != NULL)
		text_plain(out, finding->field);
	if (object == NULL && finding->field == NULL)
		g_string_append(out, "memory");
	if (object == NULL ||
	    (finding->field != NULL && strcmp(finding->field, object) == 0))
		return;
	g_string_append(out, finding->field != NULL ? " in " : "");
	text_plain(out, object);
}

static void
append_sized_name(GString *out, const struct finding *finding)
{
	append_name(out, finding);
	if (finding->size == 0)
		return;
	g_string_append(out, " (");
	text_byte_count(out, finding->size);
	g_string_append_c(out, ')');
}

static void
append_member(GString *out, const struct finding *finding)
{
	if (finding->field != NULL) {
		append_sized_name(out, finding);
		g_string_append(out, ", which is a member of a structure");
		return;
	}
	g_string_append(out, "an array of ");
	text_byte_count(out, finding->size);
	g_string_append(out, " that is a member of a structure in ");
	append_name(out, finding);
}

static void
append_overrun(GString *out, const struct finding *finding)
{
	const struct mt_event *access = &finding->at.event;
	uint64_t end = finding->start + finding->size;

	append_access(out, &finding->at);
	if (finding->start == 0) {
		g_string_append(out, " in the heap, outside any block");
		return;
	}
	if (access->address == end) {
		g_string_append(out, " just past the end of ");
	} else {
		bool is_before = access->address < finding->start;
		bool is_across = !is_before && access->address < end;

		g_string_append(out, is_across ? " runs " : ", ");
		text_byte_count(out,
		    is_before	  ? finding->start - access->address :
			is_across ? access->size - (end - access->address) :
				    access->address - end);
		g_string_append(out,
		    is_before ? " before the start of " : " past the end of ");
	}
	(finding->cause == CAUSE_OUT_OF_MEMBER ?
		append_member :
		append_sized_name)(out, finding);
}

static void
append_bad_free(GString *out, const struct finding *finding)
{
	append_function(out, &finding->at, "free");
	g_string_append(out, " of ");
	if (finding->cause == CAUSE_INTERIOR_FREE) {
		g_string_append(out, "an address ");
		text_byte_count(
		    out, finding->at.event.address - finding->start);
		g_string_append(out, " into ");
	}
	if (finding->object != NULL || finding->cause != CAUSE_WILD_FREE)
		append_sized_name(out, finding);
	else
		text_hex(out, finding->at.event.address);
	if (finding->cause == CAUSE_DOUBLE_FREE) {
		g_string_append(out, ", which was already freed");
	} else if (finding->cause == CAUSE_WILD_FREE) {
		g_string_append(out, ", which was never allocated");
	} else if (finding->cause == CAUSE_MISMATCHED_FREE) {
		g_string_append(out, ", which came from ");
		append_function(out,
		    &g_array_index(finding->related, struct related, 0).at,
		    "malloc");
	}
}

static void
append_unset(GString *out, const struct finding *finding)
{
	g_string_append(out, "an unset value from ");
	append_name(out, finding);
	if (finding->cause == CAUSE_DECIDES_BRANCH) {
		g_string_append(out, " decides a branch");
	} else if (finding->cause == CAUSE_FORMS_ADDRESS) {
		g_string_append(out, " is used in an address");
	} else {
		g_string_append(out,
		    finding->cause == CAUSE_WRITTEN_OUT ?
			" is written out by " :
			" is given to ");
		append_function(out, &finding->at, "a library");
	}
}

static void
append_awaited(GString *out, const struct snapshot *at)
{
	if (at->event.code == MT_SYNC_JOIN_WAIT) {
		g_string_append(out, "for another thread to end");
		return;
	}
	g_string_append(
	    out, at->event.code == MT_SYNC_ARRIVE ? "at the barrier " : "for ");
	text_lock(out, at);
}

static void
append_deadlock(GString *out, const struct finding *finding)
{
	static const char *const reasons[] = {
	    [CAUSE_CYCLE] = ", in a cycle of threads that wait for each other",
	    [CAUSE_RELOCK] = ", which it holds itself",
	    [CAUSE_ABANDONED] = ", which a thread held when it ended",
	    [CAUSE_ALL_WAITING] = ", and no thread is left to wake it"};

	g_string_append_printf(out, "thread %u waits ", finding->at.thread);
	append_awaited(out, &finding->at);
	g_string_append(out, reasons[finding->cause]);
}

static void
append_leak(GString *out, const struct finding *finding)
{
	text_byte_count(out, finding->size);
	g_string_append(out, " in ");
	text_count(out, finding->count);
	g_string_append(out, finding->count == 1 ? " block" : " blocks");
	g_string_append(out, " could not be reached at exit");
}

void
text_finding(GString *out, const struct finding *finding)
{
	switch (finding->problem) {
	case PROBLEM_DEADLOCK:
		append_deadlock(out, finding);
		break;
	case PROBLEM_OVERRUN:
		append_overrun(out, finding);
		break;
	case PROBLEM_USE_AFTER_FREE:
		append_access(out, &finding->at);
		g_string_append(out, " in ");
		append_sized_name(out, finding);
		g_string_append(out,
		    finding->cause == CAUSE_MOVED ?
			", after it was reallocated" :
			", after it was freed");
		break;
	case PROBLEM_BAD_FREE:
		append_bad_free(out, finding);
		break;
	case PROBLEM_RACE:
		append_access(out, &finding->at);
		g_string_append(out, ", of ");
		append_name(out, finding);
		g_string_append_printf(out,
		    ", by thread %u is not ordered with another thread's access",
		    finding->at.thread);
		break;
	case PROBLEM_UNINITIALISED:
		append_unset(out, finding);
		break;
	case PROBLEM_LOCK_ORDER:
		g_string_append_printf(
		    out, "thread %u locks ", finding->at.thread);
		text_lock(out, &finding->at);
		g_string_append(out, " in an order that could deadlock");
		break;
	default:
		append_leak(out, finding);
	}
}

void
text_related(GString *out, const struct related *related)
{
	const struct snapshot *at = &related->at;

	g_string_append_printf(out, "thread %u ", at->thread);
	switch (related->relation) {
	case RELATED_ALLOCATION:
		g_string_append(out, "allocated the block");
		break;
	case RELATED_FREE:
		g_string_append(out, "freed the block");
		break;
	case RELATED_ACCESS:
		g_string_append(
		    out, at->event.flags & MT_ATOMIC ? "made an " : "made a ");
		append_access(out, at);
		break;
	case RELATED_READ:
		g_string_append(out, "read the value");
		break;
	case RELATED_COPY:
		g_string_append(out, "copied the value");
		break;
	case RELATED_WAIT:
		g_string_append(out, "waits ");
		append_awaited(out, at);
		break;
	default:
		g_string_append(out,
		    related->relation == RELATED_HOLD ? "holds " : "locks ");
		text_lock(out, at);
	}
}

void
text_finding_report(GString *out, const struct finding *finding)
{
	g_string_append_printf(out, "%s: ", problem_names[finding->problem]);
	text_finding(out, finding);
	if (finding->count > 1 && finding->problem != PROBLEM_LEAK) {
		g_string_append(out, " (");
		text_count(out, finding->count);
		g_string_append(out, " times)");
	}
	g_string_append_c(out, '\n');
	text_call_stack(out, &finding->at);
	for (unsigned i = 0; i < finding->related->len; i++) {
		const struct related *related =
		    &g_array_index(finding->related, struct related, i);

		g_string_append(out, "  ");
		text_related(out, related);
		g_string_append_c(out, '\n');
		text_call_stack(out, &related->at);
	}
}
