#include "util/capture/bpf/wait_probe.h"

#include "util/base/cursor.h"
#include "util/capture/bpf/loader.h"
#include "util/capture/waits/causes.h"
#include "util/unwind/unwind_arch.h"

#include <elf.h>
#include <errno.h>

enum { ARM64_SAMPLED_REGISTERS = 33 };

BPF_IMAGE(waits);

struct wait_probe {
	struct bpf_object *object;
	struct bpf_links links;
};

void saved_registers__renumber(const uint8_t *saved, uint64_t *registers)
{
	/* On arm64 the two agree. */
	static const uint8_t x86_numbers[] = { 23, 22, 21, 20, 6,  1, 19, 18, 17, 16, 0,
					       2,  3,  4,  5,  63, 8, 10, 9,  7,  11 };
	const bool x86 = unwind_arch__find(NULL)->elf_machine == EM_X86_64;

	for (size_t i = 0; i < (x86 ? ARRAY_SIZE(x86_numbers) : ARM64_SAMPLED_REGISTERS); i++)
		registers[x86 ? x86_numbers[i] : i] = load_u64(saved + i * sizeof(*registers));
}

struct error *wait_probe__load(struct wait_settings *settings, const struct u32_vector *uids,
			       int python, struct wait_probe **made)
{
	OWNED(wait_probe) probe = xcalloc(1, sizeof(*probe));
	uint32_t nobody = UINT32_MAX;

	TRY(saved_layout__init(&settings->layout));
	for (int call = 0; call < SYSTEM_CALLS; call++)
		settings->arguments[call] = call__first_argument(call);
	settings->filters_users = uids != NULL;
	TRY(bpf_object__from_image(waits_image, waits_image_end, &probe->object));
	TRY(bpf_object__set_constants(probe->object, settings, sizeof(*settings)));
	if (settings->throttles_only)
		bpf_object__leave_out(probe->object, "perf_leave perf_exit perf_adopt perf_flush");
	TRY(bpf_object__load_for_users(probe->object, uids ?: &(struct u32_vector){ &nobody, 1 }));
	if (python >= 0 && bpf_map_update_elem(bpf_object__map(probe->object, "python"),
					       &(uint32_t){ 0 }, &python, BPF_ANY))
		return error__errno(errno, "cannot chain two BPF programs");
	TRY(bpf_object__attach_to_tracepoints(probe->object, &probe->links));
	*made = STEAL(probe);
	return NULL;
}

void wait_probe__delete(struct wait_probe *probe)
{
	if (!probe)
		return;
	bpf_links__deinit(&probe->links);
	bpf_object__close(probe->object);
	free(probe);
}

int wait_probe__program(const struct wait_probe *probe)
{
	return bpf_program__fd(bpf_object__find_program_by_name(probe->object, "perf_leave"));
}

void wait_probe__set_output(const struct wait_probe *probe, int cpu, int event_fd)
{
	bpf_map_update_elem(bpf_object__map(probe->object, "rings"), &cpu, &event_fd, BPF_ANY);
}

static void set_control(const struct wait_probe *probe, struct wait_control control)
{
	bpf_map_update_elem(bpf_object__map(probe->object, "control"), &(uint32_t){ 0 }, &control,
			    BPF_ANY);
}

void wait_probe__note_enabled(const struct wait_probe *probe, uint64_t time)
{
	set_control(probe, (struct wait_control){ time });
}

void wait_probe__adopt(const struct wait_probe *probe, const struct thread_map *threads,
		       uint64_t time, struct output *saved)
{
	const int wanted = bpf_object__map(probe->object, "wanted");
	SCRATCH(nothing);

	set_control(probe, (struct wait_control){ time, saved != NULL });
	vector__for_each (thread, &threads->threads)
		bpf_map_update_elem(wanted, &thread->tid, &(uint8_t){ 1 }, BPF_ANY);
	bpf_object__iterate(probe->object, "perf_adopt", saved ?: &nothing);
}

void wait_probe__flush(const struct wait_probe *probe, struct output *threads)
{
	bpf_object__iterate(probe->object, "perf_flush", threads);
}
