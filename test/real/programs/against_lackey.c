/*
 * usage: against_lackey VARIABLES TRACE <LACKEY-LOG
 *
 * Compares a trace of the kinds mem, alloc and pc with what Valgrind's Lackey
 * saw the machine code do in the same run. VARIABLES has the address and the
 * size, in hexadecimal, of each of the executable's variables and constants.
 *
 * Each access that the trace places at an instruction must have been made
 * there, as many times. Every other access by the executable to a variable or
 * to the heap must be to bytes that the trace has an access to, either with no
 * instruction or in several parts. Prints the totals, and the first faults.
 */
#include <err.h>
#include <inttypes.h>
#include <mttrace.h>
#include <stdio.h>
#include <stdlib.h>

enum { TABLE_BITS = 23, FAULTS_SHOWN = 20, GRANULE = 16 };

/* In place of an instruction, these make a row stand for a set of bytes. */
enum { BYTES_IN_SCOPE = 1, BYTES_UNPLACED };

struct row {
	uint64_t address;
	uint64_t pc : 47, is_write : 1;
	uint64_t size : 14;	/* As Lackey saw it. */
	uint64_t is_atomic : 1; /* Lackey may count it twice. */
	uint32_t seen, traced;
};

static struct row *table;
static uint64_t row_count;

static struct row *
find_row(uint64_t pc, uint64_t address, bool is_write, bool adds)
{
	uint64_t i = (address * 0x9e3779b97f4a7c15 + pc) * 0xc2b2ae3d27d4eb4f >>
	    (64 - TABLE_BITS);

	for (; table[i].pc != 0; i = (i + 1) % (1 << TABLE_BITS))
		if (table[i].pc == pc && table[i].address == address &&
		    table[i].is_write == is_write)
			return &table[i];
	if (!adds)
		return NULL;
	if (++row_count > 3 << (TABLE_BITS - 2))
		errx(2, "too many different accesses; make the run shorter");
	table[i] = (struct row){address, pc, .is_write = is_write};
	return &table[i];
}

static void
add_bytes(int set, uint64_t address, uint64_t size, bool is_write)
{
	struct row *row = NULL;

	for (uint64_t at = address; at < address + size; at++) {
		if (row == NULL || at % GRANULE == 0)
			row = find_row(set, at / GRANULE, is_write, true);
		row->traced |= 1u << at % GRANULE;
	}
}

static bool
has_byte(int set, uint64_t address, bool is_write)
{
	const struct row *row =
	    find_row(set, address / GRANULE, is_write, false);

	return row != NULL && (row->traced >> address % GRANULE & 1);
}

static void
note_seen(uint64_t pc, uint64_t address, uint64_t size, bool is_write)
{
	struct row *row = find_row(pc, address, is_write, true);

	row->size = size;
	row->seen++;
}

/* Valgrind loads the executable below this, and libraries above. */
#define EXECUTABLE_END 0x4000000

static void
read_lackey(void)
{
	char line[256], *end;
	uint64_t pc = 0;

	while (fgets_unlocked(line, sizeof(line), stdin) != NULL) {
		if (line[0] != 'I' && (line[0] != ' ' || pc >= EXECUTABLE_END))
			continue;
		uint64_t address = strtoull(line + 3, &end, 16);

		if (line[0] == 'I')
			pc = address;
		if (line[1] == 'L' || line[1] == 'M')
			note_seen(
			    pc, address, strtoull(end + 1, NULL, 10), false);
		if (line[1] == 'S' || line[1] == 'M')
			note_seen(
			    pc, address, strtoull(end + 1, NULL, 10), true);
	}
}

static void
note_traced(const struct mt_event *event, uint64_t pc)
{
	bool is_write = event->kind == MT_STORE;
	struct row *row =
	    pc != 0 ? find_row(pc, event->address, is_write, true) : NULL;

	if (row != NULL) {
		row->traced++;
		row->is_atomic = (event->flags & MT_ATOMIC) != 0;
	}
	if (row == NULL || row->size < event->size)
		add_bytes(
		    BYTES_UNPLACED, event->address, event->size, is_write);
}

