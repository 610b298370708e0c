#include <string.h>

#include "record/function/calls.h"
#include "record/probe/probe_libc.h"

enum { NONE = -1, RANGES_MAX = 4 };

/* How a range's size follows from arguments `a` and `b`, or from the result. */
enum measure {
	ABSENT,
	/* Known beforehand, so that an overflow is logged before it happens. */
	GIVEN,	  /* a */
	STRING,	  /* the string a with its NUL, up to b */
	APPENDED, /* the same and a NUL, from the end of the string there */
	COMPARED, /* the first two arguments until they differ, up to b */
	CASE_COMPARED,
	/* Known afterwards. */
	RETURNED,	/* the result, times a, up to b */
	RETURNED_NUL,	/* one more than the result, up to b */
	FOUND,		/* through the result; else b, or the whole string */
	FOUND_FROM_END, /* from the result, or else the start, up to b */
	MATCHED,	/* through the string a at the result, or the whole */
	MATCHED_BYTES,	/* through a bytes at the result; else b */
	COPIED,		/* from the first argument to the result; else b */
	PARSED,		/* through the byte whose address is at a, if given */
	POINTER,	/* one pointer, if there is a place for it */
	CUT,	 /* the result's NUL, if the pointer at a is just past it */
	PRINTED, /* RETURNED_NUL, of the string whose address is there */
	LINE	 /* the string that was returned */
};

struct range {
	enum mt_kind kind;
	signed char pointer; /* An argument, or NONE for the result. */
	enum measure measure;
	signed char a, b;
};

#define READS(...) {MT_LOAD, __VA_ARGS__}
#define WRITES(...) {MT_STORE, __VA_ARGS__}
#define READS_STRING(n) READS(n, STRING, n, NONE)
#define READS_TOKEN READS(NONE, LINE, NONE, NONE)
#define WRITES_POINTER(n) WRITES(n, POINTER, NONE, NONE)

