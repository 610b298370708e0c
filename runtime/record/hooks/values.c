#include "hooks/values.h"

#include "base/sys.h"
#include "base/text.h"
#include "hooks/gate.h"

static THREAD_LOCAL struct hook_values *offered;

void
values_offer(struct hook_values *values)
{
	offered = values;
}

void
values_offer_no_result(void)
{
	static struct hook_values none = {.is_result = true, .types = ""};

	offered = &none;
}

static struct mtcc_value
nth_value(struct hook_values *values, size_t n)
{
	struct mtcc_value value = {.type = MTCC_NO_VALUE};
	va_list words;

	va_copy(words, values->words);
	for (const char *type = values->types; *type != '\0' && n > 0; type++) {
		int64_t word = va_arg(words, int64_t);

		if (--n == 0)
			value = (struct mtcc_value){*type - '0', {word}};
	}
	va_end(words);
	return value;
}

static struct mtcc_value
offered_value(bool is_result, size_t n)
{
	static atomic_bool has_warned;

	if (__mtcc_hook_gate == GATE_SHUT && offered != NULL &&
	    offered->is_result == is_result)
		return nth_value(offered, n);
	if (!atomic_exchange(&has_warned, true))
		print_warning(is_result ? "mtcc_result()" : "mtcc_argument()",
		    " has nothing to give here; it works in ",
		    is_result ? "a leave" : "an enter",
		    " hook whose rule has values=yes");
	return (struct mtcc_value){.type = MTCC_NO_VALUE};
}

EXPORT struct mtcc_value(mtcc_argument)(size_t n);
EXPORT struct mtcc_value(mtcc_result)(void);

struct mtcc_value(mtcc_argument)(size_t n)
{
	return offered_value(false, n);
}

struct mtcc_value(mtcc_result)(void)
{
	return offered_value(true, 1);
}
