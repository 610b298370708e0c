#include "native/events.h"

#include <string.h>

#include "event_kinds.h"
#include "log.h"
#include "native/repeats.h"
#include "native/values.h"

#define EVENT_SIZE ((int32_t)sizeof(struct mt_event))

/* With MT_WANT_IDS, these two hold no slots. */
#define ITEM_ID R11
#define IDS R12

struct writer {
	struct native *native;
	struct section *code;
	int32_t offset;		   /* From OUT to the next event. */
	uint32_t hits;		   /* The path's counter, if it has one. */
	bool has_item_id, has_ids; /* Those registers are set. */
};

#define FIELD(writer, member) \
	at_offset(OUT, (writer)->offset + offsetof(struct mt_event, member))

static void
move_out(struct writer *writer)
{
	if (writer->offset != 0)
		x86_with_constant(
		    writer->code, SUB, WIDE, in_register(OUT), -writer->offset);
	writer->offset = 0;
	writer->has_ids = false;
}

/* An offset that fits in a byte makes shorter code. */
static void
end_event(struct writer *writer)
{
	if ((writer->offset += EVENT_SIZE) > INT8_MAX)
		move_out(writer);
}

static void
store_constant(struct writer *writer, struct operand to, uint64_t value)
{
	if (fits_32_bits(value)) {
		x86_store_constant(writer->code, WIDE, to, (int64_t)value);
		return;
	}
	x86_set(writer->code, RAX, value);
	x86_op(writer->code, STORE | WIDE, RAX, to);
}