static const struct routine {
	const char *names, *signature;
	struct range ranges[RANGES_MAX];
	signed char format; /* The argument that is one; never the first. */
} routines[] = {
    {"strlen", "i:p", {READS(0, RETURNED_NUL, NONE, NONE)}, 0},
    {"strnlen", "i:pi", {READS(0, RETURNED_NUL, NONE, 1)}, 0},
    {"strcpy stpcpy __strcpy_chk __stpcpy_chk", "p:pp",
	{READS_STRING(1), WRITES(0, STRING, 1, NONE)}, 0},
    {"strncpy stpncpy __strncpy_chk __stpncpy_chk", "p:ppi",
	{READS(1, STRING, 1, 2), WRITES(0, GIVEN, 2, NONE)}, 0},
    {"strlcpy __strlcpy_chk", "i:ppi",
	{READS_STRING(1), WRITES(0, STRING, 1, 2)}, 0},
    {"strcat __strcat_chk", "p:pp",
	{READS_STRING(0), READS_STRING(1), WRITES(0, APPENDED, 1, NONE)}, 0},
    {"strncat __strncat_chk", "p:ppi",
	{READS_STRING(0), READS(1, STRING, 1, 2), WRITES(0, APPENDED, 1, 2)},
	0},
    {"strcmp strcoll strverscmp", "i:pp",
	{READS(0, COMPARED, NONE, NONE), READS(1, COMPARED, NONE, NONE)}, 0},
    {"strncmp", "i:ppi",
	{READS(0, COMPARED, NONE, 2), READS(1, COMPARED, NONE, 2)}, 0},
    {"strcasecmp", "i:pp",
	{READS(0, CASE_COMPARED, NONE, NONE),
	    READS(1, CASE_COMPARED, NONE, NONE)},
	0},
    {"strncasecmp", "i:ppi",
	{READS(0, CASE_COMPARED, NONE, 2), READS(1, CASE_COMPARED, NONE, 2)},
	0},
    {"memcmp bcmp", "i:ppi",
	{READS(0, GIVEN, 2, NONE), READS(1, GIVEN, 2, NONE)}, 0},
    {"strchr strchrnul index rawmemchr", "p:pi", {READS(0, FOUND, NONE, NONE)},
	0},
    {"strrchr rindex", "p:pi", {READS_STRING(0)}, 0},
    {"memchr", "p:pii", {READS(0, FOUND, NONE, 2)}, 0},
    {"memrchr", "p:pii", {READS(0, FOUND_FROM_END, NONE, 2)}, 0},
    {"strpbrk", "p:pp", {READS_STRING(1), READS(0, FOUND, NONE, NONE)}, 0},
    {"strspn strcspn", "i:pp",
	{READS_STRING(1), READS(0, RETURNED_NUL, NONE, NONE)}, 0},
    {"strstr strcasestr", "p:pp", {READS_STRING(1), READS(0, MATCHED, 1, NONE)},
	0},
    {"memmem", "p:pipi",
	{READS(2, GIVEN, 3, NONE), READS(0, MATCHED_BYTES, 3, 1)}, 0},
    {"memccpy", "p:ppii",
	{READS(1, COPIED, NONE, 3), WRITES(0, COPIED, NONE, 3)}, 0},
    {"strtol strtoll strtoul strtoull strtoq strtouq strtoimax strtoumax strtof strtod strtold __isoc23_strto*",
	"?:pp", {READS(0, PARSED, 1, NONE), WRITES_POINTER(1)}, 0},
    {"strtok", "p:pp", {READS_STRING(1), READS_TOKEN}, 0},
    {"strtok_r __strtok_r", "p:ppp",
	{READS_STRING(1), READS_TOKEN, WRITES(NONE, CUT, 2, NONE),
	    WRITES_POINTER(2)},
	0},
    {"strsep", "p:pp",
	{READS_STRING(1), READS_TOKEN, WRITES(NONE, CUT, 0, NONE),
	    WRITES_POINTER(0)},
	0},
    {"strxfrm", "i:ppi", {READS_STRING(1), WRITES(0, RETURNED_NUL, NONE, 2)},
	0},
    {"strdup", "p:p", {READS_STRING(0), WRITES(NONE, LINE, NONE, NONE)}, 0},
    {"strndup", "p:pi",
	{READS(0, STRING, 0, 1), WRITES(NONE, LINE, NONE, NONE)}, 0},
    {"strftime", "i:pip", {READS_STRING(2), WRITES(0, RETURNED_NUL, NONE, 1)},
	0},
    {"sprintf vsprintf", "i:pp",
	{READS_STRING(1), WRITES(0, RETURNED_NUL, NONE, NONE)}, 1},
    {"snprintf vsnprintf", "i:pip",
	{READS_STRING(2), WRITES(0, RETURNED_NUL, NONE, 1)}, 2},
    {"__sprintf_chk __vsprintf_chk", "i:piip",
	{READS_STRING(3), WRITES(0, RETURNED_NUL, NONE, NONE)}, 3},
    {"__snprintf_chk __vsnprintf_chk", "i:piiip",
	{READS_STRING(4), WRITES(0, RETURNED_NUL, NONE, 1)}, 4},
    {"asprintf vasprintf", "i:pp",
	{READS_STRING(1), WRITES_POINTER(0), WRITES(0, PRINTED, NONE, NONE)},
	1},
    {"__asprintf_chk __vasprintf_chk", "i:pip",
	{READS_STRING(2), WRITES_POINTER(0), WRITES(0, PRINTED, NONE, NONE)},
	2},
    {"read pread pread64 recv recvfrom __read_chk __pread_chk __pread64_chk "
     "__recv_chk __recvfrom_chk",
	"i:ipi", {WRITES(1, RETURNED, NONE, 2)}, 0},
    {"fread fread_unlocked", "i:pii", {WRITES(0, RETURNED, 1, NONE)}, 0},
    {"__fread_chk __fread_unlocked_chk", "i:piii",
	{WRITES(0, RETURNED, 2, NONE)}, 0},
    {"fgets fgets_unlocked __fgets_chk __fgets_unlocked_chk", "p:p",
	{WRITES(0, LINE, NONE, NONE)}, 0},
};

/* One that is defined here is traced like any other function. */
static const struct routine *
routine_of(LLVMValueRef call)
{
	const char *name = ir_callee_name(call);

	if (*name == '\0' ||
	    (!LLVMIsDeclaration(LLVMGetCalledValue(call)) &&
		LLVMGetLinkage(LLVMGetCalledValue(call)) !=
		    LLVMAvailableExternallyLinkage))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(routines); i++)
		if (name_is_among(name, routines[i].names) &&
		    call_fits(call, routines[i].signature))
			return &routines[i];
	return NULL;
}

bool
libc_is_probed(LLVMValueRef call)
{
	return routine_of(call) != NULL;
}

LLVMValueRef
build_string_size(struct ir *ir, LLVMValueRef string, LLVMValueRef limit)
{
	LLVMTypeRef types[] = {ir->ptr, ir->i64};

	return ir_call(ir,
	    ir_declare(ir, "__mtcc_string_size", ir->i64, types, 2),
	    (LLVMValueRef[]){
		string, limit != NULL ? limit : ir_i64(ir, UINT64_MAX)});
}

static LLVMValueRef
compared_size(
    struct ir *ir, LLVMValueRef call, LLVMValueRef limit, bool ignores_case)
{
	LLVMTypeRef types[] = {ir->ptr, ir->ptr, ir->i64, ir->i64};

