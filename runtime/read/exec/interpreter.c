#include "exec/interpreter.h"

#include <sys/param.h>

#include "event_kinds.h"
#include "log.h"

#define PARAMETERS                                                            \
	const struct instruction *now, uint64_t *slots, const uint8_t *group, \
	    struct mt_event *out, struct machine *machine

#define HANDLER(name) void name(PARAMETERS)

#define ALWAYS_INLINE inline __attribute__((always_inline))

#define TAIL_CALL(function, next)                  \
	__attribute__((musttail)) return function( \
	    next, slots, group, out, machine)

#define GO_TO(next) TAIL_CALL((next)->run, next)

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

/* The commonest steps. Each returns where the next event goes. */
#define STEP(name)                                                   \
	static ALWAYS_INLINE struct mt_event *step_##name(           \
	    const struct instruction *now, uint64_t *restrict slots, \
	    __attribute__((unused)) const uint8_t *group,            \
	    struct mt_event *restrict out)

STEP(input)
{
	slots[now->compute.target] =
	    log_u64(group + now->compute.a.offset) & now->compute.mask;
	return out;
}

STEP(add)
{
	slots[now->compute.target] =
	    value_of(slots, now->compute.a) & now->compute.mask;
	return out;
}

STEP(index)
{
	slots[now->compute.target] =
	    (value_of(slots, now->compute.a) +
		slots[now->compute.b.slot] * now->compute.c.offset) &
	    now->compute.mask;
	return out;
}

