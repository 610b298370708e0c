/* Entering a hooked call, and each way of leaving it. */
#include <errno.h>

#include "hooks/calls.h"
#include "hooks/values.h"

#define MARK_IN_HOOK UINT64_MAX

/* Which open calls an exit ends. */
struct passed {
	uint64_t first_token;
	uintptr_t lowest_frame, highest_frame;
};

static void
run_enter(const struct abi_pair *pair, uint64_t *slot)
{
	if (hook_is_defined(&pair->enter))
		((mtcc_enter_hook *)pair->enter.function)(pair->site, slot);
}

static uint64_t
open_call(const struct abi_pair *pair, const void *frame)
{
	struct open_calls *list = calls_hold(true);
	struct open_call *call;
	uint64_t token = 0;

	if (list == NULL)
		return 0;
	if ((call = calls_push(list, pair, frame)) != NULL) {
		token = call->token;
		run_enter(pair, &call->slot);
	}
	calls_release(list);
	/* This comes after the hook, which may have called atexit(). */
	calls_watch_exit();
	return token;
}

static uint64_t
enter(struct abi_pair *pair, const void *frame, struct hook_values *values)
{
	uint64_t token = 0, slot = 0;
	int saved_errno;

	if (!gate_close(&saved_errno))
		return 0;
	values_offer(values);
	if (!pair_applies(pair))
		token = 0;
	else if (pair->leave.name == NULL)
		run_enter(pair, &slot);
	else
		token = open_call(pair, frame);
	values_offer(NULL);
	gate_open(saved_errno);
	return token;
}

static void
leave(uint64_t token, struct hook_values *values)
{
	struct open_calls *list;
	int saved_errno;

	if (token == 0 || !gate_close(&saved_errno))
		return;
	if ((list = calls_hold(false)) != NULL) {
		size_t i = list->count;

		while (i > 0 && list->calls[i - 1].token > token)
			i--;
		values_offer(values);
		if (i > 0 && list->calls[i - 1].token == token)
			calls_leave(list, i - 1, MTCC_RETURN);
		values_offer(NULL);
		calls_release(list);
	}
	gate_open(saved_errno);
}

EXPORT uint64_t
__mtcc_hook_enter(struct abi_pair *pair, const void *frame)
{
	return enter(pair, frame, NULL);
}

EXPORT uint64_t
__mtcc_hook_enter_with(
    struct abi_pair *pair, const void *frame, const char *types, ...)
{
	struct hook_values values = {.types = types};

	va_start(values.words, types);
	uint64_t token = enter(pair, frame, &values);

	va_end(values.words);
	return token;
}

EXPORT void
__mtcc_hook_leave(uint64_t token)
{
	leave(token, NULL);
}

EXPORT void
__mtcc_hook_leave_with(uint64_t token, const char *types, ...)
{
	struct hook_values values = {.is_result = true, .types = types};

	va_start(values.words, types);
	leave(token, &values);
	va_end(values.words);
}

/* The search ends at the caller of those that it has found. */
static void
leave_from_list(
    struct open_calls *list, struct passed passed, enum mtcc_exit how)
{
	bool found = false;

	for (size_t i = list->count; i-- > 0;) {
		uintptr_t frame = (uintptr_t)list->calls[i].frame;

		if (list->calls[i].token < passed.first_token ||
		    (found && frame > passed.highest_frame))
			break;
		if (frame >= passed.lowest_frame &&
		    frame <= passed.highest_frame) {
			calls_leave(list, i, how);
			found = true;
		}
	}
}

static void
leave_passed(struct passed passed, enum mtcc_exit how)
{
	struct open_calls *list;
	int saved_errno;

	if (calls_next_token() == 0 || !gate_close(&saved_errno))
		return;
	if ((list = calls_hold(false)) != NULL) {
		leave_from_list(list, passed, how);
		calls_release(list);
	}
	gate_open(saved_errno);
}

EXPORT uint64_t
__mtcc_hook_mark(void)
{
	return __mtcc_hook_gate == GATE_SHUT ? MARK_IN_HOOK :
					       calls_next_token();
}

EXPORT void
__mtcc_hook_caught(uint64_t mark, const void *frame)
{
	leave_passed((struct passed){mark, (uintptr_t)frame, (uintptr_t)frame},
	    MTCC_UNWIND);
}

EXPORT void
__mtcc_hook_landed(uint64_t mark, const void *frame)
{
	if (mark == MARK_IN_HOOK)
		return;
	if (__mtcc_hook_gate == GATE_SHUT) {
		calls_recover();
		gate_open(errno);
	}
	leave_passed((struct passed){mark, 0, (uintptr_t)frame}, MTCC_LONGJMP);
}

EXPORT void
__mtcc_hook_jump(const void *buffer)
{
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);
	uintptr_t target = arch_jump_target(buffer);

	/* A signal's stack may lie above the one that it interrupted. */
	if (here > target)
		leave_passed(
		    (struct passed){0, here, UINTPTR_MAX}, MTCC_LONGJMP);
	leave_passed((struct passed){0, here > target ? 0 : here, target - 1},
	    MTCC_LONGJMP);
}

EXPORT _Unwind_Reason_Code
__mtcc_hook_unwind(int version, _Unwind_Action actions,
    _Unwind_Exception_Class class, struct _Unwind_Exception *exception,
    struct _Unwind_Context *context, _Unwind_Personality_Fn original,
    _Unwind_Word (*get_register)(struct _Unwind_Context *, int))
{
	_Unwind_Reason_Code verdict = original == NULL ?
	    _URC_CONTINUE_UNWIND :
	    original(version, actions, class, exception, context);

	/* Only pthread_exit() and cancellation force it. */
	if ((actions & _UA_FORCE_UNWIND) != 0) {
		leave_passed((struct passed){0, 0, UINTPTR_MAX}, MTCC_NORETURN);
	} else if ((actions & _UA_CLEANUP_PHASE) != 0 &&
	    verdict == _URC_CONTINUE_UNWIND && get_register != NULL) {
		uintptr_t frame =
		    get_register(context, ARCH_DWARF_FRAME_POINTER);

		leave_passed((struct passed){0, frame, frame}, MTCC_UNWIND);
	}
	return verdict;
}