	return ir_call(ir,
	    ir_declare(ir, "__mtcc_compared_size", ir->i64, types, 4),
	    (LLVMValueRef[]){LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
		limit != NULL ? limit : ir_i64(ir, UINT64_MAX),
		ir_i64(ir, ignores_case)});
}

static LLVMValueRef
arithmetic(struct ir *ir, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
	return ir_own(ir,
	    LLVMBuildBinOp(
		ir->builder, opcode, ir_to_i64(ir, a), ir_to_i64(ir, b), ""));
}

static LLVMValueRef
plus(struct ir *ir, LLVMValueRef value, int64_t number)
{
	return arithmetic(ir, LLVMAdd, value, ir_i64(ir, number));
}

static LLVMValueRef
compare(
    struct ir *ir, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b)
{
	return LLVMBuildICmp(ir->builder, predicate, a,
	    b != NULL ? b : LLVMConstNull(LLVMTypeOf(a)), "");
}

/* A negative result is a failure, which touches nothing. */
static LLVMValueRef
returned_size(
    struct ir *ir, LLVMValueRef call, LLVMValueRef size, LLVMValueRef limit)
{
	if (limit != NULL)
		size = ir_select(
		    ir, compare(ir, LLVMIntULT, size, limit), size, limit);
	return ir_select(
	    ir, compare(ir, LLVMIntSLT, call, NULL), ir_i64(ir, 0), size);
}

/* The string is measured only if the search failed, to stay as fast as it. */
static LLVMValueRef
searched_size(struct ir *ir, LLVMValueRef call, LLVMValueRef match_size,
    LLVMValueRef limit)
{
	LLVMValueRef start = LLVMGetOperand(call, 0);
	LLVMValueRef missed = compare(ir, LLVMIntEQ, call, NULL);

	if (limit == NULL)
		limit = build_string_size(ir,
		    ir_select(ir, missed, start, LLVMConstNull(ir->ptr)), NULL);
	return ir_select(ir, missed, limit,
	    arithmetic(
		ir, LLVMAdd, arithmetic(ir, LLVMSub, call, start), match_size));
}

/* strncat() adds a NUL if it has not copied one, and reads no further. */
static LLVMValueRef
appended_size(struct ir *ir, LLVMValueRef string, LLVMValueRef limit)
{
	LLVMTypeRef types[] = {ir->ptr, ir->i64};

	return plus(ir,
	    ir_call(ir,
		ir_declare(ir, "__mtcc_string_length", ir->i64, types, 2),
		(LLVMValueRef[]){string, limit}),
	    1);
}

static LLVMValueRef
zero_if_null(struct ir *ir, LLVMValueRef pointer, LLVMValueRef size)
{
	return ir_select(
	    ir, compare(ir, LLVMIntEQ, pointer, NULL), ir_i64(ir, 0), size);
}

/* The pointer that a call has left at `place`, or NULL if that is. */
static LLVMValueRef
pointer_at(struct ir *ir, LLVMValueRef place)
{
	return ir_call(ir,
	    ir_declare(ir, "__mtcc_string_at", ir->ptr, &ir->ptr, 1), &place);
}

static LLVMValueRef
cut_size(
    struct ir *ir, LLVMValueRef token, LLVMValueRef place, LLVMValueRef *start)
{
	LLVMValueRef end =
	    arithmetic(ir, LLVMAdd, token, build_string_size(ir, token, NULL));

	*start = plus(ir, end, -1);
	return zero_if_null(ir, token,
	    ir_select(ir,
		compare(
		    ir, LLVMIntEQ, ir_to_i64(ir, pointer_at(ir, place)), end),
		ir_i64(ir, 1), ir_i64(ir, 0)));
}

