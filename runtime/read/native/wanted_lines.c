#include "native/wanted_lines.h"

#include <string.h>

#include "native/writer.h"

static void
make_keep_wanted(struct native *native)
{
	native->routines.keep_wanted = native->warm.at;
	add_modelled_access(&native->warm);
	x86_byte(&native->warm, RETURN);
}

void
wanted_lines_prepare(struct native *native)
{
	const struct line_filter *filter = native->cache->line_filter;
	uint8_t *table;

	if (filter == NULL || native->lines != 0 || native_wants_ids(native) ||
	    !output_has_room(native, 2 * (size_t)LINE_FILTER_SIZE))
		return;
	native->wanted_lines = output_data(native, LINE_FILTER_SIZE);
	table = native->data + native->wanted_lines;
	for (size_t n = 0; n < LINE_FILTER_SIZE; n++)
		table[n] = filter->is_wanted[n] |
		    filter->is_wanted[(n + 1) % LINE_FILTER_SIZE];
	make_keep_wanted(native);
}

bool
wanted_lines_may_drop(
    const struct native *native, const struct instruction *code)
{
	return native->wanted_lines != 0 &&
	    is_plain_access(
		code, UINT64_C(1) << native->cache->line_filter->shift);
}

void
wanted_lines_compile(
    struct native *native, const struct mt_event *model, int32_t offset)
{
	uint32_t copy = output_data(native, sizeof(*model));
	struct section *hot = &native->hot;

	memcpy(native->data + copy, model, sizeof(*model));
	x86_op(hot, LOAD | WIDE, RCX, in_register(RAX));
	x86_shift(hot, SHR, RCX, native->cache->line_filter->shift);
	x86_with_constant(
	    hot, AND, NARROW, in_register(RCX), LINE_FILTER_SIZE - 1);
	x86_compare_byte(hot, at_index(DATA, RCX, 0, native->wanted_lines), 0);
	keep_access_if(
	    native, IF_NOT_EQUAL, native->routines.keep_wanted, copy, offset);
}
