/*
 * usage: random_trace SEED [FEATURE] >TRACE
 *
 * Writes a trace of a program that no compiler made: its plan has random steps
 * of every operation and width, and its log takes random paths. A FEATURE adds
 * something that only a later release could have written.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "file.h"
#include "log.h"
#include "mttrace.h"
#include "plan.h"

enum { FUNCTIONS = 4, GROUPS = 6, CHILDREN = 3, ROWS_MAX = 1 << 20 };
enum { FIRST_SHARED = SLOT_FIRST, SHARED = 5, GROUP_SIZE = 40, DEPTH_MAX = 12 };
enum { LOG_SIZE = 200000 };

/*
 * Each function has these sites. Call number n names function n, or nothing.
 * The one that names nothing has sites for the blocks that are seen inside it.
 */
enum {
	SITE_ENTER,
	SITE_LEAVE,
	SITE_CALL,
	SITE_INNER = SITE_CALL + FUNCTIONS + 1,
	SITE_EVENT = SITE_INNER + 2
};

static const uint8_t event_kinds[] = {MT_LOAD, MT_LOAD, MT_STORE, MT_STORE,
    MT_ALLOC, MT_FREE, MT_SELECT, MT_SYNC};

static struct table {
	uint8_t rows[ROWS_MAX];
	uint32_t count, runs[FUNCTIONS];
} tables[PLAN_TABLE_COUNT];

static struct plan_node nodes[FUNCTIONS][GROUPS][1 + CHILDREN];
static unsigned function;
static uint32_t slot_count;
static const char *feature = "";
static uint8_t log_bytes[LOG_SIZE + 1024];
static size_t log_size;

static uint32_t
below(uint32_t limit)
{
	return random() % limit;
}

static bool
has(const char *name)
{
	return strcmp(feature, name) == 0;
}

static uint32_t
add_row(enum plan_table which, const void *row)
{
	struct table *table = &tables[which];
	size_t size = plan_row_size(which);

	memcpy(table->rows + table->count++ * size, row, size);
	return plan_is_per_function(which) ? table->runs[function]++ :
					     table->count - 1;
}

#define ADD(table, type, ...) add_row(PLAN_##table, &(struct type){__VA_ARGS__})

static uint64_t
odd_number(void)
{
	static const uint64_t numbers[] = {0, 0, 0, 1, 2, 8, 24, -1, -128, 127,
	    INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MIN, 0x7f123456789a};

	return numbers[below(sizeof(numbers) / sizeof(*numbers))];
}

static uint8_t
odd_width(void)
{
	static const uint8_t widths[] = {64, 64, 64, 48, 32, 32, 16, 8, 1};

	return below(8) == 0 ? 1 + below(64) : widths[below(sizeof(widths))];
}

/* The slots that the path being made has set. */
struct known {
	uint32_t slots[256], count;
};

static uint32_t
constant(uint64_t value)
{
	return ADD(OPERANDS, plan_operand, value, SLOT_ZERO, PLAN_NONE);
}

static uint32_t
operand(const struct known *known)
{
	return ADD(OPERANDS, plan_operand, odd_number(),
	    below(5) == 0 ? SLOT_ZERO : known->slots[below(known->count)],
	    PLAN_NONE);
}

static void
add_step(struct known *known, bool has_bytes)
{
	struct plan_step step = {.op = below(OP_FIRST_EVENT),
	    .bits = odd_width(),
	    .from_bits = odd_width(),
	    .a = operand(known),
	    .b = operand(known),
	    .c = operand(known)};
	uint32_t choice = below(100);

	if (choice < 45) {
		step.op = choice == 0 ?
		    OP_CHECK + below(2) * (OP_MASKED - OP_CHECK) :
		    OP_EVENT;
		step.target = SITE_EVENT + below(sizeof(event_kinds));
		if (below(6) != 0)
			step.b = constant(1 << below(7));
		add_row(PLAN_STEPS, &step);
		return;
	}
	if (choice < 70)
		step.op = choice < 57 ? OP_INPUT : OP_LINEAR;
	if (step.op == OP_INPUT && !has_bytes)
		step.op = OP_LINEAR;
	if (step.op == OP_INPUT)
		step.a = below(GROUP_SIZE - 8);
	step.target = below(6) == 0 ?
	    FIRST_SHARED + below(SHARED) :
	    (known->slots[known->count++] = slot_count++);
	add_row(PLAN_STEPS, &step);
}

