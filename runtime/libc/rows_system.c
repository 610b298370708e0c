/* Files, sockets, time, and the rest of the system's interface. */
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <termios.h>
#include <time.h>
#include <utime.h>

#include "libc_rows.h"

/* The kernel refuses a bad pointer, so nothing is logged before it agrees. */
#define TAKES(n, type) READS(n, ON_SUCCESS, .unit = UNIT(type))
#define WRITES_ADDRESS(n) \
	WRITES(n, SOCKET_ADDRESS, (n) + 1), FILLS((n) + 1, int)
#define OUTPUTS .effects = (LIBC_OUTPUTS | LIBC_WAKES)

const struct libc_function libc_system[] = {
    {"read recv", "i:ipi", {WRITES(2, RETURNED, 0, 3)}, WAITS},
    {"pread pread64", "i:ipi", {WRITES(2, RETURNED, 0, 3)}},
    {"readv", "i:ipi", {WRITES(2, VECTORS, 3)}, WAITS},
    {"preadv preadv2 preadv64 preadv64v2", "i:ipi", {WRITES(2, VECTORS, 3)}},
    {"write pwrite send pwrite64", "i:ipi", {READS(2, RETURNED)}, OUTPUTS},
    {"writev pwritev pwritev2 pwritev64 pwritev64v2", "i:ipi",
	{READS(2, VECTORS, 3)}, OUTPUTS},
    {"eventfd_read", "i:ip", {FILLS(2, uint64_t)}, WAITS},
    {"mq_receive mq_timedreceive", "i:ipip",
	{WRITES(2, RETURNED), FILLS(4, unsigned)}, WAITS},
    {"mq_send mq_timedsend", "i:ipi", {READS(2, ON_SUCCESS, 3)}, OUTPUTS},
    {"flock lockf lockf64", "i:ii", WAITS},
    {"getrandom", "i:pii", {WRITES(1, RETURNED)}},
    {"getentropy", "i:pi", {WRITES(1, ON_SUCCESS, 2)}},
    {"pipe pipe2", "i:p", {FILLS(1, int[2])}},

    {"open open64 __open_2 __open64_2 creat creat64 access eaccess euidaccess "
     "unlink remove mkdir rmdir mkfifo chdir chroot chmod chown lchown "
     "truncate truncate64 pathconf shm_open shm_unlink",
	"i:p", {READS_PATH(1)}},
    {"openat openat64 __openat_2 __openat64_2 faccessat unlinkat mkdirat "
     "fchmodat fchownat",
	"i:ip", {READS_PATH(2)}},
    {"rename link symlink", "i:pp", {READS_PATH(1), READS_PATH(2)}},
    {"renameat linkat", "i:ipip", {READS_PATH(2), READS_PATH(4)}},
    {"stat lstat stat64 lstat64", "i:pp",
	{READS_PATH(1), FILLS(2, struct stat)}},
    {"fstat fstat64", "i:ip", {FILLS(2, struct stat)}},
    {"__xstat __lxstat __xstat64 __lxstat64", "i:ipp",
	{READS_PATH(2), FILLS(3, struct stat)}},
    {"__fxstat __fxstat64", "i:iip", {FILLS(3, struct stat)}},
    {"fstatat fstatat64", "i:ipp", {READS_PATH(2), FILLS(3, struct stat)}},
    {"statfs statfs64", "i:pp", {READS_PATH(1), FILLS(2, struct statfs)}},
    {"fstatfs fstatfs64", "i:ip", {FILLS(2, struct statfs)}},
    {"statvfs statvfs64", "i:pp", {READS_PATH(1), FILLS(2, struct statvfs)}},
    {"fstatvfs fstatvfs64", "i:ip", {FILLS(2, struct statvfs)}},
    {"utime", "i:pp", {READS_PATH(1), TAKES(2, struct utimbuf)}},
    {"utimes", "i:pp", {READS_PATH(1), TAKES(2, struct timeval[2])}},
    {"utimensat", "i:ipp", {READS_PATH(2), TAKES(3, struct timespec[2])}},
    {"readlink", "i:ppi", {READS_PATH(1), WRITES(2, RETURNED)}},
    {"readlinkat", "i:ippi", {READS_PATH(2), WRITES(3, RETURNED)}},
    {"realpath canonicalize_file_name", "p:p",
	{READS_PATH(1), WRITES(RESULT, STRING_AFTER)}, HANDS_OVER},
    {"getcwd", "p:pi", {WRITES(RESULT, STRING_AFTER)}, HANDS_OVER},
    {"get_current_dir_name", "p:", {WRITES(RESULT, STRING_AFTER)}, HANDS_OVER},
    {"mkstemp mkstemps mkostemp mkdtemp mkstemp64 mkstemps64 mkostemp64", "?:p",
	{READS_STRING(1), WRITES(1, STRING_AFTER)}},
    {"opendir", "p:p", {READS_PATH(1)}, HANDS_OVER},
    {"fdopendir", "p:i", HANDS_OVER},
    {"readdir readdir64", "p:p", {WRITES(RESULT, DIRECTORY_ENTRY)}},
    {"closedir rewinddir dirfd", "?:p"},
    {"glob glob64", "i:pipp", {READS_STRING(1)},
	.effects = LIBC_OPAQUE | LIBC_HANDS_OVER},
    {"globfree globfree64 fcntl fcntl64 ioctl prctl mincore sigaltstack "
     "backtrace dladdr getopt getopt_long getopt_long_only",
	.effects = LIBC_OPAQUE},
    {"tcgetattr", "i:ip", {FILLS(2, struct termios)}},
    {"tcsetattr", "i:iip", {TAKES(3, struct termios)}},

    {"bind connect", "i:ipi", {READS(2, ON_SUCCESS, 3)}},
    {"accept accept4", "i:ipp", {WRITES_ADDRESS(2)}, WAITS},
    {"getsockname getpeername", "i:ipp", {WRITES_ADDRESS(2)}},
    {"socketpair", "i:iiip", {FILLS(4, int[2])}},
    {"setsockopt", "i:iiipi", {READS(4, ON_SUCCESS, 5)}},
    {"getsockopt", "i:iiipp", {WRITES_ADDRESS(4)}},
    {"sendto", "i:ipiipi", {READS(2, RETURNED), READS(5, ON_SUCCESS, 6)},
	OUTPUTS},
    {"recvfrom", "i:ipiipp", {WRITES(2, RETURNED, 0, 3), WRITES_ADDRESS(5)},
	WAITS},
    {"__recvfrom_chk", "i:ipiiipp",
	{WRITES(2, RETURNED, 0, 3), WRITES_ADDRESS(6)}, WAITS},
    {"sendmsg", "i:ipi", {READS(2, MESSAGE)}, OUTPUTS},
    {"recvmsg", "i:ipi", {WRITES(2, MESSAGE)},
	.effects = LIBC_WAITS | LIBC_OPAQUE},
    {"inet_ntop", "p:ippi", {WRITES(3, STRING_AFTER)}},
    {"inet_pton", "i:ipp", {READS_STRING(2)}, .effects = LIBC_OPAQUE},
    {"inet_addr gethostbyname", "?:p", {READS_STRING(1)}},
    {"getaddrinfo", "i:pppp",
	{READS_STRING(1), READS_STRING(2), FILLS(4, void *)}, HANDS_OVER},
    {"freeaddrinfo", "?:p"},
    {"poll ppoll", "i:pi",
	{READS(1, ON_SUCCESS, 2, .unit = sizeof(struct pollfd)),
	    WRITES(1, ON_SUCCESS, 2, .unit = sizeof(struct pollfd))},
	WAITS},
    {"select pselect", .effects = LIBC_WAITS | LIBC_OPAQUE},
    {"epoll_ctl", "i:iiip", {TAKES(4, struct epoll_event)}},
    {"epoll_wait epoll_pwait epoll_pwait2", "i:ipi",
	{WRITES(2, RETURNED, .unit = UNIT(struct epoll_event))}, WAITS},

    {"time", "i:p", {FILLS(1, time_t)}},
    {"gettimeofday", "i:pp",
	{FILLS(1, struct timeval), FILLS(2, struct timezone)}},
    {"clock_gettime clock_getres", "i:ip", {FILLS(2, struct timespec)}},
    {"timespec_get", "i:pi", {FILLS(1, struct timespec)}},
    {"times", "i:p", {FILLS(1, struct tms)}},
    {"getitimer", "i:ip", {FILLS(2, struct itimerval)}},
    {"setitimer", "i:ipp",
	{TAKES(2, struct itimerval), FILLS(3, struct itimerval)}},
    {"localtime gmtime", "p:p",
	{READS_ONE(1, time_t), FILLS(RESULT, struct tm)},
	RETURNS_STATIC("(time)", sizeof(struct tm))},
    {"localtime_r gmtime_r", "p:pp",
	{READS_ONE(1, time_t), FILLS(2, struct tm)}},
    {"ctime ctime_r", "p:p",
	{READS_ONE(1, time_t), WRITES(RESULT, STRING_AFTER)}},
    {"asctime asctime_r", "p:p",
	{READS_ONE(1, struct tm), WRITES(RESULT, STRING_AFTER)}},
    {"mktime timegm", "i:p", {READS_ONE(1, struct tm), FILLS(1, struct tm)}},
    {"strftime", "i:pipp",
	{READS_STRING(3), READS_ONE(4, struct tm),
	    WRITES(1, RETURNED_NUL, 0, 2)}},
    {"strptime", "p:ppp", {READS_STRING(1), READS_STRING(2)},
	.effects = LIBC_OPAQUE},
    {"nanosleep", "i:pp", {TAKES(1, struct timespec)},
	.effects = LIBC_WAITS | LIBC_OPAQUE},

    {"getenv secure_getenv unsetenv putenv getpwnam getgrnam", "?:p",
	{READS_STRING(1)}},
    {"getpwuid getgrgid", "p:i"}, {"tzset", "?:"},
    {"system", "i:p", {READS_STRING(1)}},
    {"setenv", "i:ppi", {READS_STRING(1), READS_STRING(2)}},
    {"uname", "i:p", {FILLS(1, struct utsname)}},
    {"gethostname getlogin_r", "i:pi", {WRITES(1, STRING_AFTER)}},
    {"sysinfo", "i:p", {FILLS(1, struct sysinfo)}},
    {"sched_getaffinity", "i:iip", {WRITES(3, ON_SUCCESS, 2)}},
    {"sched_setaffinity", "i:iip", {READS(3, ON_SUCCESS, 2)}},
    {"getrlimit getrlimit64", "i:ip", {FILLS(2, struct rlimit)}},
    {"setrlimit setrlimit64", "i:ip", {TAKES(2, struct rlimit)}},
    {"getrusage", "i:ip", {FILLS(2, struct rusage)}},
    {"sigemptyset sigfillset", "i:p", {FILLS(1, sigset_t)}},
    {"sigaddset sigdelset", "i:pi", {TAKES(1, sigset_t), FILLS(1, sigset_t)}},
    {"sigismember", "i:pi", {TAKES(1, sigset_t)}},
    {"sigprocmask pthread_sigmask", "i:ipp",
	{TAKES(2, sigset_t), FILLS(3, sigset_t)}},
    {"sigaction", "i:ipp",
	{TAKES(2, struct sigaction), FILLS(3, struct sigaction)}},
    {"wait", "i:p", {FILLS(1, int)}, WAITS},
    {"waitpid", "i:ip", {FILLS(2, int)}, WAITS},
    {"wait4", "i:ipip", {FILLS(2, int), FILLS(4, struct rusage)}, WAITS},
    {"waitid", "i:iip", {FILLS(3, siginfo_t)}, WAITS}, {0}};
