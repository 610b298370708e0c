#include "native/values.h"

static bool
is_event(const struct instruction *code)
{
	return code->run == run_event || code->run == run_event_with_data ||
	    code->run == run_event_with_value || code->run == run_checked_event;
}

bool
is_computation(const struct instruction *code)
{
	return code->run == run_input || code->run == run_add ||
	    code->run == run_index || code->run == run_linear ||
	    (code->compute.op < OP_FIRST_EVENT &&
		code->run == handler_of_op(code->compute.op));
}

static bool
reads(const struct instruction *code, uint32_t slot)
{
	if (code->run == run_event_with_value && code->event.mask.slot == slot)
		return true;
	if (is_event(code))
		return code->event.address == slot || code->event.size == slot;
	return (is_computation(code) || code->run == run_check) &&
	    (code->compute.a.slot == slot || code->compute.b.slot == slot ||
		code->compute.c.slot == slot);
}

/* The first instruction from `code` on that reads the slot, or `end`. */
static const struct instruction *
next_use(
    const struct values *values, const struct instruction *code, uint32_t slot)
{
	while (code < values->end && (slot == SLOT_ZERO || !reads(code, slot)))
		code++;
	return code;
}

static struct operand
slot_memory(uint32_t slot)
{
	return at_offset(SLOTS, (int64_t)(slot * sizeof(uint64_t)));
}

/* Frees the register that is needed latest, counting from `code`. */
static unsigned
take_register(struct values *values, const struct instruction *code)
{
	const struct instruction *latest = NULL;
	unsigned best = 0;

	for (unsigned i = 0; i < values->count && latest != values->end; i++) {
		const struct instruction *use =
		    next_use(values, code, values->held[i].slot);

		if (latest == NULL || use > latest) {
			latest = use;
			best = i;
		}
	}
	if (values->held[best].is_unsaved && latest != values->end)
		x86_op(values->section, STORE | WIDE, R8 + best,
		    slot_memory(values->held[best].slot));
	return best;
}

static struct held *
find_held(struct values *values, uint32_t slot)
{
	for (unsigned i = 0; i < values->count; i++)
		if (values->held[i].slot == slot)
			return &values->held[i];
	return NULL;
}

/* Where a slot is. It is brought into a register if it will be read again. */
static struct operand
locate(struct values *values, uint32_t slot)
{
	const struct held *held = find_held(values, slot);
	unsigned i;

	if (held != NULL)
		return in_register(R8 + (held - values->held));
	if (next_use(values, values->now + 1, slot) == values->end)
		return slot_memory(slot);
	i = take_register(values, values->now);
	values->held[i] = (struct held){slot, false};
	x86_op(values->section, LOAD | WIDE, R8 + i, slot_memory(slot));
	return in_register(R8 + i);
}

static void
load_sum(struct section *section, enum x86_register to, struct operand from,
    uint64_t offset)
{
	if (offset == 0) {
		x86_op(section, LOAD | WIDE, to, from);
	} else if (!from.is_memory && fits_32_bits(offset)) {
		x86_op(section, LEA | WIDE, to,
		    at_offset(from.base, (int64_t)offset));
	} else if (fits_32_bits(offset)) {
		x86_op(section, LOAD | WIDE, to, from);
		x86_with_constant(
		    section, ADD, WIDE, in_register(to), (int64_t)offset);
	} else {
		x86_set(section, to, offset);
		x86_arithmetic(section, ADD, WIDE, to, from);
	}
}

void
values_load(struct values *values, enum x86_register to, struct term term)
{
	if (term.slot == SLOT_ZERO)
		x86_set(values->section, to, term.offset);
	else
		load_sum(values->section, to, locate(values, term.slot),
		    term.offset);
}

enum x86_register
values_find(struct values *values, enum x86_register spare, struct term term)
{
	if (term.slot != SLOT_ZERO && term.offset == 0) {
		struct operand place = locate(values, term.slot);

		if (!place.is_memory)
			return place.base;
	}
	values_load(values, spare, term);
	return spare;
}

/* Clears the bits that are not in a mask of low bits. */
static void
truncate_to(struct section *section, enum x86_register name, uint64_t mask)
{
	struct operand self = in_register(name);
	unsigned spare = mask != 0 ? __builtin_clzll(mask) : 0;

	if (mask == UINT32_MAX) {
		x86_op(section, LOAD, name, self);
	} else if (mask < UINT32_MAX) {
		x86_with_constant(section, AND, NARROW, self, (int64_t)mask);
	} else if (mask == low_bits(ADDRESS_BITS)) {
		x86_arithmetic(
		    section, AND, WIDE, name, in_register(ADDRESS_MASK));
	} else if (spare != 0) {
		x86_shift(section, SHL, name, spare);
		x86_shift(section, SHR, name, spare);
	}
}

