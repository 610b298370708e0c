/*
 * The commands, in the order of --help. COMMAND(x) stands for `x_command`,
 * which commands/x.c defines.
 */
COMMAND(record)
COMMAND(stats)
COMMAND(dump)
COMMAND(edges)
COMMAND(calls)
COMMAND(annotate)
COMMAND(cache)
COMMAND(reuse)
COMMAND(objects)
COMMAND(sharing)
COMMAND(history)
COMMAND(diff)
COMMAND(export)
COMMAND(report)
