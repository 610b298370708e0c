/* A libFuzzer target that parses, evaluates and prints debugger expressions. */
#include <stdlib.h>
#include <string.h>

#include "debug/expression/evaluate.h"
#include "debug/expression/print.h"

/* Each name is one letter, which is at twice its place in the alphabet. */
static const char strings[] = "\0\0a\0b\0c\0d\0e\0f\0g\0h\0i\0j\0k\0l\0m\0n";
#define NAME(letter) (2 * ((letter) - 'a' + 1))

/* Rows that others refer to, numbered from 1. */
enum { INT = 1, CHAR, REAL, RECORD, POINTER, ARRAY, ENUM, REFERENCE };

/* clang-format off */
static const struct plan_declaration rows[] = {
    {.kind = DECLARED_SIGNED, .size = 4},
    {.kind = DECLARED_SIGNED_CHAR, .size = 1},
    {.kind = DECLARED_FLOAT, .size = 8},
    {.kind = DECLARED_STRUCT, .size = 32, .name = NAME('a')},
    {.kind = DECLARED_POINTER, .type = RECORD},
    {.kind = DECLARED_ARRAY, .type = CHAR, .value = 8},
    {.kind = DECLARED_ENUM, .size = 4, .type = INT, .name = NAME('b')},
    {.kind = DECLARED_REFERENCE, .type = REAL},
    {.kind = DECLARED_ENUMERATOR, .value = 4, .type = ENUM, .parent = ENUM, .name = NAME('c')},
    {.kind = DECLARED_MEMBER, .type = POINTER, .parent = RECORD, .name = NAME('d')},
    {.kind = DECLARED_MEMBER, .value = 64, .type = ARRAY, .parent = RECORD, .name = NAME('e')},
    {.kind = DECLARED_MEMBER, .value = 131, .size = 5, .type = INT, .parent = RECORD, .name = NAME('f')},
    {.kind = DECLARED_MEMBER, .value = 160, .type = ENUM, .parent = RECORD, .name = NAME('g')},
    {.kind = DECLARED_MEMBER, .value = 192, .type = REFERENCE, .parent = RECORD, .name = NAME('h')},
    {.kind = DECLARED_GLOBAL, .value = 1, .size = 32, .type = RECORD, .name = NAME('i')},
    {.kind = DECLARED_GLOBAL, .value = 2, .size = 8, .type = POINTER, .name = NAME('j')},
    {.kind = DECLARED_GLOBAL, .value = 2, .size = 8, .type = REAL, .name = NAME('k')},
    {.kind = DECLARED_GLOBAL, .type = INT, .name = NAME('l')},
    {.kind = DECLARED_SYMBOL, .value = 2, .name = NAME('m')},
    {.kind = DECLARED_TYPEDEF, .type = POINTER, .name = NAME('n')},
};
/* clang-format on */

static const uint64_t addresses[] = {0x1000, 0x2000};
static const struct mt_state_unit unit = {rows, strings, addresses,
    G_N_ELEMENTS(rows), sizeof(strings), G_N_ELEMENTS(addresses)};

/* Memory holds bytes of every certainty, and mostly known ones. */
static void
read_memory(struct target *target, uint64_t time, uint64_t address, size_t size,
    uint8_t *bytes, uint8_t *certainties)
{
	(void)target, (void)time;
	for (size_t i = 0; i < size; i++) {
		uint64_t at = address + i, part = at / 64 % 16;

		bytes[i] = at % 7 * (at % 41);
		certainties[i] = part > 12 ? part - 12 : BYTE_KNOWN;
	}
}

int
LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	static struct target target = {.read = read_memory};
	g_autofree char *text = g_strndup(data, size);
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(GError) error = NULL;
	const struct declaration *type;
	struct value value;
	bool is_named;

	if (target.symbols == NULL)
		target.symbols = symbols_new(
		    (struct mt_state){.units = &unit, .unit_count = 1});
	if (evaluate_text(&target, text, &value, &error))
		print_value(out, &target, &value,
		    (struct print_style){
			PRINT_LETTERS[size % sizeof(PRINT_LETTERS)], true,
			false, 20, size % 2});
	/* There is always an answer or an error, and never both. */
	if ((out->len == 0) == (error == NULL))
		abort();
	if (evaluate_type(&target, text, &type, &is_named, NULL))
		type_write_body(out, type);
	return 0;
}
