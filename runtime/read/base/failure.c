#include "base/failure.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local jmp_buf *escape;
static _Thread_local char *explanation;

bool
attempt(void (*work)(void *), void *argument, char message[FAILURE_SIZE])
{
	jmp_buf here;

	if (setjmp(here) != 0) {
		escape = NULL;
		return false;
	}
	escape = &here;
	explanation = message;
	work(argument);
	escape = NULL;
	return true;
}

void
fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(explanation, FAILURE_SIZE, format, arguments);
	va_end(arguments);
	longjmp(*escape, 1);
}
