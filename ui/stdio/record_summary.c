#include "ui/stdio/record_summary.h"

#include <inttypes.h>

static double megabytes(uint64_t bytes)
{
	return (double)bytes / (1024 * 1024);
}

static void print_totals(const struct recorder_totals *totals, const struct output_settings *output,
			 const struct log *log)
{
	SCRATCH(line);

	output__printf(&line, "%.3f MB %s", megabytes(totals->file_size),
		       totals->path ? totals->path : "-");
	if (totals->file_samples)
		output__printf(&line, " (%" PRIu64 " samples)", totals->file_samples);
	if (output->compression_level && totals->bytes_after_compression)
		output__printf(&line, ", compressed (original %.3f MB, ratio is %.3f)",
			       megabytes(totals->bytes_before_compression),
			       (double)totals->bytes_before_compression /
				       (double)totals->bytes_after_compression);
	log__note(log, "[ perf record: Woken up %" PRIu64 " times to write data ]",
		  totals->wakeups);
	log__note(log, "[ perf record: Captured and wrote %s ]", output__string(&line));
}

static void warn_of_losses(const struct recorder_totals *totals, const struct log *log)
{
	const uint64_t taken = totals->samples_seen + totals->lost_samples;
	const uint64_t larger = 4 * totals->ring_size / 1024;
	const bool kernel_lost_some = totals->lost_samples > totals->samples_given_up;

	if (totals->lost_samples)
		log__warn(log, "lost %" PRIu64 " of %" PRIu64 " samples (%.2f%%)",
			  totals->lost_samples, taken,
			  100.0 * (double)totals->lost_samples / (double)taken);
	if (kernel_lost_some && totals->rings_had_room)
		log__hint(log, "the kernel dropped them although the rings had room: take fewer "
			       "samples (-F, -c)");
	else if (kernel_lost_some)
		log__hint(log,
			  "use larger rings (-m %" PRIu64
			  "%c), fewer samples (-F, -c) or a real-time "
			  "priority (-r 1)",
			  larger < 1024 ? larger : larger / 1024, larger < 1024 ? 'K' : 'M');
	if (totals->stacks_given_up)
		log__warn(log, "%" PRIu64 " samples kept only the top of their stack",
			  totals->stacks_given_up);
	if (totals->samples_given_up || totals->stacks_given_up)
		log__hint(
			log,
			"the output fell behind: take fewer samples (-F, -c), copy less stack, or "
			"write to a faster place");
}

void record_summary__print(const struct recorder_totals *totals,
			   const struct output_settings *output, const struct log *log)
{
	print_totals(totals, output, log);
	warn_of_losses(totals, log);
}
