#include "native/repeats.h"

#include <string.h>
#include <sys/param.h>

#include "event_kinds.h"
#include "native/writer.h"

/* What the routine that keeps an access is told about it. */
struct kept_access {
	struct mt_event model;
	uint64_t count;
};

static uint32_t
entry_mask(struct repeat_geometry geometry)
{
	return (geometry.sets - 1) * geometry.line;
}

/* No address in a set is within a line of the neighbouring set. */
static void
forget_entry(struct native *native, uint64_t address)
{
	uint64_t offset = address & entry_mask(native->cache->repeats);
	uint64_t other = offset ^ native->cache->repeats.line;

	memcpy(native->data + native->lines + offset, &other, sizeof(other));
}

void
repeats_forget(struct native *native)
{
	for (uint64_t i = 0;
	    native->lines != 0 && i < native->cache->repeats.sets; i++)
		forget_entry(native, i * native->cache->repeats.line);
}

bool
touches_lines(enum mt_kind kind)
{
	return kind_is_access(kind) || kind == MT_PREFETCH;
}

void
repeats_forget_events(
    struct native *native, const struct mt_event *events, size_t count)
{
	for (size_t i = 0; native->lines != 0 && i < count; i++) {
		const struct mt_event *event = &events[i];
		bool touches = touches_lines(event->kind);

		if (event->kind == MT_GAP || event->kind == MT_MARK ||
		    (touches && event->size > native->cache->repeats.line)) {
			repeats_forget(native);
			return;
		}
		if (touches) {
			forget_entry(native, event->address);
			forget_entry(native, event->address + event->size - 1);
		}
	}
}

static void
make_forget_lines(struct native *native)
{
	struct repeat_geometry geometry = native->cache->repeats;
	struct section *code = &native->warm;
	struct operand entry = at_index(DATA, RDX, 0, native->lines);
	label loop;

	native->routines.forget_lines = code->at;
	x86_push(code, RDX);
	x86_set(code, RDX, (uint64_t)geometry.sets * geometry.line);
	x86_arithmetic(code, CMP, WIDE, RCX, in_register(RDX));
	x86_op(code, (CMOV + IF_ABOVE) | WIDE, RCX, in_register(RDX));
	x86_with_constant(code, AND, NARROW, in_register(RAX),
	    (int64_t)geometry.sets * geometry.line - 1);
	x86_arithmetic(code, ADD, NARROW, RCX, in_register(RAX));
	x86_with_constant(
	    code, AND, NARROW, in_register(RAX), entry_mask(geometry));
	loop = code->at;
	x86_op(code, LOAD, RDX, in_register(RAX));
	x86_with_constant(
	    code, AND, NARROW, in_register(RDX), entry_mask(geometry));
	x86_op(code, STORE | WIDE, RDX, entry);
	x86_with_constant(code, XOR, WIDE, entry, geometry.line);
	x86_with_constant(code, ADD, NARROW, in_register(RAX), geometry.line);
	x86_arithmetic(code, CMP, NARROW, RAX, in_register(RCX));
	x86_jump(code, IF_BELOW, loop);
	x86_pop(code, RDX);
	x86_byte(code, RETURN);
}

/*
 * RCX is the offset of the set's entry, RAX the address less that entry, and
 * RDX the offset of a struct kept_access. The event goes at OUT.
 */
static void
make_keep_access(struct native *native)
{
	struct repeat_geometry geometry = native->cache->repeats;
	struct operand entry = at_index(DATA, RCX, 0, native->lines);
	struct operand size =
	    at_index(DATA, RDX, 0, offsetof(struct mt_event, size));
	struct section *code = &native->warm;
	label straddles;

	native->routines.keep_access = code->at;
	x86_arithmetic(code, ADD, WIDE, RAX, entry);
	add_modelled_access(code);
	x86_unary(code, INCREMENT, WIDE,
	    at_index(DATA, RDX, 0, offsetof(struct kept_access, count)));
	x86_op(code, STORE | WIDE, RAX, entry);
	x86_with_constant(code, AND, WIDE, entry, -(int64_t)geometry.line);
	x86_op(code, LOAD, RCX, in_register(RAX));
	x86_with_constant(
	    code, AND, NARROW, in_register(RCX), geometry.line - 1);
	x86_arithmetic(code, ADD, NARROW, RCX, size);
	x86_with_constant(code, CMP, NARROW, in_register(RCX), geometry.line);
	straddles = x86_jump_ahead(code, IF_ABOVE);
	x86_byte(code, RETURN);
	x86_land(code, straddles);
	x86_op(code, LOAD, RCX, size);
	x86_jump(code, ALWAYS, native->routines.forget_lines);
}

void
repeats_prepare(struct native *native)
{
	struct repeat_geometry geometry = native->cache->repeats;

	if (geometry.sets < 2)
		return;
	native->lines =
	    output_data(native, (size_t)geometry.sets * geometry.line);
	repeats_forget(native);
	make_forget_lines(native);
	make_keep_access(native);
}

bool
repeats_may_drop(const struct native *native, const struct instruction *code)
{
	return native->lines != 0 && !native_wants_ids(native) &&
	    is_plain_access(code, native->cache->repeats.line);
}

/* The number that were dropped is the path's hits, less those kept. */
void
repeats_compile(struct native *native, const struct mt_event *model,
    int32_t offset, uint32_t hits)
{
	struct repeat_geometry geometry = native->cache->repeats;
	uint32_t kept = output_data(native, sizeof(struct kept_access));
	struct section *hot = &native->hot;

	memcpy(native->data + kept, model, sizeof(*model));
	VECTOR_PUSH(
	    &native->counters, (struct counter){hits, NULL, model->site, 1});
	VECTOR_PUSH(&native->counters,
	    (struct counter){kept + offsetof(struct kept_access, count), NULL,
		model->site, -1});
	x86_op(hot, LOAD, RCX, in_register(RAX));
	x86_with_constant(
	    hot, AND, NARROW, in_register(RCX), entry_mask(geometry));
	x86_arithmetic(
	    hot, SUB, WIDE, RAX, at_index(DATA, RCX, 0, native->lines));
	x86_with_constant(hot, CMP, WIDE, in_register(RAX),
	    (int64_t)(geometry.line - model->size));
	keep_access_if(
	    native, IF_ABOVE, native->routines.keep_access, kept, offset);
}
