#include <stdlib.h>
#include <string.h>

#include "debuginfo/demangling.h"
#include "debuginfo/metadata.h"
#include "debuginfo/position.h"

/* How far to look for a line that an instruction can borrow. */
#define NEIGHBOURS 8

#define OPENMP_NESTING 16 /* Of tasks, at most. */
#define MD5_DIGITS 32

/* Clang puts this in the names of the functions that it makes for OpenMP. */
#define OPENMP_MARK ".omp"

struct positions {
	struct ir *ir;
	GStringChunk *strings;
	GHashTable *interned;	 /* Owns the positions. */
	GHashTable *by_metadata; /* Locations and subprograms. */
	GHashTable *demangled;
	GHashTable *openmp_hosts; /* See openmp_host(); NULL until needed. */
};

static guint
position_hash(gconstpointer key)
{
	const struct position *position = key;

	return (g_direct_hash(position->symbol) * 31 +
		   g_direct_hash(position->inlined_at)) *
	    65599 +
	    position->line * 257 + position->column;
}

/* Strings are interned, so it is enough to compare their addresses. */
static gboolean
position_equal(gconstpointer a, gconstpointer b)
{
	const struct position *x = a, *y = b;

	return x->symbol == y->symbol && x->file == y->file &&
	    x->directory == y->directory && x->line == y->line &&
	    x->column == y->column && x->inlined_at == y->inlined_at;
}

struct positions *
positions_new(struct ir *ir)
{
	struct positions *table = g_new(struct positions, 1);

	*table = (struct positions){
	    .ir = ir,
	    .strings = g_string_chunk_new(4096),
	    .interned = g_hash_table_new_full(
		position_hash, position_equal, g_free, NULL),
	    .by_metadata = g_hash_table_new(NULL, NULL),
	    .demangled = g_hash_table_new(NULL, NULL),
	};
	return table;
}

void
positions_free(struct positions *table)
{
	g_clear_pointer(&table->openmp_hosts, g_hash_table_destroy);
	g_hash_table_destroy(table->demangled);
	g_hash_table_destroy(table->by_metadata);
	g_hash_table_destroy(table->interned);
	g_string_chunk_free(table->strings);
	g_free(table);
}

static const char *
intern_text(struct positions *table, const char *text, size_t length)
{
	g_autofree char *copy = g_strndup(length == 0 ? "" : text, length);

	return g_string_chunk_insert_const(table->strings, copy);
}

const char *
positions_demangle(struct positions *table, const char *symbol)
{
	char *key = g_string_chunk_insert_const(table->strings, symbol);
	char *name = g_hash_table_lookup(table->demangled, key);

	if (name == NULL) {
		char *text = demangle_symbol(key);

		name = text == NULL ?
		    key :
		    g_string_chunk_insert_const(table->strings, text);
		free(text);
		g_hash_table_insert(table->demangled, key, name);
	}
	return name;
}

static const struct position *
intern(struct positions *table, struct position position)
{
	struct position *known =
	    g_hash_table_lookup(table->interned, &position);

	if (known == NULL) {
		position.function = positions_demangle(table, position.symbol);
		known = g_memdup2(&position, sizeof(position));
		g_hash_table_add(table->interned, known);
	}
	return known;
}

static LLVMMetadataRef
subprogram_around(struct positions *table, LLVMMetadataRef scope)
{
	while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
		scope = metadata_operand(table->ir, scope, SCOPE_PARENT);
	return scope;
}

static const char *
subprogram_symbol(struct positions *table, LLVMMetadataRef subprogram)
{
	return g_string_chunk_insert_const(
	    table->strings, metadata_symbol(table->ir, subprogram));
}

static bool
is_openmp(const char *symbol)
{
	return strstr(symbol, OPENMP_MARK) != NULL;
}

static const char *
file_part(struct positions *table, LLVMMetadataRef scope,
    const char *(*get)(LLVMMetadataRef, unsigned *))
{
	LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
	unsigned length = 0;
	const char *text = file == NULL ? "" : get(file, &length);

	return intern_text(table, text, length);
}

static const char *
file_checksum(struct positions *table, LLVMMetadataRef scope)
{
	const char *sum = metadata_string(
	    table->ir, LLVMDIScopeGetFile(scope), FILE_CHECKSUM);

	return g_string_chunk_insert_const(
	    table->strings, strlen(sum) == MD5_DIGITS ? sum : "");
}

