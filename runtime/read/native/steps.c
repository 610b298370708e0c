#include "native/steps.h"

#include "event_kinds.h"
#include "native/repeats.h"
#include "native/values.h"
#include "native/wanted_lines.h"
#include "native/writer.h"

static struct term
address_of(const struct instruction *code)
{
	return (struct term){code->event.model.address, code->event.address};
}

static void
store_term(struct writer *writer, struct values *values, struct operand to,
    struct term term)
{
	if (term.slot == SLOT_ZERO)
		store_constant(writer, to, term.offset);
	else
		x86_op(writer->code, STORE | WIDE,
		    values_find(values, RAX, term), to);
}

static void
store_event(struct writer *writer, struct values *values)
{
	const struct instruction *now = values->now;
	struct term address = address_of(now);
	struct term size = {now->event.model.size, now->event.size};
	struct mt_event model = now->event.model;

	if ((address.offset | address.slot | size.offset | size.slot) == 0) {
		x86_op(
		    writer->code, STORE_VECTOR, ZEROS, FIELD(writer, address));
	} else {
		store_term(writer, values, FIELD(writer, address), address);
		store_term(writer, values, FIELD(writer, size), size);
	}
	if (model.kind == MT_SYNC &&
	    writer->native->cache->trace->about.threads > 1) {
		model.flags |= MT_HAS_TIME;
		store_time(writer, STATE(time));
	} else if (model.kind == MT_SYNC) {
		store_constant(writer, FIELD(writer, time), 0);
	}
	store_description(writer, &model);
	if (writer->native->lines != 0 && touches_lines(model.kind)) {
		x86_op(writer->code, LOAD | WIDE, RAX, FIELD(writer, address));
		x86_op(writer->code, LOAD | WIDE, RCX, FIELD(writer, size));
		x86_call(writer->code, writer->native->routines.forget_lines);
	}
}

/* Keeps the event that was just stored if RAX is not 0. */
static void
keep_unless_zero(struct writer *writer)
{
	x86_unary(writer->code, NEGATE, WIDE, in_register(RAX));
	x86_arithmetic(writer->code, SBB, NARROW, RAX, in_register(RAX));
	x86_with_constant(
	    writer->code, AND, NARROW, in_register(RAX), EVENT_SIZE);
	x86_arithmetic(writer->code, ADD, WIDE, OUT, in_register(RAX));
	writer->has_ids = false;
}

static void
compile_checked_event(struct writer *writer, struct values *values)
{
	const struct instruction *now = values->now;
	const struct mt_event *model = &now->event.model;
	struct term needed = kind_has(model->kind, KIND_NEEDS_SIZE) ?
	    (struct term){model->size, now->event.size} :
	    address_of(now);

	if (!writer->native->cache->is_tally) {
		store_event(writer, values);
		values_load(values, RAX, needed);
		keep_unless_zero(writer);
		return;
	}
	/* This borrows only if the value is 0, and otherwise subtracts -1. */
	values_load(values, RAX, needed);
	x86_with_constant(writer->code, CMP, WIDE, in_register(RAX), 1);
	x86_with_constant(writer->code, SBB, WIDE,
	    at_offset(
		DATA, output_counter(writer->native, NULL, model->site, 1)),
	    -1);
}

static void
compile_check(struct writer *writer, struct values *values)
{
	x86_op(writer->code, STORE_VECTOR, ZEROS, FIELD(writer, address));
	store_description(writer,
	    &(struct mt_event){.kind = MT_GAP, .code = MT_GAP_MISMATCH});
	values_load(values, RAX, values->now->compute.a);
	values_load(values, RCX, values->now->compute.b);
	x86_arithmetic(writer->code, XOR, WIDE, RAX, in_register(RCX));
	keep_unless_zero(writer);
}

/* Gives the event that was just stored a detail with its computed value. */
static void
keep_value(struct writer *writer, struct values *values)
{
	const struct instruction *now = values->now;
	struct section *code = writer->code;

	x86_op(code, LOAD | WIDE, RAX, STATE(details_size));
	x86_op(code, STORE, RAX, FIELD(writer, data));
	x86_arithmetic(code, ADD, WIDE, RAX, STATE(details));
	x86_set(code, RCX,
	    now->event.model.data | (uint64_t)sizeof(uint64_t) << 32);
	x86_op(code, STORE | WIDE, RCX, at_offset(RAX, 0));
	x86_op(code, STORE | WIDE, values_find(values, RCX, now->event.mask),
	    at_offset(RAX, sizeof(struct detail)));
	x86_with_constant(code, ADD, WIDE, STATE(details_size),
	    sizeof(struct detail) + sizeof(uint64_t));
}

bool
can_compile_step(const struct instruction *code)
{
	return is_computation(code) || code->run == run_event ||
	    code->run == run_event_with_data ||
	    code->run == run_event_with_value ||
	    code->run == run_checked_event || code->run == run_check ||
	    code->run == run_detail || code->run == run_ids;
}

static void
count_hits(struct writer *writer, struct path *path)
{
	writer->hits = output_counter(writer->native, path, 0, 1);
	x86_unary(writer->code, INCREMENT, WIDE, at_offset(DATA, writer->hits));
}

static void
compile_step(struct writer *writer, struct values *values, struct path *path)
{
	const struct instruction *now = values->now;

	if (is_computation(now)) {
		values_compute(values);
	} else if (now->run == run_ids) {
		find_id(writer, now->ids.first);
		store_id(writer);
	} else if (now->run == run_detail) {
		keep_group(writer->code, now->detail.image, now->detail.size);
	} else if (now->run == run_check) {
		compile_check(writer, values);
	} else if (now->run == run_checked_event) {
		compile_checked_event(writer, values);
	} else if (repeats_may_drop(writer->native, now)) {
		if (writer->hits == 0)
			count_hits(writer, path);
		values_load(values, RAX, address_of(now));
		repeats_compile(writer->native, &now->event.model,
		    writer->offset, writer->hits);
	} else if (wanted_lines_may_drop(writer->native, now)) {
		values_load(values, RAX, address_of(now));
		wanted_lines_compile(
		    writer->native, &now->event.model, writer->offset);
	} else {
		store_event(writer, values);
		if (now->run == run_event_with_value)
			keep_value(writer, values);
		end_event(writer);
	}
}

void
compile_steps(struct native *native, struct path *path)
{
	const instruction_vector *list = &native->cache->code;
	struct writer writer = {.native = native, .code = &native->hot};
	struct values values = {.section = writer.code,
	    .uses = code_cache_slot_uses(native->cache, path->route->image),
	    .count = native_wants_ids(native) ? ITEM_ID - R8 : HELD_MAX};

	if (code_cache_counts_hits(native->cache))
		count_hits(&writer, path);
	for (size_t i = 0; i < list->count; i++) {
		values.now = list->items + i;
		values.end = list->items + list->count;
		compile_step(&writer, &values, path);
	}
	move_out(&writer);
}
