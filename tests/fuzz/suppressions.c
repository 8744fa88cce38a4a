/* What LeakSanitizer overlooks in the fuzz targets and their replays, and in no other program. */

const char *__lsan_default_suppressions(void);

/* The library leaks a little whenever it gives up on a print format. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libtraceevent\n";
}
