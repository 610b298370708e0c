#include "native/routines.h"

#include "log.h"
#include "native/inner.h"
#include "native/repeats.h"
#include "native/restarts.h"
#include "native/wanted_lines.h"

#define ROUTINES_SIZE_MAX 4096

static const enum x86_register callee_saved[] = {RBX, RBP, R12, R13, R14, R15};

enum { SAVED_COUNT = sizeof(callee_saved) / sizeof(*callee_saved) };

static void
make_enter(struct native *native)
{
	struct section *code = &native->warm;

	native->routines.enter = code->at;
	for (int i = 0; i < SAVED_COUNT; i++)
		x86_push(code, callee_saved[i]);
	x86_op(code, LOAD | WIDE, DATA, in_register(RDI));
	x86_op(code, LOAD | WIDE, RAX, in_register(RSI));
	x86_op(code, LOAD | WIDE, GROUP, STATE(group));
	x86_op(code, LOAD | WIDE, SLOTS, STATE(slots));
	x86_op(code, LOAD | WIDE, OUT, STATE(out));
	x86_op(code, LOAD | WIDE, LIMIT, STATE(limit));
	x86_op(code, LOAD | WIDE, FULL, STATE(full));
	x86_set(code, ADDRESS_MASK, low_bits(ADDRESS_BITS));
	x86_op(code, XOR_VECTOR, ZEROS, in_register(ZEROS));
	x86_op(code, LEA | WIDE, RCX, at_offset(RSP, -8));
	x86_op(code, STORE | WIDE, RCX, STATE(stack_pointer));
	x86_unary(code, CALL_TO, NARROW, in_register(RAX));
	x86_op(code, STORE | WIDE, GROUP, STATE(group));
	x86_op(code, STORE | WIDE, SLOTS, STATE(slots));
	x86_op(code, STORE | WIDE, OUT, STATE(out));
	for (int i = SAVED_COUNT; i-- != 0;)
		x86_pop(code, callee_saved[i]);
	x86_byte(code, RETURN);
}

/* Abandons the machine's calls, and returns from the first of them. */
static label
make_stop(struct section *code, enum native_stop why)
{
	label start = code->at;

	x86_store_constant(code, NARROW, STATE(stop), why);
	x86_op(code, STORE | WIDE, RDX, STATE(path));
	x86_op(code, LOAD | WIDE, RSP, STATE(stack_pointer));
	x86_byte(code, RETURN);
	return start;
}

static void
make_call_any(struct native *native)
{
	const struct trace *trace = native->cache->trace;
	struct section *code = &native->warm;

	native->functions = output_table(
	    native, trace->id_count, native->routines.stop_at_entry);
	native->routines.call_any = code->at;
	x86_op(code, LOAD, RAX, at_offset(GROUP, 0));
	x86_shift(code, SHR, RAX, LOG_NAME_SHIFT);
	x86_with_constant(code, SUB, NARROW, in_register(RAX), trace->first_id);
	x86_with_constant(code, CMP, NARROW, in_register(RAX), trace->id_count);
	x86_jump(code, IF_NOT_BELOW, native->routines.stop_at_entry);
	x86_unary(
	    code, JUMP_TO, NARROW, at_index(DATA, RAX, 3, native->functions));
}

static void
raise_to_rax(struct section *code, struct operand value)
{
	x86_op(code, LOAD | WIDE, RCX, value);
	x86_arithmetic(code, CMP, WIDE, RCX, in_register(RAX));
	x86_op(code, (CMOV + IF_BELOW) | WIDE, RCX, in_register(RAX));
	x86_op(code, STORE | WIDE, RCX, value);
}

/* A time that lets another stream go first is left to the caller. */
static void
make_skip_stamp(struct native *native)
{
	struct section *code = &native->warm;
	label refuse = native->routines.refuse = code->at;

	x86_byte(code, CLEAR_CARRY);
	x86_byte(code, RETURN);
	native->routines.skip_stamp = code->at;
	x86_compare_byte(code, at_offset(GROUP, 0), TAG_STAMP);
	x86_jump(code, IF_NOT_EQUAL, refuse);
	x86_op(code, LOAD | WIDE, RAX,
	    at_offset(GROUP, offsetof(struct log_stamp, ticks)));
	x86_set(code, RCX, sizeof(struct log_stamp));
	native->routines.skip_timed = code->at;
	x86_arithmetic(code, CMP, WIDE, GROUP, in_register(LIMIT));
	x86_jump(code, IF_ABOVE, refuse);
	x86_arithmetic(code, CMP, WIDE, RAX, STATE(horizon));
	x86_jump(code, IF_ABOVE, refuse);
	x86_arithmetic(code, ADD, WIDE, GROUP, in_register(RCX));
	raise_to_rax(code, STATE(time));
	raise_to_rax(code, STATE(ticks));
	x86_byte(code, SET_CARRY);
	x86_byte(code, RETURN);
}

/* As trace_file_nanoseconds(). A quotient of over 64 bits would trap. */
static void
make_nanoseconds(struct native *native)
{
	struct section *code = &native->warm;
	label fits;

	native->routines.nanoseconds = code->at;
	x86_push(code, RDX);
	x86_set(code, RCX, 0);
	x86_arithmetic(code, SUB, WIDE, RAX, STATE(rate.start.ticks));
	x86_op(code, (CMOV + IF_BELOW) | WIDE, RAX, in_register(RCX));
	x86_unary(code, MULTIPLY, WIDE, STATE(rate.span.nanoseconds));
	x86_arithmetic(code, CMP, WIDE, RDX, STATE(rate.span.ticks));
	fits = x86_jump_ahead(code, IF_BELOW);
	x86_push(code, RAX);
	x86_op(code, LOAD | WIDE, RAX, in_register(RDX));
	x86_set(code, RDX, 0);
	x86_unary(code, DIVIDE, WIDE, STATE(rate.span.ticks));
	x86_pop(code, RAX);
	x86_land(code, fits);
	x86_unary(code, DIVIDE, WIDE, STATE(rate.span.ticks));
	x86_arithmetic(code, ADD, WIDE, RAX, STATE(rate.start.nanoseconds));
	x86_pop(code, RDX);
	x86_byte(code, RETURN);
}

bool
routines_make(struct native *native)
{
	struct routines *routines = &native->routines;

	if (!output_has_room(native,
		ROUTINES_SIZE_MAX + REPEAT_BYTES_MAX +
		    native->cache->trace->id_count * sizeof(void *)))
		return false;
	repeats_prepare(native);
	make_enter(native);
	routines->stop_at_route = make_stop(&native->warm, STOP_AT_ROUTE);
	routines->stop_at_exit = make_stop(&native->warm, STOP_AT_EXIT);
	routines->stop_in_call = make_stop(&native->warm, STOP_IN_CALL);
	routines->stop_at_entry = make_stop(&native->warm, STOP_AT_ENTRY);
	make_call_any(native);
	make_skip_stamp(native);
	inner_prepare(native);
	restarts_prepare(native);
	make_nanoseconds(native);
	wanted_lines_prepare(native);
	return true;
}
