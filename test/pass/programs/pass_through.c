/* A C frame, with no landing pad, for an exception to pass. */
void
pass_through(void (*function)(void))
{
	function();
}
