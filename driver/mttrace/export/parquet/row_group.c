#include "export/parquet/row_group.h"

#include "base/text.h"

/* A group ends at whichever of these it reaches first. */
#define ROWS_MAX (1 << 20)
#define SHAPES_MAX (1 << 16)
#define TEXT_MAX (32 << 20)

#define SHAPE_KEY_SIZE offsetof(struct shape, index)
#define RECENT_SHAPES (1 << 14)

const enum field varying_fields[] = {FIELD_ADDRESS, FIELD_TIME, FIELD_VALUE,
    FIELD_ARGS, FIELD_OPERANDS, FIELD_LABEL};

struct row_writer {
	struct event_records *records;
	GString *record;
	const char *cells[FIELD_COUNT]; /* Of that record. */
	struct row_group *group;
	size_t text_size;
	const struct shape *recent[RECENT_SHAPES];
};

static guint
hash_shape(const void *key)
{
	const struct shape *shape = key;

	return shape->site + shape->size * 0x9e37 + shape->thread * 0x85eb +
	    (shape->traits >> 16) * 0xc2b;
}

static inline gboolean
shapes_equal(const void *first, const void *second)
{
	const struct shape *a = first, *b = second;

	return ((a->size ^ b->size) | (a->site ^ b->site) |
		   (a->thread ^ b->thread) | (a->traits ^ b->traits) |
		   (a->varying ^ b->varying)) == 0;
}

static struct row_group *
row_group_new(const struct mt_process *process)
{
	struct row_group *group = g_new(struct row_group, 1);

	*group = (struct row_group){.process = process,
	    .shape_of = g_new(uint16_t, ROWS_MAX),
	    .ids = g_new(uint64_t, ROWS_MAX),
	    .shapes = g_ptr_array_new_with_free_func(g_free),
	    .shape_set = g_hash_table_new(hash_shape, shapes_equal),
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
	return writer;
}

void
row_writer_free(struct row_writer *writer)
{
	event_records_free(writer->records);
	g_string_free(writer->record, true);
	g_free(writer);
}

struct row_group *
row_writer_finish(struct row_writer *writer)
{
	memset(writer->recent, 0, sizeof(writer->recent));
	writer->text_size = 0;
	return g_steal_pointer(&writer->group);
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
add_shape(struct row_writer *writer, const struct shape *key, uint32_t cell_set)
{
	struct row_group *group = writer->group;
	struct shape *shape = g_new(struct shape, 1);

	memcpy(shape, key, SHAPE_KEY_SIZE);
	shape->cell_set = cell_set;
	shape->index = group->shapes->len;
	writer->cells[FIELD_EVENT] = "";
	for (int i = 0; i < FIELD_COUNT; i++)
		shape->cells[i] = writer->cells[i] == NULL ?
		    NULL :
		    g_string_chunk_insert_const(
			group->strings, writer->cells[i]);
	g_ptr_array_add(group->shapes, shape);
	g_hash_table_add(group->shape_set, shape);
	return shape;
}

/* Such an event has text of its own, so it must be described in full. */
static bool
has_own_text(const struct mt_event *event)
{
	return (event->flags & (MT_HAS_DATA | MT_HAS_LABEL)) != 0 ||
	    event->kind == MT_SELECT || event->kind == MT_MARK;
}

static const struct shape *
find_shape(struct row_writer *writer, const struct mt_batch *batch,
    const struct mt_event *event)
{
	struct shape key;

	key.size = event->flags & MT_HAS_TIME ? 0 : event->size;
	key.site = event->site;
	key.thread = batch->thread;
	key.traits = event->kind | event->flags << 8 | event->code << 16;
	key.varying = has_own_text(event) ? describe(writer, batch, event) : 0;
	const struct shape **recent =
	    &writer->recent[hash_shape(&key) % RECENT_SHAPES];

	if (*recent != NULL && shapes_equal(*recent, &key))
		return *recent;
	*recent = g_hash_table_lookup(writer->group->shape_set, &key);
	if (*recent == NULL)
		*recent =
		    add_shape(writer, &key, describe(writer, batch, event));
	return *recent;
}

static void
add_texts(struct row_writer *writer, const struct shape *shape)
{
	for (int i = VARYING_VALUE; i < VARYING_COUNT; i++) {
		const char *text = writer->cells[varying_fields[i]];

		if ((shape->cell_set & 1u << i) == 0)
			continue;
		uint32_t size = strlen(text);

		text_append(
		    writer->group->values[i], (char *)&size, sizeof(size));
		text_append(writer->group->values[i], text, size);
		writer->text_size += size;
	}
}

/* There is room for every row's, so that no branch need be predicted. */
static void
add_address(GString *addresses, uint64_t address, bool is_wanted)
{
	memcpy(addresses->str + addresses->len, &address, sizeof(address));
	addresses->len += is_wanted * sizeof(address);
}

static bool
is_full(const struct row_writer *writer, const struct mt_process *next)
{
	const struct row_group *group = writer->group;

	return group != NULL &&
	    (group->process != next || group->rows == ROWS_MAX ||
		group->shapes->len == SHAPES_MAX ||
		writer->text_size > TEXT_MAX);
}

struct row_group *
row_writer_add(struct row_writer *writer, const struct mt_batch *batch,
    const struct mt_event *event)
{
	struct row_group *full =
	    is_full(writer, batch->process) ? row_writer_finish(writer) : NULL;

	if (writer->group == NULL)
		writer->group = row_group_new(batch->process);
	struct row_group *group = writer->group;
	const struct shape *shape = find_shape(writer, batch, event);

	group->shape_of[group->rows] = shape->index;
	add_address(group->values[VARYING_ADDRESS], event->address,
	    shape->cell_set & 1u << VARYING_ADDRESS);
	if (shape->cell_set & 1u << VARYING_TIME)
		text_append(group->values[VARYING_TIME],
		    (const char *)&event->time, sizeof(event->time));
	if (shape->cell_set >> VARYING_VALUE != 0) {
		/* An empty list of operands is text with no data. */
		if (shape->varying == 0)
			describe(writer, batch, event);
		add_texts(writer, shape);
	}
	group->ids[group->rows++] = mt_event_id(batch, event);
	return full;
}
