#include <string.h>

#include "libc/libc_call.h"
#include "record/function/calls.h"
#include "record/probe/probe_sync.h"

/* The bytes of a lock, condition or semaphore that count as written. */
#define WORD_SIZE 4

enum { NO_OP = UINT8_MAX };

/* The operations before and after a call, by the role of its function. */
static const struct {
	uint8_t before, after;
	bool writes_word;
} roles[] = {
    [LIBC_UNRELATED] = {NO_OP, NO_OP, false},
    [LIBC_CREATES] = {MT_SYNC_CREATE, MT_SYNC_CREATED, false},
    [LIBC_JOINS] = {MT_SYNC_JOIN_WAIT, MT_SYNC_JOIN, false},
    [LIBC_RESETS] = {MT_SYNC_RESET, NO_OP, false},
    [LIBC_LOCKS] = {MT_SYNC_LOCK_WAIT, MT_SYNC_LOCK, true},
    [LIBC_READ_LOCKS] = {MT_SYNC_READ_LOCK_WAIT, MT_SYNC_READ_LOCK, true},
    [LIBC_UNLOCKS] = {MT_SYNC_UNLOCK, NO_OP, true},
    [LIBC_AWAITS] = {MT_SYNC_WAIT, MT_SYNC_WAKE, true},
    [LIBC_SIGNALS] = {MT_SYNC_SIGNAL, NO_OP, true},
    [LIBC_MEETS] = {MT_SYNC_ARRIVE, MT_SYNC_DEPART, false},
    [LIBC_RUNS_ONCE] = {MT_SYNC_ONCE_WAIT, MT_SYNC_ONCE, false},
    [LIBC_ACQUIRES] = {NO_OP, MT_SYNC_ACQUIRE, false},
    [LIBC_RELEASES] = {MT_SYNC_RELEASE, NO_OP, false},
    [LIBC_EXCHANGES] = {MT_SYNC_RELEASE, MT_SYNC_ACQUIRE, false},
    [LIBC_FORKS_TEAM] = {MT_SYNC_TEAM_FORK, MT_SYNC_TEAM_JOIN, false},
    [LIBC_SENDS] = {MT_SYNC_SEND, NO_OP, false},
    [LIBC_RECEIVES] = {NO_OP, MT_SYNC_RECEIVE, false},
};

/* Where an event goes, and what must hold for it to happen. */
struct sync_point {
	struct traced_function *traced;
	LLVMValueRef instruction, before;
	LLVMValueRef condition; /* An i1, or NULL for always. */
};

static LLVMValueRef
size_if(const struct sync_point *point, uint64_t size)
{
	struct ir *ir = point->traced->ir;

	if (point->condition == NULL)
		return ir_i64(ir, size);
	ir_before(ir, point->before);
	return ir_select(ir, point->condition, ir_i64(ir, size), ir_i64(ir, 0));
}

/* The reader makes no event of size 0, and puts the time in place of a size. */
static void
note_sync(const struct sync_point *point, enum mt_sync_op op,
    LLVMValueRef address, enum mt_order order)
{
	struct plan_site site =
	    traced_site(point->traced, MT_SYNC, point->instruction);

	site.code = op;
	site.order = order;
	note_event(
	    point->traced, point->before, &site, address, size_if(point, 1));
}

static void
note_word(const struct sync_point *point, unsigned kinds, LLVMValueRef address)
{
	if (!(kinds & MT_TRACE_LIBC))
		return;
	struct plan_site site =
	    traced_site(point->traced, MT_STORE, point->instruction);

	site.flags = SITE_ATOMIC;
	note_event(point->traced, point->before, &site, address,
	    size_if(point, WORD_SIZE));
}

static struct libc_sync
sync_of(LLVMValueRef call)
{
	const char *name = ir_callee_name(call);
	const struct libc_function *row = libc_row_of(call);
	unsigned effects = libc_effects_of(call);

	if (row != NULL && row->sync.role != LIBC_NO_SYNC)
		return row->sync;
	if (*name == '\0' || !LLVMIsDeclaration(LLVMGetCalledValue(call)))
		return (struct libc_sync){.role = LIBC_UNRELATED};
	if (g_str_has_prefix(name, "__kmpc_"))
		return (struct libc_sync){.role = LIBC_EXCHANGES};
	if (effects & LIBC_WAKES)
		return (struct libc_sync){.role = LIBC_SENDS};
	if ((effects & LIBC_WAITS) && strstr(name, "sleep") == NULL)
		return (struct libc_sync){.role = LIBC_RECEIVES};
	return (struct libc_sync){.role = LIBC_UNRELATED};
}

