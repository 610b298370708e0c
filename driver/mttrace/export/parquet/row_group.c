#include "export/parquet/row_group.h"

#include "base/text.h"

/* A group ends at whichever of these it reaches first. */
#define ROWS_MAX (1 << 20)
#define SHAPES_MAX (1 << 16)
#define TEXT_MAX (32 << 20)

const enum field varying_fields[] = {FIELD_ADDRESS, FIELD_TIME, FIELD_VALUE,
    FIELD_ARGS, FIELD_OPERANDS, FIELD_LABEL};

/* The shape that a site had last, in a form that takes half a cache line. */
struct recent_shape {
	struct shape_key key;
	uint16_t cell_set, index;
	uint32_t group; /* The number of the group that has it. */
};

struct row_writer {
	struct event_records *records;
	GString *record;
	const char *cells[FIELD_COUNT]; /* Of that record. */
	struct row_group *group;
	uint32_t group_count;
	size_t text_size;
	struct recent_shape *recent; /* By site. */
};

static guint
hash_key(const void *data)
{
	const struct shape_key *key = data;

	return key->site + key->size * 0x9e37 + key->thread * 0x85eb +
	    (key->traits >> 16) * 0xc2b;
}

static inline gboolean
keys_equal(const void *first, const void *second)
{
	const struct shape_key *a = first, *b = second;

	return ((a->size ^ b->size) | (a->site ^ b->site) |
		   (a->thread ^ b->thread) | (a->traits ^ b->traits) |
		   (a->own_cells ^ b->own_cells)) == 0;
}

struct row_group *
row_group_new(void)
{
	struct row_group *group = g_new(struct row_group, 1);

	*group = (struct row_group){.shape_of = g_new(uint16_t, ROWS_MAX),
	    .ids = g_new(uint64_t, ROWS_MAX),
	    .shapes = g_ptr_array_new_with_free_func(g_free),
	    .shape_set = g_hash_table_new(hash_key, keys_equal),
	    .strings = g_string_chunk_new(1 << 16)};
	for (int i = 0; i < VARYING_COUNT; i++)
		group->values[i] = g_string_sized_new(
		    i == VARYING_ADDRESS ? ROWS_MAX * sizeof(uint64_t) : 0);
	return group;
}

void
row_group_free(struct row_group *group)
{
	for (int i = 0; i < VARYING_COUNT; i++)
		g_string_free(group->values[i], true);
	g_free(group->ids);
	g_hash_table_unref(group->shape_set);
	g_string_chunk_free(group->strings);
	g_ptr_array_unref(group->shapes);
	g_free(group->shape_of);
	g_free(group);
}

struct row_writer *
row_writer_new(const struct mt_program *program)
{
	struct row_writer *writer = g_new0(struct row_writer, 1);

	writer->record = g_string_new(NULL);
	writer->records =
	    event_records_new(program, SYNTAX_CELLS, writer->record);
	writer->recent = g_new0(struct recent_shape, site_capacity(program));
	return writer;
}

void
row_writer_free(struct row_writer *writer)
{
	event_records_free(writer->records);
	g_string_free(writer->record, true);
	g_free(writer->recent);
	g_free(writer);
}

void
row_writer_begin(struct row_writer *writer, struct row_group *group)
{
	for (int i = 0; i < VARYING_COUNT; i++)
		g_string_truncate(group->values[i], 0);
	g_hash_table_remove_all(group->shape_set);
	g_ptr_array_set_size(group->shapes, 0);
	g_string_chunk_clear(group->strings);
	group->rows = 0;
	writer->group = group;
	writer->group_count++;
	writer->text_size = 0;
}

/* Has dump's code fill `cells`, and returns the varying ones as a set. */
static uint32_t
describe(struct row_writer *writer, const struct mt_batch *batch,
    const struct mt_event *event)
{
	uint32_t varying = 0;

	g_string_truncate(writer->record, 0);
	event_records_add(writer->records, batch, event);
	const char *cell = writer->record->str;

	for (int i = 0; i < FIELD_COUNT; i++) {
		writer->cells[i] = *cell == '\0' ? NULL : cell;
		cell += *cell == '\0' ? 1 : strlen(cell) + 1;
	}
	for (int i = 0; i < VARYING_COUNT; i++)
		varying |= (writer->cells[varying_fields[i]] != NULL) << i;
	return varying;
}