/* Notes which function hands this one to the OpenMP runtime. */
static void
note_openmp_host(struct positions *table, LLVMValueRef function)
{
	LLVMMetadataRef subprogram = LLVMGetSubprogram(function);

	if (subprogram == NULL)
		return;
	FOR_USES (use, function) {
		LLVMValueRef user = LLVMGetUser(use);
		LLVMMetadataRef location = LLVMIsAInstruction(user) ?
		    LLVMInstructionGetDebugLoc(user) :
		    NULL;
		LLVMMetadataRef host;

		if (location == NULL)
			continue;
		/* A task's body is inlined into the task's entry. */
		while (is_openmp(subprogram_symbol(table,
			   host = subprogram_around(
			       table, LLVMDILocationGetScope(location)))) &&
		    LLVMDILocationGetInlinedAt(location) != NULL)
			location = LLVMDILocationGetInlinedAt(location);
		if (host != subprogram)
			g_hash_table_insert(
			    table->openmp_hosts, subprogram, host);
	}
}

/* The subprogram in which an OpenMP construct stands, or NULL. */
static LLVMMetadataRef
openmp_host(struct positions *table, LLVMMetadataRef subprogram)
{
	if (table->openmp_hosts == NULL) {
		table->openmp_hosts = g_hash_table_new(NULL, NULL);
		FOR_FUNCTIONS (function, table->ir->module)
			if (is_openmp(ir_name(function)))
				note_openmp_host(table, function);
	}
	return g_hash_table_lookup(table->openmp_hosts, subprogram);
}

/*
 * The symbol of the function in which a subprogram's code was written. The body
 * of a parallel region is named after that function, but a task's is not.
 */
static const char *
written_in(struct positions *table, LLVMMetadataRef subprogram)
{
	const char *symbol = subprogram_symbol(table, subprogram);

	for (int i = 0;
	    i < OPENMP_NESTING && strstr(symbol, OPENMP_MARK) == symbol &&
	    (subprogram = openmp_host(table, subprogram)) != NULL;
	    i++)
		symbol = subprogram_symbol(table, subprogram);
	if (!is_openmp(symbol) || strstr(symbol, OPENMP_MARK) == symbol)
		return symbol;
	return intern_text(table, symbol, strstr(symbol, OPENMP_MARK) - symbol);
}

/*
 * Clang splits an absolute path after what it has in common with the working
 * directory. The rest means nothing to a user, unless the common part is that
 * whole directory, so in any other case the two are joined again.
 */
static void
complete_path(struct positions *table, struct position *position,
    LLVMMetadataRef subprogram)
{
	LLVMMetadataRef unit =
	    metadata_operand(table->ir, subprogram, SUBPROGRAM_UNIT);

	if (unit == NULL || g_path_is_absolute(position->file) ||
	    position->directory ==
		file_part(table, unit, LLVMDIFileGetDirectory))
		return;
	g_autofree char *path =
	    g_build_filename(position->directory, position->file, NULL);

	position->file = g_string_chunk_insert_const(table->strings, path);
	position->directory = g_string_chunk_insert_const(table->strings, "");
}

/* The function and file of a scope, with its function's first line. */
static struct position
scope_position(struct positions *table, LLVMMetadataRef scope)
{
	LLVMMetadataRef subprogram = subprogram_around(table, scope);
	struct position position = {
	    .symbol = written_in(table, subprogram),
	    .file = file_part(table, scope, LLVMDIFileGetFilename),
	    .directory = file_part(table, scope, LLVMDIFileGetDirectory),
	    .checksum = file_checksum(table, scope),
	    .line = LLVMDISubprogramGetLine(subprogram),
	};

	complete_path(table, &position, subprogram);
	return position;
}

/*
 * glibc's headers put an inline function around some calls, such as atoi(), and
 * under _FORTIFY_SOURCE around each that is checked.
 */
static bool
is_libc_wrapper(const struct position *position)
{
	static const char *const headers[] = {"socket2.h", "stdio.h",
	    "stdio2.h", "stdlib.h", "stdlib-float.h", "string_fortified.h",
	    "strings_fortified.h", "unistd.h", NULL};
	const char *directory = g_strrstr(position->file, "/bits/");

	return g_str_has_suffix(position->file, "usr/include/stdlib.h") ||
	    (directory != NULL &&
		g_strv_contains(headers, directory + strlen("/bits/")));
}

const struct position *
position_of_location(struct positions *table, LLVMMetadataRef location)
{
	if (location == NULL)
		return NULL;
	const struct position *known =
	    g_hash_table_lookup(table->by_metadata, location);

	if (known != NULL)
		return known;
	struct position position =
	    scope_position(table, LLVMDILocationGetScope(location));

	if (LLVMDILocationGetLine(location) != 0) {
		position.line = LLVMDILocationGetLine(location);
		position.column = LLVMDILocationGetColumn(location);
	}
	position.inlined_at =
	    position_of_location(table, LLVMDILocationGetInlinedAt(location));
	/* An OpenMP body is part of its function, and not a call from it. */
	if (position.inlined_at != NULL &&
	    is_openmp(subprogram_symbol(table,
		subprogram_around(table, LLVMDILocationGetScope(location))))) {
		position.symbol = position.inlined_at->symbol;
		position.inlined_at = position.inlined_at->inlined_at;
	}
	known = position.inlined_at != NULL && is_libc_wrapper(&position) ?
	    position.inlined_at :
	    intern(table, position);
	g_hash_table_insert(table->by_metadata, location, (void *)known);
	return known;
}