/* Stores the second half of an event: from its site on. */
static void
store_description(struct writer *writer, const struct mt_event *model)
{
	size_t size = sizeof(*model) - offsetof(struct mt_event, site);
	uint32_t copy = output_data(writer->native, size);

	memcpy(writer->native->data + copy, &model->site, size);
	x86_op(writer->code, LOAD_VECTOR, XMM0, at_offset(DATA, copy));
	x86_op(writer->code, STORE_VECTOR, XMM0, FIELD(writer, site));
	if ((model->flags & MT_HAS_DATA) != 0) {
		x86_op(writer->code, LOAD, RAX, STATE(detail));
		x86_op(writer->code, STORE, RAX, FIELD(writer, data));
	}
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
store_time(struct writer *writer, struct operand ticks)
{
	x86_op(writer->code, LOAD | WIDE, RAX, ticks);
	x86_call(writer->code, writer->native->routines.nanoseconds);
	x86_op(writer->code, STORE | WIDE, RAX, FIELD(writer, time));
}

static void
store_event(struct writer *writer, struct values *values)
{
	const struct instruction *now = values->now;
	struct term address = {now->event.model.address, now->event.address};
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
	    (struct term){model->address, now->event.address};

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

/* Does what batch_keep() does. There is room for a few bytes too many. */
static void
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

/* Puts in RAX an id within the item that GROUP points to. */
static void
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

/* Gives the next event the id in RAX. */
static void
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
		values_load(values, RAX,
		    (struct term){
			now->event.model.address, now->event.address});
		repeats_compile(writer->native, &now->event.model,
		    writer->offset, writer->hits);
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

	if (native->cache->is_tally)
		count_hits(&writer, path);
	for (size_t i = 0; i < list->count; i++) {
		values.now = list->items + i;
		values.end = list->items + list->count;
		compile_step(&writer, &values, path);
	}
	move_out(&writer);
}

static void
note_ticks(struct section *code, const struct site *site)
{
	if (site->ticks_offset == PLAN_NONE)
		return;
	x86_op(code, LOAD | WIDE, RAX, at_offset(GROUP, site->ticks_offset));
	x86_arithmetic(code, CMP, WIDE, RAX, STATE(ticks));
	x86_op(code, (CMOV + IF_BELOW) | WIDE, RAX, STATE(ticks));
	x86_op(code, STORE | WIDE, RAX, STATE(ticks));
}

/* Gives out the id in RAX, whether or not its event is wanted. */
static void
use_id(struct writer *writer)
{
	store_id(writer);
	x86_unary(writer->code, INCREMENT, WIDE, in_register(RAX));
	x86_op(writer->code, STORE | WIDE, RAX, STATE(next_id));
}

/*
 * Stores an entry or an exit. `size` is that of the group which has its values,
 * or 0. Returns false if it is not wanted.
 */
static bool
store_frame_event(struct writer *writer, const struct image *image,
    const struct site *site, uint32_t size)
{
	struct mt_event model = frame_event(image, site, MT_RETURN);

	if ((writer->native->cache->wanted & MT_WANT(model.kind)) == 0)
		return false;
	if (site->has_data && size != 0) {
		keep_group(writer->code, image->id, size);
		model.flags |= MT_HAS_DATA;
	}
	x86_op(writer->code, STORE_VECTOR, ZEROS, FIELD(writer, address));
	if ((model.flags & MT_HAS_TIME) != 0)
		store_time(writer, STATE(ticks));
	store_description(writer, &model);
	return true;
}

void
compile_enter(struct native *native, const struct path *path)
{
	const struct image *image = path->route->image;
	const struct site *site = &image->function->sites[0];
	struct writer writer = {.native = native, .code = &native->hot};
	bool is_wanted;

	note_ticks(writer.code, site);
	if (native_wants_ids(native)) {
		/* Frames that made tail calls may have left just before. */
		find_id(&writer, id_of_phase(PHASE_OPENING));
		x86_arithmetic(writer.code, CMP, WIDE, RAX, STATE(next_id));
		x86_op(
		    writer.code, (CMOV + IF_BELOW) | WIDE, RAX, STATE(next_id));
		store_id(&writer);
	}
	is_wanted = store_frame_event(&writer, image, site, path->size);
	if (image->function->about.local_count != 0) {
		x86_op(writer.code, LOAD | WIDE, RAX,
		    at_offset(GROUP, LOG_NAMED_SIZE));
		x86_arithmetic(
		    writer.code, AND, WIDE, RAX, in_register(ADDRESS_MASK));
		x86_op(writer.code, STORE | WIDE, RAX,
		    at_offset(SLOTS, SLOT_FRAME * sizeof(uint64_t)));
		if (is_wanted)
			x86_op(writer.code, STORE | WIDE, RAX,
			    FIELD(&writer, address));
	}
	if (is_wanted) {
		x86_op(writer.code, STORE, CALLER, FIELD(&writer, caller));
		end_event(&writer);
	}
	move_out(&writer);
}

static void
store_exit(struct writer *writer, const struct path *path, uint32_t size)
{
	if (native_wants_ids(writer->native))
		use_id(writer);
	if (store_frame_event(
		writer, path->route->image, path_site(path), size))
		end_event(writer);
	move_out(writer);
}

void
compile_return(struct native *native, const struct path *path)
{
	struct writer writer = {.native = native, .code = &native->hot};

	note_ticks(writer.code, path_site(path));
	if (native_wants_ids(native))
		find_id(&writer, id_of_phase(PHASE_CLOSING));
	store_exit(&writer, path, path->size);
}

void
compile_tail_call(struct native *native, const struct path *path)
{
	note_ticks(&native->hot, path_site(path));
}

void
compile_tail_return(struct native *native, struct section *code,
    const struct path *path, bool is_seen_late)
{
	struct writer writer = {.native = native, .code = code};
	const struct site *site = path_site(path);

	if (native->cache->is_tally && (site->flags & SITE_SILENT) == 0)
		x86_unary(code, INCREMENT, WIDE,
		    at_offset(
			DATA, output_counter(native, NULL, site->index, 1)));
	if (native_wants_ids(native) && is_seen_late)
		find_id(&writer, id_of_phase(PHASE_OPENING));
	else if (native_wants_ids(native))
		x86_op(code, LOAD | WIDE, RAX, STATE(next_id));
	store_exit(&writer, path, 0);
}
