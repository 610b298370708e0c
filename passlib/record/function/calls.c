#include <string.h>
#include <sys/syscall.h>

#include <glib.h>

#include "abi.h"
#include "libc/libc_call.h"
#include "plan.h"
#include "record/function/calls.h"

#define NOTICE_SYMBOL "__mtcc_notice"

/* The runtime's functions that leave the log alone. */
static const char quiet[] =
    "__mtcc_string_* __mtcc_measure_* __mtcc_pool_* __mtcc_compared_size __mtcc_peek " NOTICE_SYMBOL;

/*
 * Intrinsics that often become calls of a libm. Taking them for calls lets a
 * traced libm be recorded. Any other call that code generation adds is safe,
 * but is not recorded: see runtime/record/entry/intrusion.h.
 */
static const char lowered_to_calls[] =
    "llvm.sin* llvm.cos* llvm.tan* llvm.asin* llvm.acos* llvm.atan* llvm.pow* "
    "llvm.exp.* llvm.exp2.* llvm.exp10.* llvm.log* llvm.ldexp.* llvm.frexp.* "
    "llvm.modf.* llvm.fma.* llvm.floor.* llvm.ceil.* llvm.trunc.* llvm.*rint.* "
    "llvm.*round.* llvm.roundeven.* llvm.nearbyint.* llvm.eh.sjlj.*jmp";

/* Intrinsics that stand for a call of any function. */
static const char wrapping_calls[] =
    "llvm.experimental.gc.statepoint.* llvm.experimental.patchpoint.* "
    "llvm.experimental.deoptimize.* llvm.objc.*";

/* Whether the instruction is inline assembly that mentions `word`. */
static bool
assembly_has(LLVMValueRef instruction, const char *word)
{
	LLVMValueRef callee = LLVMGetCalledValue(instruction);
	size_t length;

	if (!LLVMIsAInlineAsm(callee))
		return false;
	const char *text = LLVMGetInlineAsmAsmString(callee, &length);

	return memmem(text, length, word, strlen(word)) != NULL;
}

bool
call_may_log(LLVMValueRef instruction)
{
	if (LLVMIsAInvokeInst(instruction))
		return true;
	if (!LLVMIsACallInst(instruction))
		return false;
	const char *name = ir_callee_name(instruction);

	if (LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
		return assembly_has(instruction, "call") ||
		    assembly_has(instruction, "jmp") ||
		    assembly_has(instruction, "ret");
	if (g_str_has_prefix(name, "llvm."))
		return call_never_returns(instruction) ||
		    name_is_among(name, lowered_to_calls) ||
		    name_is_among(name, wrapping_calls);
	return !name_is_among(name, quiet);
}

bool
call_returns_twice(LLVMValueRef call)
{
	return ir_has_attribute(call, "returns_twice") ||
	    (libc_effects_of(call) & LIBC_SETS_JUMP);
}

bool
call_never_returns(LLVMValueRef call)
{
	return ir_has_attribute(call, "noreturn");
}

bool
call_synchronises(LLVMValueRef call)
{
	return (libc_effects_of(call) & LIBC_WAITS) ||
	    assembly_has(call, "syscall");
}

bool
call_is_to_libc(LLVMValueRef call)
{
	LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));

	return callee != NULL && LLVMIsDeclaration(callee) &&
	    (call_synchronises(call) || ir_has_attribute(callee, "nofree") ||
		(ir_has_attribute(callee, "nounwind") &&
		    !g_str_has_prefix(ir_name(callee), "_Z")));
}

unsigned
call_site_flags(LLVMValueRef call)
{
	unsigned effects = libc_effects_of(call);

	if (effects & LIBC_JUMPS)
		return SITE_JUMPS;
	if (effects & LIBC_THROWS)
		return SITE_THROWS;
	if ((effects & LIBC_SWITCHES_STACK) ||
	    LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
		return SITE_SWITCHES;
	return 0;
}

/*
 * Returns an enum abi_notice, or -1 if the recorder need not be told of the
 * call.
 */
static int
notice_of_system_call(LLVMValueRef call)
{
	LLVMValueRef number =
	    LLVMGetNumArgOperands(call) == 0 ? NULL : LLVMGetOperand(call, 0);

	if (number == NULL || !LLVMIsAConstantInt(number) ||
	    LLVMGetIntTypeWidth(LLVMTypeOf(number)) > 64)
		return NOTICE_SPAWN;
	switch (LLVMConstIntGetZExtValue(number)) {
	case SYS_fork:
	case SYS_vfork:
	case SYS_clone:
	case SYS_clone3:
		return NOTICE_SPAWN;
	case SYS_exit_group:
		return NOTICE_EXIT;
	case SYS_execve:
	case SYS_execveat:
		return NOTICE_EXEC;
	default:
		return -1;
	}
}

static int
notice_of(LLVMValueRef call)
{
	unsigned effects = libc_effects_of(call);

	if (effects & LIBC_SPAWNS)
		return NOTICE_SPAWN;
	if (effects & LIBC_EXITS_AT_ONCE)
		return NOTICE_EXIT;
	if (effects & LIBC_EXECS)
		return NOTICE_EXEC;
	if ((effects & LIBC_SYSCALL) || assembly_has(call, "syscall"))
		return notice_of_system_call(call);
	return -1;
}

static void
note_exit(struct ir *ir, LLVMValueRef call)
{
	ir_before(ir, call);
	ir_call(
	    ir, ir_declare(ir, "__mtcc_exiting", ir->void_type, NULL, 0), NULL);
}

void
calls_add_notices(struct ir *ir, LLVMValueRef function)
{
	FOR_BLOCKS (block, function) {
		FOR_INSTRUCTIONS (call, block) {
			int notice = ir_is_call(call) ? notice_of(call) : -1;

			if (ir_is_call(call) &&
			    (libc_effects_of(call) & LIBC_EXITS))
				note_exit(ir, call);
			if (notice == -1)
				continue;
			ir_before(ir, call);
			ir_call(ir,
			    ir_declare(
				ir, NOTICE_SYMBOL, ir->void_type, &ir->i32, 1),
			    &(LLVMValueRef){ir_i32(ir, notice)});
		}
	}
}

bool
call_is_hint(LLVMValueRef instruction)
{
	return name_is_among(ir_callee_name(instruction),
	    "llvm.dbg.* llvm.lifetime.* llvm.assume llvm.experimental.noalias.* "
	    "llvm.localescape");
}
