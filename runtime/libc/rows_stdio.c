/* Streams, and formatted input and output. */
#include <stdio.h>

#include "libc_rows.h"

#define PRINTS(n, ...) {READS_STRING(n), __VA_ARGS__}, .prints = n
#define PRINTS_OUT(n) {READS_STRING(n)}, .prints = n, .effects = LIBC_OUTPUTS
#define ALLOCATES_TEXT FILLS(1, char *), WRITES(1, STORED_STRING)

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
    {"asprintf vasprintf", "i:pp", PRINTS(2, ALLOCATES_TEXT)},
    {"__asprintf_chk __vasprintf_chk", "i:pip", PRINTS(3, ALLOCATES_TEXT)},
    {"scanf vscanf", "i:p", {READS_STRING(1)}, .scans = 1},
    {"fscanf vfscanf", "i:pp", {READS_STRING(2)}, .scans = 2},
    {"sscanf vsscanf", "i:pp", {READS_STRING(1), READS_STRING(2)}, .scans = 2},

    {"puts fputs perror", "?:p", {READS_STRING(1)}, .effects = LIBC_OUTPUTS},
    {"fwrite", "i:piip", {READS(1, GIVEN, 2, 3)}, .effects = LIBC_OUTPUTS},
    {"fread", "i:pii", {WRITES(1, RETURNED, 2)}},
    {"__fread_chk __fread_unlocked_chk", "i:piii", {WRITES(1, RETURNED, 3)}},
    {"gets fgets ctermid", "p:p", {WRITES(1, STRING_AFTER)}},
    {"getline getdelim __getdelim", "i:pp",
	{WRITES_ONE(1, char *), WRITES_ONE(2, size_t),
	    WRITES(1, STORED_STRING)}},
    {"fopen popen", "p:pp", {READS_PATH(1), READS_STRING(2)}},
    {"freopen", "p:ppp", {READS_PATH(1), READS_STRING(2)}},
    {"fdopen", "p:ip", {READS_STRING(2)}},
    {"fgetpos", "i:pp", {FILLS(2, fpos_t)}},
    {"fsetpos", "i:pp", {READS_ONE(2, fpos_t)}},

    /* These touch only the stream. */
    {"fclose pclose fflush fileno feof ferror clearerr rewind fseek fseeko "
     "ftell ftello getc fgetc _IO_getc __uflow __overflow",
	"?:p"},
    {"putc fputc _IO_putc ungetc", "i:ip"}, {"tmpfile", "p:"},

    /* Later calls write to the memory that these are given. */
    {"setbuf setvbuf setbuffer fmemopen open_memstream",
	.effects = LIBC_OPAQUE},
    {0}};
