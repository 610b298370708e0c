/* Links only because code generation drops each mention of these, even at -O0.
 */
extern int absent, absent_array[4];

int cell;

int
main(int argc, char **argv)
{
	(void)absent;
	(void)absent_array[argc];
	if (__builtin_constant_p(argc))
		absent = 1;
	if (__builtin_object_size(argv[0], 0) != (unsigned long)-1)
		absent_array[argc] = 1;
	return cell;
}
