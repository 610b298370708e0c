/*
 * The commands, grouped by purpose as --help shows them. COMMAND(x) stands for
 * `x_command`, which commands/x.c defines and man/mttrace-x.1 describes.
 */
HEADING("Get an overview")
COMMAND(stats)
COMMAND(report)

HEADING("See what ran")
COMMAND(calls)
COMMAND(annotate)
COMMAND(edges)
COMMAND(loops)

HEADING("Make it faster")
COMMAND(cache)
COMMAND(objects)
COMMAND(heap)
COMMAND(reuse)
COMMAND(sharing)
COMMAND(layout)
COMMAND(compare)
COMMAND(locks)

HEADING("Find a bug")
COMMAND(check)
COMMAND(debug)
COMMAND(history)
COMMAND(diff)
COMMAND(dump)

HEADING("Keep and convert traces")
COMMAND(record)
COMMAND(export)
