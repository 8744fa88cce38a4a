#include "ui/stdio/inspect/dump_sample.h"

#include "ui/stdio/inspect/hardware_text.h"
#include "util/data/machine_facts.h"

#include <inttypes.h>

static void dump_callchain(const struct sample *sample, struct output *out)
{
	output__printf(out, "... FP chain: nr:%" PRIu64 "\n", sample->callchain_count);
	for (uint64_t i = 0; i < sample->callchain_count; i++)
		output__printf(out, "..... %2" PRIu64 ": %016" PRIx64 "\n", i,
			       load_u64(sample->callchain + i * sizeof(uint64_t)));
}

static void dump_branches(const struct sample *sample, struct output *out)
{
	output__printf(out, "... branch stack: nr:%" PRIu64 "\n", sample->branch_count);
	for (uint64_t i = 0; i < sample->branch_count; i++) {
		struct perf_branch_entry branch;

		memcpy(&branch, sample->branches + i * sizeof(branch), sizeof(branch));
		output__printf(out, "..... %2" PRIu64 ": %016llx -> %016llx %u cycles ", i,
			       branch.from, branch.to, (unsigned int)branch.cycles);
		output__printf(out, "%c%c%c%c %x %s %s\n", branch.mispred ? 'M' : ' ',
			       branch.predicted ? 'P' : ' ', branch.abort ? 'A' : ' ',
			       branch.in_tx ? 'T' : ' ', (unsigned int)branch.reserved,
			       branch__type_name(&branch), branch__speculation_name(&branch) ?: "");
	}
}

static void dump_registers(const char *kind, const struct sample_registers *registers,
			   const char *arch, struct output *out)
{
	uint64_t value;

	if (registers->abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	output__printf(out, "... %s regs: mask 0x%" PRIx64 " ABI %s-bit\n", kind, registers->mask,
		       registers->abi == PERF_SAMPLE_REGS_ABI_32 ? "32" : "64");
	for (unsigned int number = 0; number < 64; number++) {
		if (sample_registers__get(registers, number, &value))
			output__printf(out, ".... %-5s 0x%016" PRIx64 "\n",
				       register__name(arch, number).text, value);
	}
}

static void dump_page_size(const char *kind, uint64_t size, struct output *out)
{
	output__printf(out, " .. %s page size: ", kind);
	page_size__print(size, out);
	output__char(out, '\n');
}

static void dump_memory_access(uint64_t type, const struct sample *sample, struct output *out)
{
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		output__printf(out, "... weight: %" PRIu64 ",0x%x,0x%x\n", sample->weight,
			       sample->weight2, sample->weight3);
	else if (type & PERF_SAMPLE_WEIGHT)
		output__printf(out, "... weight: %" PRIu64 "\n", sample->weight);
	if (type & PERF_SAMPLE_DATA_SRC)
		output__printf(out, " . data_src: 0x%" PRIx64 "\n", sample->data_source);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		output__printf(out, " .. phys_addr: 0x%" PRIx64 "\n", sample->physical_address);
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		dump_page_size("data", sample->data_page_size, out);
	if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
		dump_page_size("code", sample->code_page_size, out);
}

static void dump_counters(uint64_t format, const struct sample_counters *counters,
			  struct output *out)
{
	output__text(out, "... sample_read:\n");
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		output__printf(out, "...... time enabled %016" PRIx64 "\n", counters->time_enabled);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		output__printf(out, "...... time running %016" PRIx64 "\n", counters->time_running);
	if (format & PERF_FORMAT_GROUP)
		output__printf(out, ".... group nr %" PRIu64 "\n", counters->count);
	for (uint64_t i = 0; i < counters->count; i++) {
		const uint8_t *value = counters->values + i * counters->stride;
		const uint8_t *id = counters->id_offset ? value + counters->id_offset : NULL;

		output__printf(out, "..... id %016" PRIx64 ", value %016" PRIx64,
			       id ? load_u64(id) : 0, load_u64(value));
		if (id && (format & PERF_FORMAT_LOST))
			output__printf(out, ", lost %" PRIu64, load_u64(id + sizeof(uint64_t)));
		output__char(out, '\n');
	}
}

static void dump_user_stack(const struct record *record, const struct sample *sample,
			    struct output *out)
{
	const size_t offset = sample->stack - record->bytes - sizeof(uint64_t); /* of its size */

	output__printf(out, "... ustack: size %" PRIu64 ", offset 0x%zx\n", sample->stack_size,
		       offset);
}

void dump_sample(const struct recording *recording, const struct record *record,
		 const struct sample *sample, struct output *out)
{
	const uint64_t type = record->event->attr.sample_type;

	output__printf(
		out, "(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64 " addr: %#" PRIx64 "\n",
		record->misc, sample->pid, sample->tid, sample->ip, sample->period, sample->addr);
	if (type & PERF_SAMPLE_CALLCHAIN)
		dump_callchain(sample, out);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		dump_branches(sample, out);
	dump_registers("user", &sample->user_registers, recording->arch, out);
	dump_registers("intr", &sample->interrupt_registers, recording->arch, out);
	if (type & PERF_SAMPLE_STACK_USER)
		dump_user_stack(record, sample, out);
	dump_memory_access(type, sample, out);
	if (type & PERF_SAMPLE_TRANSACTION)
		output__printf(out, "... transaction: %" PRIx64 "\n", sample->transaction);
	if (type & PERF_SAMPLE_READ)
		dump_counters(record->event->attr.read_format, &sample->counters, out);
}