static const struct shape *
add_shape(struct row_writer *writer, struct shape_key key, uint32_t cell_set)
{
	struct row_group *group = writer->group;
	struct shape *shape = g_new(struct shape, 1);

	*shape = (struct shape){key, cell_set, group->shapes->len, {NULL}};
	writer->cells[FIELD_EVENT] = "";
	for (int i = 0; i < FIELD_COUNT; i++)
		if (writer->cells[i] != NULL)
			shape->cells[i] = g_string_chunk_insert_const(
			    group->strings, writer->cells[i]);
	g_ptr_array_add(group->shapes, shape);
	g_hash_table_add(group->shape_set, shape);
	return shape;
}

/* Only such an event can have text that differs from its shape's. */
static inline bool
has_own_text(const struct mt_event *event)
{
	return (event->flags & (MT_HAS_DATA | MT_HAS_LABEL)) != 0 ||
	    event->kind == MT_SELECT || event->kind == MT_MARK;
}

static void
look_up_shape(struct row_writer *writer, struct shape_key key,
    const struct mt_batch *batch, const struct mt_event *event)
{
	const struct shape *shape =
	    g_hash_table_lookup(writer->group->shape_set, &key);

	if (shape == NULL)
		shape = add_shape(writer, key, describe(writer, batch, event));
	writer->recent[event->site] = (struct recent_shape){
	    key, shape->cell_set, shape->index, writer->group_count};
}

static inline const struct recent_shape *
find_shape(struct row_writer *writer, const struct mt_batch *batch,
    const struct mt_event *event)
{
	const struct recent_shape *recent = &writer->recent[event->site];
	struct shape_key key = {event->flags & MT_HAS_TIME ? 0 : event->size,
	    event->site, batch->thread,
	    event->kind | event->flags << 8 | event->code << 16,
	    has_own_text(event) ? describe(writer, batch, event) : 0};

	if (G_UNLIKELY(recent->group != writer->group_count ||
		!keys_equal(&recent->key, &key)))
		look_up_shape(writer, key, batch, event);
	return recent;
}

/* Adds the row's time and its texts, if it has any. */
static void
add_rare_cells(struct row_writer *writer, const struct mt_event *event,
    const struct shape *shape)
{
	GString **values = writer->group->values;
	const char *const *cells =
	    has_own_text(event) ? writer->cells : shape->cells;

	if (shape->cell_set & 1u << VARYING_TIME)
		text_append(values[VARYING_TIME], (const char *)&event->time,
		    sizeof(event->time));
	for (int i = VARYING_VALUE; i < VARYING_COUNT; i++) {
		const char *text = cells[varying_fields[i]];

		if (text == NULL)
			continue;
		uint32_t size = strlen(text);

		text_append(values[i], (char *)&size, sizeof(size));
		text_append(values[i], text, size);
		writer->text_size += size;
	}
}

/* There is room for every row's address, so no branch need be predicted. */
static inline void
add_address(GString *addresses, uint64_t address, bool is_wanted)
{
	size_t length = addresses->len;

	addresses->len = length + is_wanted * sizeof(address);
	memcpy(addresses->str + length, &address, sizeof(address));
}

static inline void
add_row(struct row_writer *writer, const struct mt_batch *batch,
    const struct mt_event *event)
{
	struct row_group *group = writer->group;
	struct recent_shape shape = *find_shape(writer, batch, event);
	size_t row = group->rows++;

	group->shape_of[row] = shape.index;
	group->ids[row] = mt_event_id(batch, event);
	add_address(group->values[VARYING_ADDRESS], event->address,
	    shape.cell_set & 1u << VARYING_ADDRESS);
	if (shape.cell_set >> VARYING_TIME != 0)
		add_rare_cells(
		    writer, event, group->shapes->pdata[shape.index]);
}

size_t
row_writer_add(struct row_writer *writer, const struct span *span, size_t first,
    unsigned kinds)
{
	struct row_group *group = writer->group;
	size_t i;

	if (group->rows != 0 && group->process != span->batch->process)
		return first;
	group->process = span->batch->process;
	for (i = first; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (!span->passes[event->site] ||
		    (kinds & MT_WANT(event->kind)) == 0)
			continue;
		if (group->rows == ROWS_MAX ||
		    group->shapes->len == SHAPES_MAX ||
		    writer->text_size > TEXT_MAX)
			break;
		add_row(writer, span->batch, event);
	}
	return i;
}
