#include "target/x86_64_intrinsics.h"

#define X86 "llvm.x86."

/* clang-format off */
const struct intrinsic x86_64_intrinsics[] = {
    {X86 "avx*.maskload.*", FORM_MASKED, {READS(1)},
	.value = INTRINSIC_RESULT, .mask = 2},
    {X86 "avx*.maskstore.*", FORM_MASKED, {WRITES(1)}, .value = 3, .mask = 2},
    {X86 "sse2.maskmov.dqu", FORM_MASKED, {WRITES(3)}, .value = 1, .mask = 2},
    {X86 "mmx.maskmovq", FORM_MASKED, {WRITES(3)}, .bytes = 1, .mask = 2},
    {X86 "avx2.gather.* " X86 "avx512.*gather[.3]*", FORM_SCATTERED, {READS(2)},
	.value = INTRINSIC_RESULT, .index = 3, .mask = 4},
    {X86 "avx512.*scatter[.ds]*", FORM_SCATTERED, {WRITES(1)},
	.value = 4, .index = 3, .mask = 2},

    /* These make each lane narrower as they store it. */
    {X86 "avx512.mask.pmov*.?b.mem.*", FORM_MASKED, {WRITES(1)},
	.value = 2, .bytes = 1, .mask = 3},
    {X86 "avx512.mask.pmov*.?w.mem.*", FORM_MASKED, {WRITES(1)},
	.value = 2, .bytes = 2, .mask = 3},
    {X86 "avx512.mask.pmov*.?d.mem.*", FORM_MASKED, {WRITES(1)},
	.value = 2, .bytes = 4, .mask = 3},

    {X86 "*.ldu.dq* " X86 "movrs?i " X86 "avx10.vmovrs*", FORM_RANGES,
	{READS(1)}, .value = INTRINSIC_RESULT},
    {X86 "directstore*", FORM_RANGES, {WRITES(1)}, .value = 2},
    {X86 "mmx.movnt.dq", FORM_RANGES, {WRITES(1)}, .bytes = 8},
    {X86 "wrss? " X86 "wruss?", FORM_RANGES, {WRITES(2)}, .value = 1},
    {X86 "aadd32 " X86 "aand32 " X86 "aor32 " X86 "axor32 " X86 "cmpccxadd32",
	FORM_RANGES, {MODIFIES(1)}, .bytes = 4},
    {X86 "aadd64 " X86 "aand64 " X86 "aor64 " X86 "axor64 " X86 "cmpccxadd64 "
     X86 "clrssbsy " X86 "rstorssp", FORM_RANGES, {MODIFIES(1)}, .bytes = 8},
    {X86 "movdir64b " X86 "enqcmd*", FORM_RANGES, {READS(2), WRITES(1)},
	.bytes = 64},
    {X86 "clzero", FORM_RANGES, {{1, RANGE_WRITTEN | RANGE_ALIGNED, 0}},
	.bytes = 64},
    {X86 "vbcstne*", FORM_RANGES, {READS(1)}, .bytes = 2},
    {X86 "vcvtne[eo]*128", FORM_RANGES, {READS(1)}, .bytes = 16},
    {X86 "vcvtne[eo]*256", FORM_RANGES, {READS(1)}, .bytes = 32},
    {X86 "aes??c128kl", FORM_RANGES, {READS(2)}, .bytes = 48},
    {X86 "aes??c256kl", FORM_RANGES, {READS(2)}, .bytes = 64},
    {X86 "aes??cwide128kl", FORM_RANGES, {READS(1)}, .bytes = 48},
    {X86 "aes??cwide256kl", FORM_RANGES, {READS(1)}, .bytes = 64},
    {X86 "invpcid", FORM_RANGES, {READS(2)}, .bytes = 16},
    {X86 "sse.ldmxcsr", FORM_RANGES, {READS(1)}, .bytes = 4},
    {X86 "sse.stmxcsr", FORM_RANGES, {WRITES(1)}, .bytes = 4},
    {X86 "ldtilecfg*", FORM_RANGES, {READS(1)}, .bytes = 64},
    {X86 "sttilecfg", FORM_RANGES, {WRITES(1)}, .bytes = 64},

    /* The last 48 bytes of the area are the program's, and are left alone. */
    {X86 "fxrstor*", FORM_RANGES, {READS(1)}, .bytes = 464},
    {X86 "fxsave*", FORM_RANGES, {WRITES(1)}, .bytes = 464},

    /* These act on a line of the cache, and move no data. */
    {X86 "*clflush* " X86 "clwb " X86 "cldemote " X86 "*monitor* "
     X86 "prefetchrs " X86 "avx512.*erpf.* " X86 "seh.*", .form = FORM_HARMLESS},

    /* The processor's state decides how much these touch. */
    {X86 "xsave* " X86 "xrstor* " X86 "tileload* " X86 "tilestore* "
     X86 "llwpcb", .form = FORM_UNKNOWN},

    /* Only code generation makes these, from atomicrmw. */
    {X86 "atomic.*", .form = FORM_UNKNOWN},
    {0}
};
/* clang-format on */