static void
fill_node(struct plan_node *node, struct known *known, bool is_entry)
{
	node->first_step = tables[PLAN_STEPS].runs[function];
	for (uint32_t i = 0; is_entry && i < SHARED; i++)
		ADD(STEPS, plan_step, OP_INPUT, 64, 0, 0, FIRST_SHARED + i,
		    6 * i);
	for (uint32_t i = below(30); i != 0; i--)
		add_step(known, node->tag != 0);
	node->body_count = tables[PLAN_STEPS].runs[function] - node->first_step;
}

static void
choose_exit(struct plan_node *node)
{
	static const uint8_t exits[] = {EXIT_GOTO, EXIT_GOTO, EXIT_GOTO,
	    EXIT_CALL, EXIT_CALL, EXIT_RETURN, EXIT_TAIL};
	uint32_t call = SITE_CALL + below(FUNCTIONS + 1);

	node->exit = node->tag != 0 ? exits[below(sizeof(exits))] : EXIT_GOTO;
	node->site = node->exit == EXIT_CALL ? call : SITE_LEAVE;
	node->target = node->exit == EXIT_TAIL ? call : 1 + below(GROUPS - 1);
}

/* The root of a group either has a dynamic exit, or returns. */
static void
add_group(unsigned group)
{
	struct plan_node *tree = nodes[function][group];
	unsigned tag = group == 0 ? TAG_ENTRY : TAG_NODE;
	bool is_dynamic = below(5) == 0;
	struct known shared = {.count = SHARED}, root;

	for (uint32_t i = 0; i < SHARED; i++)
		shared.slots[i] = FIRST_SHARED + i;
	root = shared;
	tree[0] = (struct plan_node){PLAN_NONE, tag, GROUP_SIZE,
	    .exit = is_dynamic ? EXIT_DYNAMIC : EXIT_RETURN,
	    .site = SITE_LEAVE};
	fill_node(&tree[0], &root, group == 0);
	for (unsigned i = 1; i <= CHILDREN; i++) {
		struct known known = is_dynamic ? shared : root;

		tree[i] = (struct plan_node){
		    0, is_dynamic ? 0 : tag + i, GROUP_SIZE + below(20)};
		fill_node(&tree[i], &known, false);
		choose_exit(&tree[i]);
	}
	ADD(GROUPS, plan_group, 0, tables[PLAN_NODES].runs[function],
	    1 + CHILDREN);
	for (unsigned i = 0; i <= CHILDREN; i++)
		add_row(PLAN_NODES, &tree[i]);
}

static void
add_site(uint32_t kind, uint32_t name, uint32_t flags, enum plan_role role)
{
	ADD(SITES, plan_site, kind, flags, PLAN_NONE, .name = name,
	    .edge = PLAN_NONE, .type = PLAN_NONE, .address_from = PLAN_NONE,
	    .effects = kind == MT_ALLOC || kind == MT_FREE ? MT_INNER : 0,
	    .pc = PLAN_NONE, .field_count = below(4) == 0,
	    .first_field = ADD(FIELDS, plan_field, role, 16, 8));
}

