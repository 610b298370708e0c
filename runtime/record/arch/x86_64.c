#include "arch/x86_64.h"

#include <cpuid.h>
#include <stdint.h>

enum answer { NOT_ASKED, NO, YES };
enum { EXTENDED_FEATURES = 7, SSE_AND_AVX_STATE = 6 };

static bool
ask_once(_Atomic enum answer *answer, bool (*ask)(void))
{
	if (*answer == NOT_ASKED)
		*answer = ask() ? YES : NO;
	return *answer == YES;
}

static bool
ask_of_xsave(void)
{
	uint32_t a, b, c, d;

	__cpuid(1, a, b, c, d);
	return c & bit_OSXSAVE;
}

bool
cpu_has_xsave(void)
{
	static _Atomic enum answer answer;

	return ask_once(&answer, ask_of_xsave);
}

static bool
ask_of_avx2(void)
{
	uint32_t wanted = bit_AVX2 | bit_BMI | bit_BMI2, a, b, c, d;

	if (!cpu_has_xsave())
		return false;
	__asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
	return (a & SSE_AND_AVX_STATE) == SSE_AND_AVX_STATE &&
	    __get_cpuid_count(EXTENDED_FEATURES, 0, &a, &b, &c, &d) &&
	    (b & wanted) == wanted;
}

bool
cpu_has_avx2(void)
{
	static _Atomic enum answer answer;

	return ask_once(&answer, ask_of_avx2);
}
