#include <stddef.h>

#include "access/intrinsics.h"
#include "ir/globs.h"

/* clang-format off */
static const struct intrinsic common_rows[] = {
    {"llvm.lifetime.* llvm.invariant.* llvm.va_end* llvm.stackrestore* "
     "llvm.prefetch* llvm.clear_cache llvm.localescape llvm.adjust.trampoline "
     "llvm.eh.return.* llvm.eh.sjlj.functioncontext llvm.callbr.landingpad* "
     "llvm.*loop.iterations* llvm.loop.decrement* llvm.icall.branch.funnel "
     "llvm.experimental.guard llvm.experimental.stackmap llvm.gcroot",
	.form = FORM_HARMLESS},

    {"llvm.memcpy.* llvm.memmove.*", FORM_RANGES, {READS(2), WRITES(1)},
	.count = 3, .bytes = 1},
    {"llvm.memset.*", FORM_RANGES, {WRITES(1)}, .count = 3, .bytes = 1},
    {"llvm.experimental.memset.pattern.*", FORM_RANGES, {WRITES(1)},
	.count = 3, .value = 2},
    {"llvm.va_start*", FORM_VA_LISTS, .ranges = {WRITES(1)}},
    {"llvm.va_copy*", FORM_VA_LISTS, .ranges = {READS(2), WRITES(1)}},
    {"llvm.eh.sjlj.setjmp", FORM_RANGES, {{1, RANGE_WRITTEN, 8}}, .bytes = 8},
    {"llvm.eh.sjlj.longjmp", FORM_RANGES, {READS(1)}, .bytes = 24},
    {"llvm.gcread", FORM_RANGES, {READS(2)}, .value = INTRINSIC_RESULT},
    {"llvm.gcwrite", FORM_RANGES, {WRITES(3)}, .value = 1},

    {"llvm.masked.load.*", FORM_MASKED, {READS(1)}, .value = INTRINSIC_RESULT},
    {"llvm.masked.store.*", FORM_MASKED, {WRITES(2)}, .value = 1},
    {"llvm.masked.gather.*", FORM_SCATTERED, {READS(1)},
	.value = INTRINSIC_RESULT},
    {"llvm.masked.scatter.*", FORM_SCATTERED, {WRITES(2)}, .value = 1},
    {"llvm.masked.expandload.*", FORM_PACKED, {READS(1)},
	.value = INTRINSIC_RESULT},
    {"llvm.masked.compressstore.*", FORM_PACKED, {WRITES(2)}, .value = 1},

    /* The first stops at a fault. Optimisation expands those for matrices. */
    {"llvm.vp.load.ff.* llvm.matrix.column.major.* llvm.init.trampoline "
     "llvm.experimental.vector.histogram.*", .form = FORM_UNKNOWN},

    {"llvm.vp.load.*", FORM_MASKED, {READS(1)}, .value = INTRINSIC_RESULT,
	.length = 3},
    {"llvm.vp.store.*", FORM_MASKED, {WRITES(2)}, .value = 1, .length = 4},
    {"llvm.vp.gather.*", FORM_SCATTERED, {READS(1)}, .value = INTRINSIC_RESULT,
	.length = 3},
    {"llvm.vp.scatter.*", FORM_SCATTERED, {WRITES(2)}, .value = 1, .length = 4},
    {"llvm.experimental.vp.strided.load.*", FORM_SCATTERED, {READS(1)},
	.value = INTRINSIC_RESULT, .stride = 2, .length = 4},
    {"llvm.experimental.vp.strided.store.*", FORM_SCATTERED, {WRITES(2)},
	.value = 1, .stride = 3, .length = 5},

    /* Clang makes these calls for an atomic that no instruction can move. */
    {"__atomic_load", FORM_RANGES, {{2, RANGE_ATOMIC, 0}, WRITES(3)},
	.count = 1, .bytes = 1},
    {"__atomic_store", FORM_RANGES,
	{READS(3), {2, RANGE_ATOMIC | RANGE_WRITTEN, 0}},
	.count = 1, .bytes = 1},
    {"__atomic_exchange", FORM_RANGES, {READS(3), MODIFIES(2), WRITES(4)},
	.count = 1, .bytes = 1},
    {"__atomic_compare_exchange", FORM_RANGES,
	{READS(3), READS(4), {2, RANGE_ATOMIC, 0},
	    {2, RANGE_ATOMIC | RANGE_WRITTEN | RANGE_IF_TRUE, 0},
	    {3, RANGE_WRITTEN | RANGE_IF_FALSE, 0}},
	.count = 1, .bytes = 1},

    /* Other tools' accesses are not the program's. */
    {"llvm.*asan.check.* llvm.instrprof.* llvm.stackprotector llvm.xray.*",
	.form = FORM_HARMLESS},

    /* These are recorded as calls. */
    {"llvm.objc.* llvm.experimental.gc.statepoint.* "
     "llvm.experimental.patchpoint* llvm.experimental.deoptimize.*",
	.form = FORM_HARMLESS},

    /* The pass first turns these into loads, stores and calls. */
    {"llvm.load.relative.* llvm.coro.*", .form = FORM_HARMLESS},
    {0}
};
/* clang-format on */

static const struct intrinsic *
search(const struct intrinsic *row, const char *name)
{
	for (; row->names != NULL; row++)
		if (name_is_among(name, row->names))
			return row;
	return NULL;
}

const struct intrinsic *
intrinsic_find(const struct intrinsic *machine_rows, const char *name)
{
	const struct intrinsic *row = search(common_rows, name);

	return row != NULL ? row : search(machine_rows, name);
}