static void
extend_sign(struct section *section, enum x86_register name, unsigned spare)
{
	if (spare == 32) {
		x86_op(section, LOAD_SIGNED | WIDE, name, in_register(name));
	} else if (spare != 0) {
		x86_shift(section, SHL, name, spare);
		x86_shift(section, SAR, name, spare);
	}
}

static void
read_input(const struct values *values, enum x86_register to)
{
	const struct instruction *now = values->now;
	struct operand from = at_offset(GROUP, (int64_t)now->compute.a.offset);
	uint64_t mask = now->compute.mask;

	if (mask == UINT8_MAX || mask == UINT16_MAX) {
		x86_op(values->section,
		    mask == UINT8_MAX ? LOAD_BYTE : LOAD_WORD, to, from);
	} else if (mask == UINT32_MAX) {
		x86_op(values->section, LOAD, to, from);
	} else {
		x86_op(values->section, LOAD | WIDE, to, from);
		truncate_to(values->section, to, mask);
	}
}

static void
add_product(struct section *section, enum x86_register factor, uint64_t by)
{
	if (by == 1 || by == 2 || by == 4 || by == 8) {
		x86_op(section, LEA | WIDE, RAX,
		    at_index(RAX, factor, __builtin_ctzll(by), 0));
		return;
	}
	x86_set(section, RDX, by);
	x86_op(section, IMUL | WIDE, RDX, in_register(factor));
	x86_arithmetic(section, ADD, WIDE, RAX, in_register(RDX));
}

static void
compute_linear(struct values *values)
{
	const struct instruction *now = values->now;
	struct section *section = values->section;

	values_load(values, RAX, now->compute.a);
	if (now->run == run_index && now->compute.b.slot != SLOT_ZERO) {
		add_product(section,
		    values_find(
			values, RCX, (struct term){0, now->compute.b.slot}),
		    now->compute.c.offset);
	} else if (now->run == run_linear) {
		values_load(values, RCX, now->compute.b);
		extend_sign(section, RCX, now->compute.spare_bits);
		if (now->compute.c.slot != SLOT_ZERO)
			x86_op(section, IMUL | WIDE, RCX,
			    in_register(
				values_find(values, RDX, now->compute.c)));
		add_product(section, RCX,
		    now->compute.c.slot != SLOT_ZERO ? 1 :
						       now->compute.c.offset);
	}
}

static void
compute_select(struct values *values)
{
	const struct instruction *now = values->now;

	values_load(values, RDX, now->compute.a);
	values_load(values, RAX, now->compute.b);
	values_load(values, RCX, now->compute.c);
	x86_with_constant(values->section, AND, NARROW, in_register(RDX), 1);
	x86_op(
	    values->section, (CMOV + IF_EQUAL) | WIDE, RAX, in_register(RCX));
}

/* The processor would trap on a divisor of 0, and may on one of -1. */
static void
divide(struct section *section, bool is_signed, bool is_remainder)
{
	label by_zero, by_minus_one = 0, done;

	x86_op(section, TEST | WIDE, RCX, in_register(RCX));
	by_zero = x86_jump_ahead(section, IF_EQUAL);
	if (is_signed) {
		x86_with_constant(section, CMP, WIDE, in_register(RCX), -1);
		by_minus_one = x86_jump_ahead(section, IF_EQUAL);
		x86_extend_rax_to_rdx(section);
	} else {
		x86_set(section, RDX, 0);
	}
	x86_unary(section, is_signed ? DIVIDE_SIGNED : DIVIDE, WIDE,
	    in_register(RCX));
	if (is_remainder)
		x86_op(section, LOAD | WIDE, RAX, in_register(RDX));
	done = x86_jump_ahead(section, ALWAYS);
	x86_land(section, by_zero);
	if (is_signed)
		x86_land(section, by_minus_one);
	/* Dividing by 0 or by -1 gives what multiplying does. */
	if (is_remainder)
		x86_set(section, RAX, 0);
	else
		x86_op(section, IMUL | WIDE, RAX, in_register(RCX));
	x86_land(section, done);
}

enum form { FORM_SHIFT, FORM_LOGIC, FORM_DIVIDE, FORM_CHOOSE, FORM_COMPARE };

