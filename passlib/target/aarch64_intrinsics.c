#include "target/aarch64_intrinsics.h"

#define ARM "llvm.aarch64."
#define NEON ARM "neon."

/* clang-format off */
/* NEON's structured accesses move n vectors, or one lane of each. */
#define STRUCTURED(n) \
    {NEON "ld" #n ".* " NEON "ld1x" #n ".*", FORM_RANGES, {READS(1)}, \
	.value = INTRINSIC_RESULT, .vectors = (n)}, \
    {NEON "ld" #n "r.*", FORM_RANGES, {READS(1)}, \
	.value = INTRINSIC_RESULT, .vectors = (n), .is_one_lane = true}, \
    {NEON "ld" #n "lane.*", FORM_RANGES, {READS((n) + 2)}, \
	.value = 1, .vectors = (n), .is_one_lane = true}, \
    {NEON "st" #n ".* " NEON "st1x" #n ".*", FORM_RANGES, {WRITES((n) + 1)}, \
	.value = 1, .vectors = (n)}, \
    {NEON "st" #n "lane.*", FORM_RANGES, {WRITES((n) + 2)}, \
	.value = 1, .vectors = (n), .is_one_lane = true}

const struct intrinsic aarch64_intrinsics[] = {
    STRUCTURED(2),
    STRUCTURED(3),
    STRUCTURED(4),

    /* An exclusive store returns 0 if it took place. */
    {ARM "ldxr.* " ARM "ldaxr.*", FORM_RANGES, {{1, RANGE_ATOMIC, 0}},
	.typed_pointer = 1},
    {ARM "stxr.* " ARM "stlxr.*", FORM_RANGES,
	{{2, RANGE_WRITTEN | RANGE_ATOMIC | RANGE_IF_FALSE, 0}}, .typed_pointer = 2},
    {ARM "ldxp " ARM "ldaxp", FORM_RANGES, {{1, RANGE_ATOMIC, 0}}, .bytes = 16},
    {ARM "stxp " ARM "stlxp", FORM_RANGES,
	{{3, RANGE_WRITTEN | RANGE_ATOMIC | RANGE_IF_FALSE, 0}}, .bytes = 16},

    {ARM "ld64b", FORM_RANGES, {READS(1)}, .bytes = 64},
    {ARM "st64b*", FORM_RANGES, {WRITES(1)}, .bytes = 64},
    {ARM "mops.memset.tag", FORM_RANGES, {WRITES(1)}, .count = 3, .bytes = 1},
    {ARM "stgp", FORM_RANGES, {WRITES(1)}, .bytes = 16},
    {ARM "settag.zero", FORM_RANGES, {WRITES(1)}, .count = 2, .bytes = 1},

    /* These act on the cache or on memory's tags, and move no data. */
    {ARM "*prefetch* " ARM "sve.prf* " ARM "ldg " ARM "stg " ARM "settag "
     ARM "irg* " ARM "gcs*", .form = FORM_HARMLESS},

    /* The processor decides the length of these vectors. */
    {ARM "sve.* " ARM "sme.*", .form = FORM_UNKNOWN},
    {0}
};
/* clang-format on */