/* Returns the size, and may move *start. */
static LLVMValueRef
measure_range(struct ir *ir, LLVMValueRef call, const struct range *range,
    LLVMValueRef *start)
{
	LLVMValueRef a =
	    range->a == NONE ? NULL : LLVMGetOperand(call, range->a);
	LLVMValueRef b = range->b == NONE ?
	    NULL :
	    ir_to_i64(ir, LLVMGetOperand(call, range->b));
	LLVMValueRef end;

	switch (range->measure) {
	case STRING:
		return build_string_size(ir, a, b);
	case APPENDED:
		*start = plus(ir,
		    arithmetic(ir, LLVMAdd, *start,
			build_string_size(ir, *start, NULL)),
		    -1);
		return b == NULL ? build_string_size(ir, a, NULL) :
				   appended_size(ir, a, b);
	case COMPARED:
	case CASE_COMPARED:
		return compared_size(
		    ir, call, b, range->measure == CASE_COMPARED);
	case RETURNED:
		return returned_size(ir, call,
		    a == NULL ? ir_to_i64(ir, call) :
				arithmetic(ir, LLVMMul, call, a),
		    b);
	case RETURNED_NUL:
		return returned_size(ir, call, plus(ir, call, 1), b);
	case FOUND:
		return searched_size(ir, call, ir_i64(ir, 1), b);
	case FOUND_FROM_END:
		end = arithmetic(ir, LLVMAdd, *start, b);
		*start = ir_select(
		    ir, compare(ir, LLVMIntEQ, call, NULL), *start, call);
		return arithmetic(ir, LLVMSub, end, *start);
	case MATCHED:
		return searched_size(ir, call,
		    plus(ir, build_string_size(ir, a, NULL), -1), NULL);
	case MATCHED_BYTES:
		return searched_size(ir, call, a, b);
	case COPIED:
		return searched_size(ir, call, ir_i64(ir, 0), b);
	case PARSED:
		return zero_if_null(ir, a,
		    plus(ir, arithmetic(ir, LLVMSub, pointer_at(ir, a), *start),
			1));
	case POINTER:
		return zero_if_null(ir, *start, ir_i64(ir, sizeof(void *)));
	case CUT:
		return cut_size(ir, call, a, start);
	case PRINTED:
		*start = pointer_at(ir, *start);
		return returned_size(ir, call, plus(ir, call, 1), NULL);
	case LINE:
		return build_string_size(ir, call, NULL);
	default:
		return ir_to_i64(ir, a);
	}
}

static void
note_range(const struct probe *probe, LLVMValueRef before, enum mt_kind kind,
    LLVMValueRef start, LLVMValueRef size)
{
	struct plan_site site =
	    traced_site(probe->traced, kind, probe->instruction);

	note_event(probe->traced, before, &site, start, size);
}

/* The text of a constant format, or "". */
static const char *
format_text(LLVMValueRef pointer)
{
	size_t length;

	if (!LLVMIsAGlobalVariable(pointer) || !LLVMIsGlobalConstant(pointer) ||
	    LLVMIsDeclaration(pointer))
		return "";
	LLVMValueRef data =
	    LLVMIsAConstantDataArray(LLVMGetInitializer(pointer));

	if (data == NULL || !LLVMIsConstantString(data))
		return "";
	const char *text = LLVMGetAsString(data, &length);

	return memchr(text, '\0', length) != NULL && strchr(text, '$') == NULL ?
	    text :
	    "";
}

/* Notes the strings that a constant format's %s and %.Ns conversions read. */
static void
note_formatted(const struct probe *probe, unsigned argument)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;
	const char *at = format_text(LLVMGetOperand(call, argument++));
	unsigned count = LLVMGetNumArgOperands(call);

	if (!LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call)))
		return;
	ir_before(ir, call);
	while ((at = strchr(at, '%')) != NULL && argument < count) {
		size_t length = strspn(++at, "0123456789 #'*+-.ILhjlqtz");
		const char *dot = memchr(at, '.', length);
		LLVMValueRef limit = NULL;

		for (; length > 0; length--)
			argument += *at++ == '*';
		char conversion = *at;

		at += conversion != '\0';
		if (strchr("%m", conversion) != NULL || argument >= count)
			continue;
		LLVMValueRef string = LLVMGetOperand(call, argument++);

		if (conversion != 's' || at[-2] == 'l' ||
		    LLVMTypeOf(string) != ir->ptr)
			continue;
		if (dot != NULL && dot[1] != '*')
			limit = ir_i64(ir, g_ascii_strtoull(dot + 1, NULL, 10));
		else if (dot != NULL &&
		    LLVMTypeOf(LLVMGetOperand(call, argument - 2)) == ir->i32)
			limit =
			    ir_to_i64(ir, LLVMGetOperand(call, argument - 2));
		note_range(probe, call, MT_LOAD, string,
		    build_string_size(ir, string, limit));
	}
}

static bool
same_size(const struct range *x, const struct range *y)
{
	return x->measure == y->measure && x->a == y->a && x->b == y->b;
}

void
probe_libc(const struct probe *probe)
{
	LLVMValueRef call = probe->instruction, size = NULL;
	const struct routine *routine =
	    probe->kinds & MT_TRACE_LIBC ? routine_of(call) : NULL;

	for (unsigned i = 0; routine != NULL && i < RANGES_MAX; i++) {
		const struct range *range = &routine->ranges[i];
		LLVMValueRef before =
		    range->measure < RETURNED ? call : probe->next;

		if (range->measure == ABSENT || before == NULL)
			break;
		LLVMValueRef start = range->pointer == NONE ?
		    call :
		    LLVMGetOperand(call, range->pointer);

		ir_before(probe->ir, before);
		if (i == 0 || !same_size(range, range - 1))
			size = measure_range(probe->ir, call, range, &start);
		note_range(probe, before, range->kind, start, size);
	}
	if (routine != NULL && routine->format != 0)
		note_formatted(probe, routine->format);
}
