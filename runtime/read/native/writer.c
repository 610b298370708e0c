#include "native/writer.h"

#include <string.h>

#include "event_kinds.h"

void
move_out(struct writer *writer)
{
	if (writer->offset != 0)
		x86_with_constant(
		    writer->code, SUB, WIDE, in_register(OUT), -writer->offset);
	writer->offset = 0;
	writer->has_ids = false;
}

void
end_event(struct writer *writer)
{
	if ((writer->offset += EVENT_SIZE) > INT8_MAX)
		move_out(writer);
}

void
store_constant(struct writer *writer, struct operand to, uint64_t value)
{
	if (fits_32_bits(value)) {
		x86_store_constant(writer->code, WIDE, to, (int64_t)value);
		return;
	}
	x86_set(writer->code, RAX, value);
	x86_op(writer->code, STORE | WIDE, RAX, to);
}

void
store_description(struct writer *writer, const struct mt_event *model)
{
	uint32_t copy = output_data(writer->native, DESCRIPTION_SIZE);

	memcpy(writer->native->data + copy, &model->site, DESCRIPTION_SIZE);
	x86_op(writer->code, LOAD_VECTOR, XMM0, at_offset(DATA, copy));
	x86_op(writer->code, STORE_VECTOR, XMM0, FIELD(writer, site));
	if ((model->flags & MT_HAS_DATA) != 0) {
		x86_op(writer->code, LOAD, RAX, STATE(detail));
		x86_op(writer->code, STORE, RAX, FIELD(writer, data));
	}
}

void
store_time(struct writer *writer, struct operand ticks)
{
	x86_op(writer->code, LOAD | WIDE, RAX, ticks);
	x86_call(writer->code, writer->native->routines.nanoseconds);
	x86_op(writer->code, STORE | WIDE, RAX, FIELD(writer, time));
}

void
keep_group(struct section *code, uint32_t image, uint32_t size)
{
	x86_op(code, LOAD | WIDE, RAX, STATE(details_size));
	x86_op(code, STORE, RAX, STATE(detail));
	x86_arithmetic(code, ADD, WIDE, RAX, STATE(details));
	x86_set(code, RCX, image | (uint64_t)size << 32);
	x86_op(code, STORE | WIDE, RCX, at_offset(RAX, 0));
	for (uint32_t done = 0; done < size; done += 16) {
		x86_op(code, LOAD_VECTOR, XMM0, at_offset(GROUP, done));
		x86_op(code, STORE_VECTOR, XMM0,
		    at_offset(RAX, (int64_t)sizeof(struct detail) + done));
	}
	x86_with_constant(code, ADD, WIDE, STATE(details_size),
	    (int64_t)sizeof(struct detail) + size);
}

void
find_id(struct writer *writer, uint64_t within)
{
	if (!writer->has_item_id) {
		x86_op(writer->code, LOAD | WIDE, ITEM_ID, in_register(GROUP));
		x86_shift(writer->code, SHL, ITEM_ID, ID_OFFSET_SHIFT);
		x86_arithmetic(
		    writer->code, ADD, WIDE, ITEM_ID, STATE(id_origin));
		writer->has_item_id = true;
	}
	x86_op(
	    writer->code, LEA | WIDE, RAX, at_offset(ITEM_ID, (int64_t)within));
}

void
store_id(struct writer *writer)
{
	if (!writer->has_ids) {
		x86_op(writer->code, LOAD | WIDE, IDS, in_register(OUT));
		x86_shift(writer->code, SHR, IDS, 2);
		x86_arithmetic(writer->code, ADD, WIDE, IDS, STATE(ids_bias));
		writer->has_ids = true;
	}
	x86_op(writer->code, STORE | WIDE, RAX,
	    at_offset(IDS, writer->offset / 4));
}

bool
is_plain_access(const struct instruction *code, uint64_t most_bytes)
{
	const struct mt_event *model = &code->event.model;

	return code->run == run_event && kind_is_access(model->kind) &&
	    model->flags == 0 && model->size <= most_bytes;
}

static void
shift_out(struct section *code, int32_t distance)
{
	if (distance != 0)
		x86_with_constant(code, ADD, WIDE, in_register(OUT), distance);
}

void
keep_access_if(struct native *native, enum x86_condition condition,
    label routine, uint32_t model, int32_t offset)
{
	struct section *hot = &native->hot, *warm = &native->warm;

	x86_jump(hot, condition, warm->at);
	x86_set(warm, RDX, model);
	shift_out(warm, offset);
	x86_call(warm, routine);
	shift_out(warm, -offset);
	x86_jump(warm, ALWAYS, hot->at);
}

void
add_modelled_access(struct section *code)
{
	for (int half = 0; half < EVENT_SIZE; half += EVENT_SIZE / 2) {
		x86_op(code, LOAD_VECTOR, XMM0, at_index(DATA, RDX, 0, half));
		x86_op(code, STORE_VECTOR, XMM0, at_offset(OUT, half));
	}
	x86_op(code, STORE | WIDE, RAX, at_offset(OUT, 0));
	x86_with_constant(code, ADD, WIDE, in_register(OUT), EVENT_SIZE);
}
