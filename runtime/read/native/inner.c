#include "native/inner.h"

#include <string.h>

#include "log.h"
#include "native/writer.h"
#include "plan/calls.h"

/* A call has a description for each of these kinds, with site 0 if unwanted. */
enum { FIRST_KIND = MT_ALLOC, KIND_COUNT = 2 };

static_assert(MT_FREE == FIRST_KIND + 1, "the kinds are adjacent");

#define RECORD(member) at_offset(GROUP, offsetof(struct log_event, member))

/* If a plain record of such a kind is next, adds its place to RDX. */
static void
test_record(struct section *code, label refuse)
{
	struct log_record head = {
	    TAG_RECORD, RECORD_EVENT, sizeof(struct log_event) - sizeof(head)};
	int32_t word;

	memcpy(&word, &head, sizeof(word));
	x86_with_constant(code, CMP, NARROW, RECORD(head), word);
	x86_jump(code, IF_NOT_EQUAL, refuse);
	/* The code and the flags follow the kind, and must be 0. */
	x86_op(code, LOAD, RAX, RECORD(kind));
	x86_with_constant(code, AND, NARROW, in_register(RAX), 0xffffff);
	x86_with_constant(code, SUB, NARROW, in_register(RAX), FIRST_KIND);
	x86_with_constant(code, CMP, NARROW, in_register(RAX), KIND_COUNT);
	x86_jump(code, IF_NOT_BELOW, refuse);
	x86_shift(code, SHL, RAX, __builtin_ctz(DESCRIPTION_SIZE));
	x86_arithmetic(code, ADD, NARROW, RDX, in_register(RAX));
}

static void
store_record(struct native *native, struct section *code)
{
	struct writer writer = {.native = native, .code = code};

	if (native_wants_ids(native)) {
		find_id(&writer, id_of_phase(PHASE_OPENING));
		store_id(&writer);
	}
	x86_op(code, LOAD_VECTOR, XMM0, RECORD(address));
	x86_op(code, STORE_VECTOR, XMM0, FIELD(&writer, address));
	x86_op(code, LOAD_VECTOR, XMM0, at_index(DATA, RDX, 0, 0));
	x86_op(code, STORE_VECTOR, XMM0, FIELD(&writer, site));
	end_event(&writer);
	move_out(&writer);
}

void
inner_prepare(struct native *native)
{
	struct section *code = &native->warm;
	label refuse = native->routines.skip_stamp, is_unwanted;

	/* Format 1 has no such records. */
	if (native->cache->trace->file.header.version == 1) {
		native->routines.read_inner = refuse;
		return;
	}
	native->routines.read_inner = code->at;
	test_record(code, refuse);
	x86_arithmetic(code, CMP, WIDE, GROUP, in_register(LIMIT));
	x86_jump(code, IF_ABOVE, refuse);
	x86_arithmetic(code, CMP, WIDE, OUT, in_register(FULL));
	x86_jump(code, IF_NOT_BELOW, refuse);
	x86_with_constant(code, CMP, NARROW, at_index(DATA, RDX, 0, 0), 0);
	is_unwanted = x86_jump_ahead(code, IF_EQUAL);
	store_record(native, code);
	x86_land(code, is_unwanted);
	x86_with_constant(
	    code, ADD, WIDE, in_register(GROUP), sizeof(struct log_event));
	x86_byte(code, SET_CARRY);
	x86_byte(code, RETURN);
}

void
inner_compile(struct native *native, struct section *code,
    const struct path *path, label retry, label otherwise)
{
	uint32_t descriptions =
	    output_data(native, KIND_COUNT * DESCRIPTION_SIZE);

	for (size_t i = 0; i < KIND_COUNT; i++) {
		struct mt_event model = {
		    .data = path->route->image->id, .kind = FIRST_KIND + i};
		const struct site *site =
		    site_inside_call(path_call(path), model.kind);

		if (site != NULL &&
		    (native->cache->wanted & MT_WANT(model.kind)) != 0)
			model.site = site->index;
		memcpy(native->data + descriptions + i * DESCRIPTION_SIZE,
		    &model.site, DESCRIPTION_SIZE);
	}
	x86_set(code, RDX, descriptions);
	x86_call(code, native->routines.read_inner);
	x86_jump(code, IF_CARRY, retry);
	x86_jump(code, ALWAYS, otherwise);
}
