/* Traced versions of functions that code generation calls unannounced. */
volatile int calls;

static __attribute__((noinline)) void
count_call(void)
{
	for (int i = 0; i < 3; i++)
		calls++;
}

long double
fmaxl(long double x, long double y)
{
	count_call();
	return x > y ? x : y;
}

double
fmod(double x, double y)
{
	count_call();
	return x - (long)(x / y) * y;
}

__int128
__divti3(__int128 x, __int128 y)
{
	count_call();
	return (long)x / (long)y;
}