/* The name of function n is string 1 + 2n. */
static void
add_function(void)
{
	uint32_t silent = below(4) == 0 ? SITE_SILENT : 0;

	slot_count = FIRST_SHARED + SHARED;
	constant(0);
	ADD(BLOCKS, plan_block, .position = PLAN_NONE);
	add_site(MT_ENTER, 0, silent, below(2) ? ROLE_TICKS : ROLE_OPERAND);
	add_site(MT_LEAVE, 0, silent, below(2) ? ROLE_TICKS : ROLE_RESULT);
	for (unsigned i = 0; i <= FUNCTIONS; i++)
		add_site(
		    MT_CALL, i < FUNCTIONS ? 1 + 2 * i : 0, 0, ROLE_RESULT);
	add_site(MT_ALLOC, 0, 0, ROLE_TICKS);
	add_site(MT_FREE, 0, 0, ROLE_TICKS);
	for (size_t i = 0; i < sizeof(event_kinds); i++)
		add_site(
		    event_kinds[i], 0, i == 3 ? SITE_ATOMIC : 0, ROLE_RESULT);
	for (unsigned group = 0; group < GROUPS; group++)
		add_group(group);
	ADD(FUNCTIONS, plan_function, 1 + 2 * function, PLAN_NONE,
	    MT_TRACE_MEM | (below(2) ? MT_TRACE_TIME : 0), 1, slot_count);
}

static void
put_log(const void *bytes, size_t size)
{
	if (log_size >= LOG_SIZE)
		return;
	memcpy(log_bytes + log_size, bytes, size);
	log_size += size;
}

static void
put_stamp(void)
{
	put_log(
	    &(struct log_stamp){TAG_STAMP, log_size}, sizeof(struct log_stamp));
}

static void
put_inner_events(void)
{
	while (below(4) == 0) {
		struct log_event event = {
		    {TAG_RECORD, RECORD_EVENT,
			sizeof(event) - sizeof(event.head)},
		    MT_ALLOC + below(2) + (below(20) == 0), below(20) == 0,
		    below(20) == 0, odd_number(), odd_number()};

		if (below(2) == 0)
			put_stamp();
		put_log(&event, sizeof(event));
	}
}

static void
put_group(const struct plan_node *node, uint32_t name)
{
	uint64_t words[8];

	if (below(50) == 0)
		put_stamp();
	for (int i = 0; i < 8; i++)
		words[i] =
		    below(4) == 0 ? (uint64_t)random() << 20 : odd_number();
	words[0] = words[0] << 32 | name << LOG_NAME_SHIFT | node->tag;
	words[2] = log_size;
	put_log(words, node->size);
}

static void run(unsigned callee, unsigned depth);

/* The callee may be untraced, and may call back. */
static void
call(uint32_t site, unsigned depth)
{
	unsigned named = site - SITE_CALL;

	put_inner_events();
	for (unsigned n = below(3); n != 0 && depth < DEPTH_MAX; n--) {
		run(named < FUNCTIONS && below(8) != 0 ? named :
							 below(FUNCTIONS),
		    depth + 1);
		put_inner_events();
	}
}

static void
run(unsigned callee, unsigned depth)
{
	for (unsigned group = 0; log_size < LOG_SIZE;) {
		const struct plan_node *tree = nodes[callee][group];
		const struct plan_node *node =
		    &tree[tree->exit == EXIT_DYNAMIC ? 0 : below(1 + CHILDREN)];

		put_group(node, group == 0 ? 1 + callee : group);
		if (node->exit == EXIT_DYNAMIC)
			node = &tree[1 + below(CHILDREN)];
		if (node->exit == EXIT_CALL || node->exit == EXIT_TAIL)
			call(
			    node->exit == EXIT_CALL ? node->site : node->target,
			    depth);
		if (node->exit == EXIT_RETURN || node->exit == EXIT_TAIL)
			return;
		group = node->target;
	}
}

