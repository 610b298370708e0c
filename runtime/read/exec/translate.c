#include "exec/translate.h"

#include <sys/param.h>

#include "event_kinds.h"

static struct term
term_of(const struct image *image, uint32_t row)
{
	const struct plan_operand *operand =
	    &image->function->plan.operands[row];
	struct term term = {operand->offset, operand->slot};

	if (operand->symbol != PLAN_NONE)
		term.offset += image->symbols[operand->symbol];
	return term;
}

static bool
makes_events(const struct plan_step *step)
{
	return step->op >= OP_FIRST_EVENT && step->op != OP_CHECK;
}

bool
step_is_certain(const struct image *image, const struct plan_step *step)
{
	enum mt_kind kind;
	struct term size;

	if (step->op != OP_EVENT)
		return false;
	kind = image->function->sites[step->target].about.event_kind;
	if (!kind_has(kind, KIND_NEEDS_SIZE))
		return !kind_has(kind, KIND_NEEDS_ADDRESS);
	size = term_of(image, step->b);
	return size.slot == SLOT_ZERO && size.offset != 0;
}

bool
step_is_wanted(const struct translation *job, const struct plan_step *step)
{
	if (step->op == OP_CHECK)
		return (job->wanted & MT_WANT(MT_GAP)) != 0;
	if (!makes_events(step))
		return false;
	/* An entry is made by whoever keeps the call stack. */
	const struct site *site = &job->image->function->sites[step->target];
	enum mt_kind kind = site->about.event_kind;
	bool is_counted = job->skips_certain ||
	    (job->is_counted != NULL && job->is_counted[site->index]);

	return kind_has(kind, KIND_BY_STEP) &&
	    (job->wanted & MT_WANT(kind)) != 0 &&
	    !(is_counted && step_is_certain(job->image, step));
}

static handler *
choose_linear(struct instruction *code, const struct plan_step *step)
{
	unsigned spare_bits = code->compute.spare_bits;
	bool extends = spare_bits != 0 && step->bits > step->from_bits;
	bool is_constant = code->compute.b.slot == SLOT_ZERO;
	uint64_t b = code->compute.b.offset;

	if (code->compute.c.slot != SLOT_ZERO || (extends && !is_constant))
		return run_linear;
	b = (int64_t)(b << spare_bits) >> spare_bits;
	code->compute.a.offset += b * code->compute.c.offset;
	return is_constant ? run_add : run_index;
}

static struct instruction
translate_computation(const struct image *image, const struct plan_step *step)
{
	struct instruction code = {.run = run_input,
	    .compute = {.a.offset = step->a,
		.target = step->target,
		.op = step->op,
		.mask = low_bits(step->bits),
		.spare_bits = (64 - step->from_bits) % 64}};

	if (step->op == OP_INPUT)
		return code;
	code.compute.a = term_of(image, step->a);
	code.compute.b = term_of(image, step->b);
	code.compute.c = term_of(image, step->c);
	code.run = step->op == OP_LINEAR ? choose_linear(&code, step) :
					   handler_of_op(step->op);
	return code;
}

static uint16_t
pointers_offset(const struct site *site)
{
	for (uint32_t i = 0; i < site->field_count; i++)
		if (site->fields[i].role == ROLE_POINTERS)
			return site->fields[i].offset;
	return 0;
}

static struct instruction
translate_event(const struct translation *job, const struct plan_step *step)
{
	const struct image *image = job->image;
	const struct site *site = &image->function->sites[step->target];
	bool has_data = site->has_data && job->is_counted == NULL;
	struct term address = term_of(image, step->a);
	struct term size = term_of(image, step->b);
	struct instruction code = {.run = run_event,
	    .event = {
		.model = {.address = address.offset,
		    .size = size.offset,
		    .site = site->index,
		    .data = image->id,
		    .kind = site->about.event_kind,
		    .code = site->about.code,
		    .flags =
			((site->flags & SITE_ATOMIC) != 0 ? MT_ATOMIC : 0) |
			(has_data ? MT_HAS_DATA : 0)},
		.address = address.slot,
		.size = size.slot,
		.mask = term_of(image, step->c),
		.pointers = pointers_offset(site),
		.op = step->op,
		.lanes = step->bits}};

	if (step->op != OP_EVENT)
		code.run = run_lanes;
	else if (!step_is_certain(image, step))
		code.run = run_checked_event;
	else if (site->has_computed_value && job->is_counted == NULL)
		code.run = run_event_with_value;
	else if (has_data || size.slot != SLOT_ZERO)
		code.run = run_event_with_data;
	return code;
}

/* How many events a step can make, and so how many ids it uses up. */
static uint32_t
most_events_of(const struct plan_step *step)
{
	if (step->op < OP_FIRST_EVENT)
		return 0;
	return step->op == OP_EVENT || step->op == OP_CHECK ? 1 : step->bits;
}

static struct instruction
translate_ids(const struct translation *job, uint64_t number, uint32_t count)
{
	return (struct instruction){.run = run_ids,
	    .ids = {id_of_phase(job->is_way ? PHASE_ARRIVAL : PHASE_STEPS) +
		    MIN(number, ID_NUMBER_MAX - count),
		count}};
}

size_t
translate(const struct translation *job, const struct plan_step *const *steps,
    size_t first, size_t end, instruction_vector *code)
{
	const struct image *image = job->image;
	size_t most_events = 0;
	uint64_t number = 0;
	bool has_detail = false;

	for (size_t i = 0; i < end; number += most_events_of(steps[i++])) {
		const struct plan_step *step = steps[i];

		if (i < first ||
		    (step->op < OP_FIRST_EVENT ?
			    job->uses[step->target] == USE_NONE :
			    !step_is_wanted(job, step)))
			continue;
		most_events += most_events_of(step);
		if (step->op >= OP_FIRST_EVENT &&
		    (job->wanted & MT_WANT_IDS) != 0)
			VECTOR_PUSH(code,
			    translate_ids(job, number, most_events_of(step)));
		if (!makes_events(step)) {
			VECTOR_PUSH(code, translate_computation(image, step));
			continue;
		}
		struct instruction event = translate_event(job, step);

		if ((event.event.model.flags & MT_HAS_DATA) != 0 &&
		    event.run != run_event_with_value && !has_detail) {
			VECTOR_PUSH(code,
			    (struct instruction){.run = run_detail,
				.detail = {image->id, job->group_size}});
			has_detail = true;
		}
		VECTOR_PUSH(code, event);
	}
	return most_events;
}