STEP(event) // NOLINT(readability-non-const-parameter)
{
	uint64_t address = now->event.model.address + slots[now->event.address];

	*out = now->event.model;
	out->address = address;
	return out + 1;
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

static ALWAYS_INLINE uint64_t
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

static ALWAYS_INLINE uint64_t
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

static ALWAYS_INLINE void
step_compute(enum plan_op op, const struct instruction *now, uint64_t *slots)
{
	unsigned spare_bits = now->compute.spare_bits;
	uint64_t width = UINT64_MAX >> spare_bits;
	uint64_t a = value_of(slots, now->compute.a) & width;
	uint64_t b = value_of(slots, now->compute.b) & width;

	slots[now->compute.target] =
	    compute(op, a, b, spare_bits) & now->compute.mask;
}

/* Has no branch: the compiler chose a select where none would be predicted. */
static HANDLER(run_select)
{
	uint64_t b = value_of(slots, now->compute.b);
	uint64_t c = value_of(slots, now->compute.c);
	bool condition = value_of(slots, now->compute.a) & 1;

	slots[now->compute.target] =
	    (__builtin_unpredictable(condition) ? b : c) & now->compute.mask;
	GO_TO(now + 1);
}

/* clang-format off */
#define BINARY_OPS(X) \
	X(SHL) X(LSHR) X(ASHR) X(AND) X(OR) X(XOR) X(UDIV) X(SDIV) X(UREM) \
	X(SREM) X(UMIN) X(UMAX) X(SMIN) X(SMAX) X(EQ) X(NE) X(ULT) X(ULE) \
	X(SLT) X(SLE)
/* clang-format on */

#define DEFINE_BINARY(op)                          \
	static HANDLER(run_##op)                   \
	{                                          \
		step_compute(OP_##op, now, slots); \
		GO_TO(now + 1);                    \
	}

BINARY_OPS(DEFINE_BINARY)

handler *
handler_of_op(enum plan_op op)
{
#define LIST_BINARY(op) [OP_##op] = run_##op,
	static handler *const handlers[OP_COUNT] = {[OP_SELECT] = run_select,
	    [OP_CHECK] = run_check,
	    BINARY_OPS(LIST_BINARY)};

	return handlers[op];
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

/* The value has a detail of its own, since the group's bytes lack it. */
HANDLER(run_event_with_value)
{
	uint64_t value = value_of(slots, now->event.mask);

	*out = make_event(now, slots, machine);
	out++->data = batch_keep(
	    machine->batch, now->event.model.data, &value, sizeof(value));
	GO_TO(now + 1);
}

/* A copy of no bytes is no access, and NULL is never allocated or freed. */
HANDLER(run_checked_event)
{
	*out = make_event(now, slots, machine);
	out += (kind_has(out->kind, KIND_NEEDS_SIZE) ? out->size :
						       out->address) != 0;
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
	machine->detail = batch_keep(
	    machine->batch, now->detail.image, group, now->detail.size);
	if (machine->detail >= BATCH_DETAIL_BYTES)
		machine->full = out;
	GO_TO(now + 1);
}

/* Comes before the step whose events these are, however many it makes. */
HANDLER(run_ids)
{
	struct batch *batch = machine->batch;
	uint64_t *ids = batch->ids.items + (out - batch->events.items);

	for (uint32_t i = 0; i < now->ids.count; i++)
		ids[i] = machine_id(machine, group) + now->ids.first + i;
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

static ALWAYS_INLINE
HANDLER(end_by_goto)
{
	const uint8_t *start = group + now->exit.size;
	unsigned index = *start - TAG_NODE;
	const struct path *next;

	if (index >= now->exit.next_count ||
	    (next = now->exit.next[index]) == NULL ||
	    start + next->size > machine->whole || out >= machine->full ||
	    next->hits >= next->hot_hits)
		TAIL_CALL(run_stop, now);
	now->exit.path->hits++;
	group = start;
	GO_TO(next->code);
}

HANDLER(run_goto)
{
	TAIL_CALL(end_by_goto, now);
}

HANDLER(run_dynamic)
{
	const uint8_t *start = group + now->exit.size;
	uint32_t name = (uint32_t)log_u64(start) >> LOG_NAME_SHIFT;
	const struct path *way;

	if (*start == 0 || *start >= TAG_ENTRY ||
	    start + LOG_NAMED_SIZE > machine->whole ||
	    (way = path_way(now->exit.path, name)->path) == NULL)
		TAIL_CALL(run_stop, now);
	now->exit.path->hits++;
	group = start;
	GO_TO(way->code);
}

/* A common step has a handler by itself, and one for each that may follow. */

#define COMMON_STEPS(X) X(input) X(add) X(index) X(event)
#define COMMON_PAIRS(X, first) \
	X(first, input) X(first, add) X(first, index) X(first, event)

#define DEFINE_PAIR(first, second)                               \
	static HANDLER(run_##first##_##second)                   \
	{                                                        \
		out = step_##first(now, slots, group, out);      \
		out = step_##second(now + 1, slots, group, out); \
		GO_TO(now + 2);                                  \
	}

#define DEFINE_COMMON(name)                                \
	HANDLER(run_##name)                                \
	{                                                  \
		out = step_##name(now, slots, group, out); \
		GO_TO(now + 1);                            \
	}                                                  \
	static HANDLER(run_##name##_goto)                  \
	{                                                  \
		out = step_##name(now, slots, group, out); \
		TAIL_CALL(end_by_goto, now + 1);           \
	}                                                  \
	COMMON_PAIRS(DEFINE_PAIR, name)

COMMON_STEPS(DEFINE_COMMON)

static handler *
handler_of_pair(handler *first, handler *second)
{
#define LIST_PAIR(a, b) {run_##a, run_##b, run_##a##_##b},
#define LIST_PAIRS(a) COMMON_PAIRS(LIST_PAIR, a) LIST_PAIR(a, goto)
	static const struct {
		handler *first, *second, *both;
	} pairs[] = {COMMON_STEPS(LIST_PAIRS)};

	for (size_t i = 0; i < sizeof(pairs) / sizeof(*pairs); i++)
		if (pairs[i].first == first && pairs[i].second == second)
			return pairs[i].both;
	return NULL;
}

void
pair_instructions(struct instruction *code, size_t count)
{
	for (size_t i = 0; i + 1 < count; i++) {
		handler *both = handler_of_pair(code[i].run, code[i + 1].run);

		if (both != NULL)
			code[i++].run = both;
	}
}