static void
write_chunk(struct chunk chunk, const void *body, size_t size)
{
	chunk.magic = CHUNK_MAGIC;
	chunk.size = size;
	chunk.frame_checksum = chunk_frame_checksum(&chunk);
	chunk.checksum = chunk_checksum(&chunk, body);
	fwrite(&chunk, sizeof(chunk), 1, stdout);
	fwrite(body, 1, size, stdout);
	fwrite("\0\0\0\0\0\0\0", 1, -size % CHUNK_ALIGNMENT, stdout);
}

/* A later release may add a table, and a column to each. */
static void
write_plan(void)
{
	static uint8_t plan[4 * ROWS_MAX], packed[4 * ROWS_MAX];
	uint32_t extra = has("tables");
	struct plan_header header = {
	    PLAN_VERSION + has("plan-version"), PLAN_TABLE_COUNT + extra};
	struct plan_extent *directory = (void *)(plan + sizeof(header));
	uint8_t *at = (uint8_t *)(directory + header.table_count);

	memcpy(plan, &header, sizeof(header));
	for (enum plan_table i = 0; i < PLAN_TABLE_COUNT; i++) {
		directory[i] = (struct plan_extent){tables[i].count,
		    plan_row_size(i) + extra, plan_is_per_function(i)};
		if (plan_is_per_function(i)) {
			plan_transpose(
			    at, (uint8_t *)tables[i].runs, FUNCTIONS, 4);
			at += sizeof(tables[i].runs);
		}
		plan_transpose(
		    at, tables[i].rows, tables[i].count, plan_row_size(i));
		at += tables[i].count * directory[i].row_size;
	}
	if (extra != 0)
		directory[PLAN_TABLE_COUNT] = (struct plan_extent){3, 5};
	write_chunk((struct chunk){.type = CHUNK_UNIT, .id = 1}, packed,
	    ZSTD_compress(
		packed, sizeof(packed), plan, at + 15 * extra - plan, 1));
}

static void
write_log(void)
{
	put_log(
	    &(struct log_restart){TAG_RESTART, 1, .token = 1 << 24, .ticks = 1},
	    sizeof(struct log_restart));
	while (log_size < LOG_SIZE)
		run(below(FUNCTIONS), 0);
	if (has("record") || has("optional-record")) {
		struct log_record record = {TAG_RECORD,
		    0x7f | has("optional-record") * RECORD_OPTIONAL};

		memcpy(log_bytes + log_size, &record, sizeof(record));
		log_size += sizeof(record);
	}
	write_chunk((struct chunk){.type = CHUNK_LOG,
			.codec = has("codec") ? CODEC_COUNT : CODEC_NONE,
			.id = 1,
			.thread = 1,
			.sequence = 1,
			.log_size = log_size,
			.settled = log_size},
	    log_bytes, log_size);
}

int
main(int argc, char **argv)
{
	struct file_header header = {.magic = FILE_MAGIC,
	    .version = FILE_VERSION,
	    .state = FILE_EXITED,
	    .start = {1, 1},
	    .latest = {LOG_SIZE, 3 * LOG_SIZE},
	    .threads = 2};

	if (argc < 2)
		return 2;
	srandom(strtoul(argv[1], NULL, 10));
	feature = argc > 2 ? argv[2] : "";
	for (const char *c = "-a-b-c-d-"; *c != '\0'; c++)
		add_row(PLAN_STRINGS, *c == '-' ? "" : c);
	for (function = 0; function < FUNCTIONS; function++)
		add_function();
	fwrite(&header, sizeof(header), 1, stdout);
	write_plan();
	for (uint32_t i = 0; i < FUNCTIONS; i++)
		write_chunk((struct chunk){.type = CHUNK_FUNCTION, .id = 1 + i},
		    &(struct chunk_function){1, i},
		    sizeof(struct chunk_function));
	write_log();
	if (has("chunk") || has("optional-chunk"))
		write_chunk((struct chunk){.type = 0x7f |
				    has("optional-chunk") * CHUNK_OPTIONAL},
		    "later", 5);
	return 0;
}