const struct position *
position_of_function(struct positions *table, LLVMValueRef function)
{
	LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
	const char *name = ir_name(function);
	size_t length;

	if (subprogram != NULL && !LLVMIsDeclaration(function)) {
		const struct position *known =
		    g_hash_table_lookup(table->by_metadata, subprogram);

		if (known == NULL) {
			known =
			    intern(table, scope_position(table, subprogram));
			g_hash_table_insert(
			    table->by_metadata, subprogram, (void *)known);
		}
		return known;
	}
	const char *file = LLVMGetSourceFileName(table->ir->module, &length);

	return intern(table,
	    (struct position){
		.symbol = intern_text(table, name, strlen(name)),
		.file = intern_text(table, file, length),
		.directory = intern_text(table, "", 0),
		.checksum = intern_text(table, "", 0),
	    });
}

/* NULL unless the instruction has a line of its own. */
static const struct position *
stated_position(struct positions *table, LLVMValueRef instruction)
{
	LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);

	if (location == NULL || LLVMDILocationGetLine(location) == 0)
		return NULL;
	return position_of_location(table, location);
}

/* The nearest line in the function of `scope`, or in any if that is NULL. */
static const struct position *
neighbour_position(struct positions *table, LLVMValueRef instruction,
    const struct position *scope, LLVMValueRef (*step)(LLVMValueRef))
{
	for (int i = 0; i < NEIGHBOURS; i++) {
		if ((instruction = step(instruction)) == NULL)
			break;
		const struct position *near =
		    stated_position(table, instruction);

		if (near != NULL &&
		    (scope == NULL ||
			(near->symbol == scope->symbol &&
			    near->inlined_at == scope->inlined_at)))
			return near;
	}
	return NULL;
}

/* Of the addresses that meet in a phi, the one that `load` itself leads to. */
static LLVMValueRef
next_link(LLVMValueRef phi, LLVMValueRef load)
{
	for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
		LLVMValueRef link = LLVMGetIncomingValue(phi, i);

		if (LLVMIsAGetElementPtrInst(link) &&
		    LLVMGetOperand(link, 0) == load)
			return link;
	}
	return phi;
}

/*
 * A load that the optimiser has merged or moved loses its line, as does the
 * one of `p = p->next` in most loops. The getelementptr that computes its
 * address keeps a line, so that is used.
 */
static const struct position *
address_position(struct positions *table, LLVMValueRef instruction)
{
	if (!LLVMIsALoadInst(instruction))
		return NULL;
	LLVMValueRef address = LLVMGetOperand(instruction, 0);

	if (LLVMIsAPHINode(address))
		address = next_link(address, instruction);
	else if (!LLVMIsAInstruction(address) ||
	    LLVMGetInstructionParent(address) !=
		LLVMGetInstructionParent(instruction))
		return NULL;
	return LLVMIsAGetElementPtrInst(address) ?
	    stated_position(table, address) :
	    NULL;
}

const struct position *
position_of(struct positions *table, LLVMValueRef instruction)
{
	const struct position *found = stated_position(table, instruction);

	if (found != NULL ||
	    (found = address_position(table, instruction)) != NULL)
		return found;
	LLVMValueRef function = IR_FUNCTION_OF(instruction);
	const struct position *scope = position_of_location(
	    table, LLVMInstructionGetDebugLoc(instruction));

	/* Unoptimised code saves its arguments with no location. */
	if (scope == NULL && LLVMIsAStoreInst(instruction) &&
	    LLVMIsAArgument(LLVMGetOperand(instruction, 0)))
		return position_of_function(table, function);
	if ((found = neighbour_position(
		 table, instruction, scope, LLVMGetNextInstruction)) != NULL ||
	    (found = neighbour_position(table, instruction, scope,
		 LLVMGetPreviousInstruction)) != NULL)
		return found;
	return scope != NULL ? scope : position_of_function(table, function);
}

const struct position *
position_of_block(struct positions *table, LLVMBasicBlockRef block)
{
	for (LLVMValueRef at = ir_block_start(block); at != NULL;
	    at = LLVMGetNextInstruction(at)) {
		const struct position *found = stated_position(table, at);

		if (found != NULL)
			return found;
	}
	return position_of_function(table, LLVMGetBasicBlockParent(block));
}