bool
sync_is_probed(LLVMValueRef call)
{
	return roles[sync_of(call).role].after != NO_OP;
}

static LLVMValueRef
load_pointer(const struct probe *probe, LLVMValueRef before, LLVMValueRef from)
{
	struct ir *ir = probe->ir;

	ir_before(ir, before);
	return ir_own(ir, LLVMBuildLoad2(ir->builder, ir->ptr, from, ""));
}

/* A std::thread begins with its handle, which joining clears. */
static LLVMValueRef
object_of(const struct probe *probe, const struct libc_sync *sync)
{
	LLVMValueRef object = libc_argument(probe->instruction, sync->object);

	if (sync->role == LIBC_JOINS && LLVMTypeOf(object) == probe->ir->ptr)
		return load_pointer(probe, probe->instruction, object);
	return object;
}

/* A std::unique_lock begins with the address of its mutex. */
static LLVMValueRef
mutex_of(const struct probe *probe, const struct libc_sync *sync)
{
	LLVMValueRef mutex = libc_argument(probe->instruction, sync->mutex);

	return sync->has_guard ?
	    load_pointer(probe, probe->instruction, mutex) :
	    mutex;
}

/*
 * NULL if it always succeeds. A call that waits without limit fails only when
 * it is misused or interrupted, so its result is not worth logging. A robust
 * mutex whose owner died is then rightly taken to be locked.
 */
static LLVMValueRef
success_of(const struct probe *probe, const struct libc_sync *sync, bool wanted)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;

	if (sync->patience == LIBC_BLOCKS || sync->mutex != 0)
		return NULL;
	ir_before(ir, probe->next);
	return ir_own(ir,
	    LLVMBuildICmp(ir->builder,
		wanted == sync->succeeds_with_true ? LLVMIntNE : LLVMIntEQ,
		call, LLVMConstNull(LLVMTypeOf(call)), ""));
}

static void
after_call(const struct probe *probe)
{
	struct libc_sync sync = sync_of(probe->instruction);
	struct sync_point point = {
	    probe->traced, probe->instruction, probe->next, NULL};

	if (roles[sync.role].after == NO_OP)
		return;
	LLVMValueRef object = object_of(probe, &sync);

	note_at(probe->traced, probe->instruction)->stamp = STAMP_TIME;
	if (sync.role == LIBC_CREATES)
		object = load_pointer(probe, probe->next, object);
	point.condition = success_of(probe, &sync, true);
	note_sync(&point, roles[sync.role].after, object, MT_NOT_ATOMIC);
	if (sync.mutex != 0) {
		object = mutex_of(probe, &sync);
		note_sync(&point, MT_SYNC_LOCK, object, MT_NOT_ATOMIC);
	}
	if (roles[sync.role].writes_word)
		note_word(&point, probe->kinds, object);
	if (sync.patience == LIBC_TIMES_OUT && point.condition != NULL) {
		point.condition = success_of(probe, &sync, false);
		note_sync(&point, MT_SYNC_GIVE_UP, object, MT_NOT_ATOMIC);
	}
}

static void
before_call(const struct probe *probe)
{
	struct libc_sync sync = sync_of(probe->instruction);
	struct sync_point point = {
	    probe->traced, probe->instruction, probe->instruction, NULL};

	if (roles[sync.role].before == NO_OP || sync.patience == LIBC_TRIES)
		return;
	LLVMValueRef object =
	    sync.role == LIBC_CREATES ? NULL : object_of(probe, &sync);

	if (sync.role != LIBC_RESETS)
		note_stamp(probe->traced, point.before, STAMP_TIME);
	if (sync.mutex != 0) {
		LLVMValueRef mutex = mutex_of(probe, &sync);

		note_word(&point, probe->kinds, mutex);
		note_sync(&point, MT_SYNC_UNLOCK, mutex, MT_NOT_ATOMIC);
	} else if (roles[sync.role].writes_word &&
	    roles[sync.role].after == NO_OP) {
		note_word(&point, probe->kinds, object);
	}
	note_sync(&point, roles[sync.role].before, object, MT_NOT_ATOMIC);
}

static enum mt_order
order_of(LLVMValueRef instruction)
{
	switch (LLVMIsAAtomicCmpXchgInst(instruction) ?
		LLVMGetCmpXchgSuccessOrdering(instruction) :
		LLVMGetOrdering(instruction)) {
	case LLVMAtomicOrderingAcquire:
		return MT_ACQUIRE;
	case LLVMAtomicOrderingRelease:
		return MT_RELEASE;
	case LLVMAtomicOrderingAcquireRelease:
		return MT_ACQ_REL;
	case LLVMAtomicOrderingSequentiallyConsistent:
		return MT_SEQ_CST;
	default:
		return MT_RELAXED;
	}
}