/* Returns the address at which the executable was loaded. */
static uint64_t
read_trace(const char *path)
{
	struct mt_reader *reader = mt_open();
	const struct mt_batch *batch;

	if (!mt_add(reader, path))
		errx(2, "%s", mt_error(reader));
	const struct mt_program *program = mt_program(reader);

	mt_start(reader, MT_WANT_ACCESSES | MT_WANT(MT_ALLOC));
	while (mt_next(reader, &batch) > 0)
		for (size_t i = 0; i < batch->count; i++) {
			const struct mt_event *event = &batch->events[i];

			if (event->kind != MT_ALLOC)
				note_traced(event, mt_pc(batch, event));
			else if (program->sites[event->site]->family !=
			    MT_MAPPING)
				add_bytes(BYTES_IN_SCOPE, event->address,
				    event->size, false);
		}
	if (!program->processes[0]->complete)
		errx(1, "the trace is incomplete");
	return program->processes[0]->modules[0]->load_address;
}

static void
read_variables(const char *path, uint64_t load_address)
{
	FILE *file = fopen(path, "r");
	char line[256], *end;

	if (file == NULL)
		err(2, "%s", path);
	while (fgets(line, sizeof(line), file) != NULL) {
		uint64_t address = load_address + strtoull(line, &end, 16);

		add_bytes(
		    BYTES_IN_SCOPE, address, strtoull(end, NULL, 16), false);
	}
	fclose(file);
}

enum verdict { MATCHED, COVERED, OUT_OF_SCOPE, MISCOUNTED, MISSED, VERDICTS };

/* On x86-64 an atomic store may be an exchange, which also reads. */
static bool
is_part_of_atomic_store(const struct row *row)
{
	const struct row *store = find_row(row->pc, row->address, true, false);

	return store != NULL && store->is_atomic;
}

static enum verdict
judge(const struct row *row)
{
	if (row->traced != 0)
		return row->seen == row->traced ||
			(row->is_atomic && row->seen > row->traced) ?
		    MATCHED :
		    MISCOUNTED;
	if (is_part_of_atomic_store(row))
		return COVERED;
	if (!has_byte(BYTES_IN_SCOPE, row->address, false))
		return OUT_OF_SCOPE;
	for (uint64_t i = 0; i < row->size; i++)
		if (!has_byte(BYTES_UNPLACED, row->address + i, row->is_write))
			return MISSED;
	return COVERED;
}

int
main(int argc, char **argv)
{
	static const char *const names[] = {
	    "matched", "covered", "elsewhere", "miscounted", "missed"};
	uint64_t totals[VERDICTS] = {0}, faults = 0, load_address;

	table = calloc(1 << TABLE_BITS, sizeof(*table));
	if (argc != 3 || table == NULL)
		errx(2, "usage: against_lackey VARIABLES TRACE <LACKEY-LOG");
	read_lackey();
	load_address = read_trace(argv[2]);
	read_variables(argv[1], load_address);
	for (const struct row *row = table; row < table + (1 << TABLE_BITS);
	    row++) {
		if (row->pc <= BYTES_UNPLACED)
			continue;
		enum verdict verdict = judge(row);

		totals[verdict] += row->seen != 0 ? row->seen : row->traced;
		if (verdict >= MISCOUNTED && faults++ < FAULTS_SHOWN)
			warnx("%s: %s of %d bytes at %#" PRIx64 " by %#" PRIx64
			      ": seen %u, traced %u",
			    names[verdict], row->is_write ? "store" : "load",
			    (int)row->size, row->address,
			    row->pc - load_address, row->seen, row->traced);
	}
	for (int i = 0; i < VERDICTS; i++)
		printf("%s %" PRIu64 "\n", names[i], totals[i]);
	return faults != 0;
}
