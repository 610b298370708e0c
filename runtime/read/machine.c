#include "machine.h"

#include <sys/param.h>

#include "log.h"

#define HANDLER(name)                                             \
	void name(const struct instruction *now, uint64_t *slots, \
	    const uint8_t *group, struct mt_event *out,           \
	    struct machine *machine)

#define GO_TO(next)                                   \
	__attribute__((musttail)) return (next)->run( \
	    next, slots, group, out, machine)

static uint64_t
value_of(const uint64_t *slots, struct term term)
{
	return slots[term.slot] + term.offset;
}

static int64_t
as_signed(uint64_t value, unsigned spare_bits)
{
	return (int64_t)(value << spare_bits) >> spare_bits;
}

HANDLER(run_input)
{
	slots[now->compute.target] =
	    log_u64(group + now->compute.a.offset) & now->compute.mask;
	GO_TO(now + 1);
}

HANDLER(run_add)
{
	slots[now->compute.target] =
	    value_of(slots, now->compute.a) & now->compute.mask;
	GO_TO(now + 1);
}

HANDLER(run_linear)
{
	uint64_t b =
	    as_signed(value_of(slots, now->compute.b), now->compute.spare_bits);

	slots[now->compute.target] = (value_of(slots, now->compute.a) +
					 b * value_of(slots, now->compute.c)) &
	    now->compute.mask;
	GO_TO(now + 1);
}

static uint64_t
compute_signed(enum plan_op op, int64_t a, int64_t b)
{
	switch (op) {
	case OP_ASHR:
		return a >> (b & 63);
	case OP_SDIV:
		if (b == -1)
			return -(uint64_t)a;
		return b != 0 ? a / b : 0;
	case OP_SREM:
		return b != 0 && b != -1 ? a % b : 0;
	case OP_SMIN:
		return MIN(a, b);
	case OP_SMAX:
		return MAX(a, b);
	case OP_SLT:
		return a < b;
	default:
		return a <= b;
	}
}

static uint64_t
compute(enum plan_op op, uint64_t a, uint64_t b, unsigned spare_bits)
{
	switch (op) {
	case OP_SHL:
		return a << (b & 63);
	case OP_LSHR:
		return a >> (b & 63);
	case OP_AND:
		return a & b;
	case OP_OR:
		return a | b;
	case OP_XOR:
		return a ^ b;
	case OP_UDIV:
		return b != 0 ? a / b : 0;
	case OP_UREM:
		return b != 0 ? a % b : 0;
	case OP_UMIN:
		return MIN(a, b);
	case OP_UMAX:
		return MAX(a, b);
	case OP_EQ:
		return a == b;
	case OP_NE:
		return a != b;
	case OP_ULT:
		return a < b;
	case OP_ULE:
		return a <= b;
	default:
		return compute_signed(
		    op, as_signed(a, spare_bits), as_signed(b, spare_bits));
	}
}

HANDLER(run_compute)
{
	unsigned spare_bits = now->compute.spare_bits;
	uint64_t width = UINT64_MAX >> spare_bits;
	uint64_t a = value_of(slots, now->compute.a);
	uint64_t b = value_of(slots, now->compute.b);
	uint64_t result;

	if (now->compute.op == OP_SELECT)
		result = (a & 1) != 0 ? b : value_of(slots, now->compute.c);
	else
		result =
		    compute(now->compute.op, a & width, b & width, spare_bits);
	slots[now->compute.target] = result & now->compute.mask;
	GO_TO(now + 1);
}

HANDLER(run_event)
{
	uint64_t address = now->event.model.address + slots[now->event.address];

	*out = now->event.model;
	out->address = address;
	out++;
	GO_TO(now + 1);
}

static struct mt_event
make_event(const struct instruction *now, const uint64_t *slots,
    const struct machine *machine)
{
	struct mt_event event = now->event.model;

	event.address += slots[now->event.address];
	event.size += slots[now->event.size];
	if ((event.flags & MT_HAS_DATA) != 0)
		event.data = machine->detail;
	return event;
}

HANDLER(run_event_with_data)
{
	*out++ = make_event(now, slots, machine);
	GO_TO(now + 1);
}

/* A copy of no bytes is no access, and NULL is never allocated or freed. */
HANDLER(run_checked_event)
{
	*out = make_event(now, slots, machine);
	out += (out->kind <= MT_STORE ? out->size : out->address) != 0;
	GO_TO(now + 1);
}

HANDLER(run_lanes)
{
	struct mt_event event = make_event(now, slots, machine);
	uint64_t mask =
	    value_of(slots, now->event.mask) & low_bits(now->event.lanes);
	const uint8_t *pointers = group + now->event.pointers;

	for (uint64_t taken = 0; mask != 0; mask &= mask - 1, taken++, out++) {
		uint64_t lane = __builtin_ctzll(mask);

		*out = event;
		out->code = lane + 1;
		if (now->event.op == OP_SCATTERED)
			out->address =
			    log_u64(pointers + lane * sizeof(uint64_t));
		else
			out->address += event.size *
			    (now->event.op == OP_PACKED ? taken : lane);
	}
	GO_TO(now + 1);
}

HANDLER(run_check)
{
	if (value_of(slots, now->compute.a) != value_of(slots, now->compute.b))
		*out++ =
		    (struct mt_event){.kind = MT_GAP, .code = MT_GAP_MISMATCH};
	GO_TO(now + 1);
}

HANDLER(run_detail)
{
	machine->detail = parcel_keep(
	    machine->parcel, now->detail.image, group, now->detail.size);
	if (machine->detail >= PARCEL_DETAIL_BYTES)
		machine->full = out;
	GO_TO(now + 1);
}

HANDLER(run_stop) // NOLINT(readability-non-const-parameter)
{
	(void)slots;
	now->exit.path->hits++;
	machine->path = now->exit.path;
	machine->group = group;
	machine->out = out;
}

HANDLER(run_goto)
{
	const uint8_t *start = group + now->exit.size;
	unsigned index = *start - TAG_NODE;
	const struct path *next;

	if (index >= now->exit.next_count ||
	    (next = now->exit.next[index]) == NULL ||
	    start + next->size > machine->whole || out >= machine->full)
	    __attribute__
		((musttail)) return run_stop(now, slots, group, out, machine);
	now->exit.path->hits++;
	group = start;
	GO_TO(next->code);
}

HANDLER(run_dynamic)
{
	const uint8_t *start = group + now->exit.size;
	uint32_t name = (uint32_t)log_u64(start) >> LOG_NAME_SHIFT;
	const struct path *way;

	if (*start == 0 || *start >= TAG_ENTRY ||
	    start + LOG_NAMED_SIZE > machine->whole ||
	    (way = path_way(now->exit.path, name)->path) == NULL) __attribute__
		((musttail)) return run_stop(now, slots, group, out, machine);
	now->exit.path->hits++;
	group = start;
	GO_TO(way->code);
}