/* An exchange that fails may acquire, although one that succeeds does not. */
static enum mt_order
read_order_of(LLVMValueRef instruction)
{
	enum mt_order order = order_of(instruction);

	if (!LLVMIsAAtomicCmpXchgInst(instruction) ||
	    LLVMGetCmpXchgFailureOrdering(instruction) ==
		LLVMAtomicOrderingMonotonic ||
	    (order != MT_RELAXED && order != MT_RELEASE))
		return order;
	return order == MT_RELEASE ? MT_ACQ_REL : MT_ACQUIRE;
}

/* NULL for an address in another address space. */
static LLVMValueRef
atomic_address(const struct probe *probe)
{
	LLVMValueRef pointer = LLVMGetOperand(
	    probe->instruction, LLVMIsAStoreInst(probe->instruction) != NULL);

	return LLVMTypeOf(pointer) == probe->ir->ptr ? pointer : NULL;
}

void
probe_sync_after(const struct probe *probe)
{
	LLVMValueRef instruction = probe->instruction;
	struct sync_point point = {
	    probe->traced, instruction, probe->next, NULL};

	if (!(probe->kinds & MT_TRACE_SYNC) || probe->next == NULL)
		return;
	if (ir_is_call(instruction)) {
		after_call(probe);
	} else if (LLVMIsAFenceInst(instruction)) {
		if (!LLVMIsAtomicSingleThread(instruction))
			note_sync(
			    &point, MT_SYNC_FENCE, NULL, order_of(instruction));
	} else if (ir_is_atomic(instruction) &&
	    !LLVMIsAStoreInst(instruction)) {
		note_stamp(probe->traced, point.before, STAMP_ORDER);
		note_sync(&point, MT_SYNC_ATOMIC_READ, atomic_address(probe),
		    read_order_of(instruction));
	}
}

void
probe_sync_before(const struct probe *probe)
{
	LLVMValueRef instruction = probe->instruction;
	struct sync_point point = {
	    probe->traced, instruction, instruction, NULL};

	if (!(probe->kinds & MT_TRACE_SYNC))
		return;
	if (ir_is_call(instruction))
		before_call(probe);
	else if (!LLVMIsAFenceInst(instruction) && ir_is_atomic(instruction) &&
	    !LLVMIsALoadInst(instruction))
		note_sync(&point, MT_SYNC_ATOMIC_WRITE, atomic_address(probe),
		    order_of(instruction));
}

/* The share of a parallel region that one thread runs. */
static bool
is_team_body(const struct traced_function *traced)
{
	const char *name = ir_name(traced->function);

	return strstr(name, ".omp_outlined") != NULL &&
	    strstr(name, "_debug__") == NULL;
}

/* A task, or the combining step of a reduction or of `copyprivate`. */
static bool
is_task_body(const struct traced_function *traced)
{
	return name_is_among(ir_name(traced->function),
	    ".omp_task_* *.omp.reduction.* .omp.copyprivate.*");
}

static void
note_body(const struct sync_point *point, enum mt_sync_op of_team,
    enum mt_sync_op of_task)
{
	if (!(point->traced->kinds & MT_TRACE_SYNC))
		return;
	if (is_task_body(point->traced))
		note_sync(point, of_task, NULL, MT_NOT_ATOMIC);
	else if (is_team_body(point->traced))
		note_sync(point, of_team, NULL, MT_NOT_ATOMIC);
}

void
probe_sync_entry(struct traced_function *traced, LLVMValueRef start)
{
	struct sync_point point = {traced, NULL, start, NULL};

	/* OpenMP's threads wait in its library, and come straight here. */
	if (is_team_body(traced) || is_task_body(traced))
		note_stamp(traced, start, STAMP_TIME);
	note_body(&point, MT_SYNC_TEAM_START, MT_SYNC_ACQUIRE);
}

void
probe_sync_exit(struct traced_function *traced, LLVMValueRef exit)
{
	note_body(&(struct sync_point){traced, exit, exit, NULL},
	    MT_SYNC_TEAM_END, MT_SYNC_RELEASE);
}

bool
sync_ends_function(const struct traced_function *traced)
{
	return (traced->kinds & MT_TRACE_SYNC) &&
	    (is_team_body(traced) || is_task_body(traced));
}
