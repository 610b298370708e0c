/* What an event has beyond its own fields. */

#include <string.h>

#include "event_kinds.h"
#include "exec/batch.h"

static const struct batch *
whole_batch(const struct mt_batch *batch)
{
	return (const struct batch *)batch;
}

static const uint8_t *
detail_of(const struct mt_batch *batch, const struct mt_event *event,
    struct detail *detail)
{
	const uint8_t *start = whole_batch(batch)->details.items + event->data;

	memcpy(detail, start, sizeof(*detail));
	return start + sizeof(*detail);
}

static const struct site *
site_of(const struct mt_batch *batch, const struct mt_event *event)
{
	return program_site(whole_batch(batch)->program, event->site);
}

static const struct function *
owner_of(const struct site *site)
{
	return (const struct function *)site->about.owner;
}

static const struct plan_field *
find_field(const struct site *site, enum plan_role role, size_t n)
{
	for (uint32_t i = 0; i < site->field_count; i++)
		if (site->fields[i].role == role && n-- == 0)
			return &site->fields[i];
	return NULL;
}

/* Returns NULL if the event does not have the field's bytes. */
static const uint8_t *
field_bytes(const struct mt_batch *batch, const struct mt_event *event,
    const struct plan_field *field)
{
	size_t flag_size =
	    field->role == ROLE_POINTEE && field->source == FIELD_LOGGED;
	struct detail detail;
	const uint8_t *group;

	if ((event->flags & MT_HAS_DATA) == 0)
		return NULL;
	if (field->source == FIELD_CONSTANT)
		return (const uint8_t *)&field->constant;
	group = detail_of(batch, event, &detail);
	if (field->offset + flag_size + field->size > detail.size ||
	    (flag_size != 0 && group[field->offset] == 0))
		return NULL;
	return group + field->offset + flag_size;
}

static bool
read_field(const struct mt_batch *batch, const struct mt_event *event,
    const struct plan_field *field, struct mt_value *value)
{
	const uint8_t *bytes =
	    field != NULL ? field_bytes(batch, event, field) : NULL;

	if (bytes == NULL)
		return false;
	*value = (struct mt_value){
	    .type = tables_text(
		&owner_of(site_of(batch, event))->plan, field->type),
	    .element_class = field->element_class,
	    .element_size =
		field->element_size != 0 && field->element_size <= field->size ?
		field->element_size :
		field->size,
	    .bytes = bytes,
	    .size = field->size};
	return true;
}

static bool
narrow_to_lane(struct mt_value *value, size_t lane)
{
	if ((lane + 1) * value->element_size > value->size)
		return false;
	value->bytes += lane * value->element_size;
	value->size = value->element_size;
	return true;
}

bool
mt_result(const struct mt_batch *batch, const struct mt_event *event,
    struct mt_value *value)
{
	bool is_lane = kind_is_access(event->kind) && event->code != 0;

	return read_field(batch, event,
		   find_field(site_of(batch, event), ROLE_RESULT, 0), value) &&
	    (!is_lane || narrow_to_lane(value, event->code - 1));
}

bool
mt_operand(const struct mt_batch *batch, const struct mt_event *event, size_t n,
    struct mt_value *value)
{
	return read_field(batch, event,
	    find_field(site_of(batch, event), ROLE_OPERAND, n), value);
}

bool
mt_pointee(const struct mt_batch *batch, const struct mt_event *event, size_t n,
    struct mt_value *value)
{
	const struct site *site = site_of(batch, event);
	const struct plan_field *operand = find_field(site, ROLE_OPERAND, n);

	return operand != NULL &&
	    operand + 1 < site->fields + site->field_count &&
	    operand[1].role == ROLE_POINTEE &&
	    read_field(batch, event, operand + 1, value);
}

const char *
mt_label(const struct mt_batch *batch, const struct mt_event *event)
{
	struct detail detail;

	if (event->kind != MT_MARK && (event->flags & MT_HAS_LABEL) == 0)
		return "";
	return (const char *)detail_of(batch, event, &detail);
}

static const struct image *
image_of(const struct mt_batch *batch, const struct mt_event *event)
{
	struct detail detail = {.image = event->data};

	if ((event->flags & (MT_HAS_DATA | MT_HAS_LABEL)) != 0)
		detail_of(batch, event, &detail);
	return trace_image(whole_batch(batch)->trace, detail.image);
}

uint64_t
mt_pc(const struct mt_batch *batch, const struct mt_event *event)
{
	uint32_t symbol = site_of(batch, event)->pc;

	if (!kind_is_access(event->kind) || symbol == PLAN_NONE)
		return 0;
	return image_of(batch, event)->symbols[symbol];
}

uint64_t
mt_local_address(
    const struct mt_batch *batch, const struct mt_event *event, size_t n)
{
	const struct image *image;

	if ((event->kind != MT_ENTER && event->kind != MT_PUSH) ||
	    event->address == 0)
		return 0;
	image = image_of(batch, event);
	if (n >= image->function->about.local_count)
		return 0;
	return event->address + image->symbols[n];
}
