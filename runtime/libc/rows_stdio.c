/* Streams, and formatted input and output. */
#include <stdio.h>

#include "libc_rows.h"

#define PRINTS(n, ...) {READS_STRING(n), __VA_ARGS__}, .prints = n
#define PRINTS_OUT(n) {READS_STRING(n)}, .prints = (n), .effects = LIBC_OUTPUTS
#define ALLOCATES_TEXT FILLS(1, char *), WRITES(1, STORED_STRING)
#define INPUTS .effects = (LIBC_WAITS | LIBC_HANDS_OVER)

const struct libc_function libc_stdio[] = {
    {"printf vprintf", "i:p", PRINTS_OUT(1)},
    {"fprintf vfprintf dprintf vdprintf syslog vsyslog __printf_chk "
     "__vprintf_chk",
	"?:?p", PRINTS_OUT(2)},
    {"__fprintf_chk __vfprintf_chk __dprintf_chk __vdprintf_chk __syslog_chk "
     "__vsyslog_chk",
	"?:?ip", PRINTS_OUT(3)},
    {"sprintf vsprintf", "i:pp", PRINTS(2, WRITES(1, RETURNED_NUL))},
    {"__sprintf_chk __vsprintf_chk", "i:piip",
	PRINTS(4, WRITES(1, RETURNED_NUL))},
    {"snprintf vsnprintf", "i:pip", PRINTS(3, WRITES(1, RETURNED_NUL, 0, 2))},
    {"__snprintf_chk __vsnprintf_chk", "i:piiip",
	PRINTS(5, WRITES(1, RETURNED_NUL, 0, 2))},
    {"asprintf vasprintf", "i:pp", PRINTS(2, ALLOCATES_TEXT), HANDS_OVER},
    {"__asprintf_chk __vasprintf_chk", "i:pip", PRINTS(3, ALLOCATES_TEXT),
	HANDS_OVER},
    {"scanf", "i:p", {READS_STRING(1)}, .scans = 1, INPUTS},
    {"fscanf", "i:pp", {READS_STRING(2)}, .scans = 2, INPUTS},
    {"sscanf", "i:pp", {READS_STRING(1), READS_STRING(2)}, .scans = 2,
	HANDS_OVER},
    {"vscanf", "i:p", {READS_STRING(1)}, .effects = LIBC_OPAQUE | LIBC_WAITS},
    {"vfscanf", "i:pp", {READS_STRING(2)}, .effects = LIBC_OPAQUE | LIBC_WAITS},
    {"vsscanf", "i:pp", {READS_STRING(1), READS_STRING(2)},
	.effects = LIBC_OPAQUE},
    {"warn warnx vwarn vwarnx", "?:p", PRINTS_OUT(1)},
    {"err errx verr verrx", "?:ip", PRINTS_OUT(2)},
    {"error", "?:iip", PRINTS_OUT(3)},
    {"__assert_fail", "?:ppip", .effects = LIBC_OUTPUTS},

    {"puts fputs perror fputs_unlocked", "?:p", {READS_STRING(1)},
	.effects = LIBC_OUTPUTS},
    {"fwrite fwrite_unlocked", "i:piip", {READS(1, GIVEN, 2, 3)},
	.effects = LIBC_OUTPUTS},
    {"fread fread_unlocked", "i:pii", {WRITES(1, RETURNED, 2)}, WAITS},
    {"__fread_chk __fread_unlocked_chk", "i:piii", {WRITES(1, RETURNED, 3)},
	WAITS},
    {"gets fgets fgets_unlocked", "p:p", {WRITES(1, STRING_AFTER)}, WAITS},
    {"ctermid", "p:p", {WRITES(1, STRING_AFTER)}},
    {"getline getdelim __getdelim", "i:pp",
	{WRITES_ONE(1, char *), WRITES_ONE(2, size_t),
	    WRITES(1, STORED_STRING)},
	INPUTS},
    {"fopen popen fopen64", "p:pp", {READS_PATH(1), READS_STRING(2)},
	HANDS_OVER},
    {"freopen freopen64", "p:ppp", {READS_PATH(1), READS_STRING(2)}},
    {"fdopen", "p:ip", {READS_STRING(2)}, HANDS_OVER},
    {"tmpfile tmpfile64", "p:", HANDS_OVER},
    {"fgetpos fgetpos64", "i:pp", {FILLS(2, fpos_t)}},
    {"fsetpos fsetpos64", "i:pp", {READS_ONE(2, fpos_t)}},

    /* These touch only the stream. */
    {"fclose fflush __overflow fflush_unlocked", "?:p", .effects = LIBC_WAKES},
    {"fileno feof ferror clearerr rewind fseek fseeko ftell ftello setlinebuf "
     "__fpending __freading fseeko64 ftello64 fileno_unlocked feof_unlocked "
     "ferror_unlocked clearerr_unlocked",
	"?:p"},
    {"pclose getc fgetc _IO_getc __uflow getc_unlocked fgetc_unlocked", "i:p",
	WAITS},
    {"getchar getchar_unlocked", "i:", WAITS},
    {"putchar putchar_unlocked", "i:i"},
    {"putc fputc _IO_putc ungetc putc_unlocked fputc_unlocked", "i:ip"},

    /* Later calls write to the memory that these are given. */
    {"setbuf setvbuf setbuffer", .effects = LIBC_OPAQUE},
    {"fmemopen open_memstream", .effects = LIBC_OPAQUE | LIBC_HANDS_OVER},

    {"_ZNSt8ios_base4InitC1Ev _ZNSt8ios_base4InitD1Ev", "?:p"},

    /* The output streams of C++, which may be of the program's own classes. */
    {"_ZSt16__ostream_insertIc* _ZNSo5writeEPKcl", "p:ppi",
	{READS(2, GIVEN, 3)}, .effects = LIBC_OPAQUE},
    {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "p:pp",
	{READS_STRING(2)}, .effects = LIBC_OPAQUE},
    {"_ZNSo* _ZStls* _ZSt4endl*", .effects = LIBC_OPAQUE}, {0}};