static const struct binary {
	uint8_t form;
	bool is_signed;
	uint8_t how; /* By its form: an opcode, a condition, or "remainder". */
} binaries[OP_FIRST_EVENT] = {
    [OP_SHL] = {FORM_SHIFT, false, SHL},
    [OP_LSHR] = {FORM_SHIFT, false, SHR},
    [OP_ASHR] = {FORM_SHIFT, true, SAR},
    [OP_AND] = {FORM_LOGIC, false, AND},
    [OP_OR] = {FORM_LOGIC, false, OR},
    [OP_XOR] = {FORM_LOGIC, false, XOR},
    [OP_UDIV] = {FORM_DIVIDE, false, false},
    [OP_SDIV] = {FORM_DIVIDE, true, false},
    [OP_UREM] = {FORM_DIVIDE, false, true},
    [OP_SREM] = {FORM_DIVIDE, true, true},
    [OP_UMIN] = {FORM_CHOOSE, false, IF_ABOVE},
    [OP_UMAX] = {FORM_CHOOSE, false, IF_BELOW},
    [OP_SMIN] = {FORM_CHOOSE, true, IF_GREATER},
    [OP_SMAX] = {FORM_CHOOSE, true, IF_LESS},
    [OP_EQ] = {FORM_COMPARE, false, IF_EQUAL},
    [OP_NE] = {FORM_COMPARE, false, IF_NOT_EQUAL},
    [OP_ULT] = {FORM_COMPARE, false, IF_BELOW},
    [OP_ULE] = {FORM_COMPARE, false, IF_NOT_ABOVE},
    [OP_SLT] = {FORM_COMPARE, true, IF_LESS},
    [OP_SLE] = {FORM_COMPARE, true, IF_NOT_GREATER},
};

static void
load_narrow(struct values *values, enum x86_register to, struct term term,
    bool is_signed)
{
	unsigned spare = values->now->compute.spare_bits;
	uint64_t top = term.offset << spare;

	if (term.slot == SLOT_ZERO) {
		x86_set(values->section, to,
		    is_signed ? (uint64_t)((int64_t)top >> spare) :
				top >> spare);
		return;
	}
	values_load(values, to, term);
	if (is_signed)
		extend_sign(values->section, to, spare);
	else
		truncate_to(values->section, to, UINT64_MAX >> spare);
}

static void
compute_binary(struct values *values)
{
	struct binary binary = binaries[values->now->compute.op];
	struct section *section = values->section;

	load_narrow(values, RAX, values->now->compute.a, binary.is_signed);
	load_narrow(values, RCX, values->now->compute.b, binary.is_signed);
	if (binary.form == FORM_SHIFT)
		x86_shift_by_rcx(section, binary.how, RAX);
	else if (binary.form == FORM_DIVIDE)
		divide(section, binary.is_signed, binary.how);
	else
		x86_arithmetic(section,
		    binary.form == FORM_LOGIC ? binary.how : CMP, WIDE, RAX,
		    in_register(RCX));
	if (binary.form == FORM_CHOOSE)
		x86_op(
		    section, (CMOV + binary.how) | WIDE, RAX, in_register(RCX));
	if (binary.form == FORM_COMPARE) {
		x86_op(section, SETCC + binary.how, RAX, in_register(RAX));
		x86_op(section, LOAD_BYTE, RAX, in_register(RAX));
	}
}

/* Returns the register that a new value of the target should go to. */
static enum x86_register
place_target(struct values *values)
{
	uint32_t slot = values->now->compute.target;
	struct held *held = find_held(values, slot);
	unsigned i;

	if (held != NULL)
		*held = (struct held){SLOT_ZERO, false};
	if (next_use(values, values->now + 1, slot) == values->end)
		return RAX;
	i = take_register(values, values->now + 1);
	values->held[i] =
	    (struct held){slot, values->uses[slot] == USE_IN_PATH};
	return R8 + i;
}

void
values_compute(struct values *values)
{
	const struct instruction *now = values->now;
	enum x86_register result;

	if (now->compute.op == OP_INPUT) {
		read_input(values, result = place_target(values));
	} else {
		if (now->compute.op == OP_LINEAR)
			compute_linear(values);
		else if (now->compute.op == OP_SELECT)
			compute_select(values);
		else
			compute_binary(values);
		truncate_to(values->section, RAX, now->compute.mask);
		if ((result = place_target(values)) != RAX)
			x86_op(values->section, LOAD | WIDE, result,
			    in_register(RAX));
	}
	if (values->uses[now->compute.target] != USE_IN_PATH)
		x86_op(values->section, STORE | WIDE, result,
		    slot_memory(now->compute.target));
}
