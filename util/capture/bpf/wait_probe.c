#include "util/capture/bpf/wait_probe.h"

#include "util/base/cursor.h"
#include "util/capture/bpf/loader.h"
#include "util/capture/waits/causes.h"
#include "util/unwind/unwind_arch.h"

#include <elf.h>
#include <errno.h>

enum { READ_SIZE = 32 * 1024, ARM64_SAMPLED_REGISTERS = 33 };

BPF_IMAGE(waits);

struct wait_probe {
	struct bpf_object *object;
	VECTOR(struct bpf_link *) links;
};

static bool is_x86(void)
{
	return unwind_arch__find(NULL)->elf_machine == EM_X86_64;
}

void saved_registers__renumber(const uint8_t *saved, uint64_t *registers)
{
	/* On arm64 the two agree. */
	static const uint8_t x86_numbers[] = { 23, 22, 21, 20, 6,  1, 19, 18, 17, 16, 0,
					       2,  3,  4,  5,  63, 8, 10, 9,  7,  11 };
	const bool x86 = is_x86();

	for (size_t i = 0; i < (x86 ? ARRAY_SIZE(x86_numbers) : ARM64_SAMPLED_REGISTERS); i++)
		registers[x86 ? x86_numbers[i] : i] = load_u64(saved + i * sizeof(*registers));
}

static void describe_architecture(struct wait_settings *settings)
{
	static const struct wait_settings x86 = { .call_at = 15,
						  .arguments_at = { 14, 13, 12 },
						  .ip_at = 16,
						  .sp_at = 19,
						  .registers = 21,
						  .mode_at = 17,
						  .mode_mask = 0xff,
						  .native_mode = 0x33 };
	static const struct wait_settings arm64 = { .call_at = 35,
						    .arguments_at = { 34, 1, 2 },
						    .ip_at = 32,
						    .sp_at = 31,
						    .registers = SAVED_REGISTERS,
						    .mode_at = 33,
						    .mode_mask = 0x10 };
	const size_t start = offsetof(struct wait_settings, call_at);

	memcpy((char *)settings + start, (const char *)(is_x86() ? &x86 : &arm64) + start,
	       sizeof(*settings) - start);
	for (int call = 0; call < SYSTEM_CALLS; call++)
		settings->arguments[call] = call__first_argument(call);
}

static int map_of(const struct wait_probe *probe, const char *name)
{
	return bpf_object__find_map_fd_by_name(probe->object, name);
}

static struct error *attach_to_scheduler(struct wait_probe *probe)
{
	struct bpf_program *program = NULL;

	bpf_object__for_each_program (program, probe->object) {
		if (bpf_program__expected_attach_type(program) != BPF_TRACE_RAW_TP ||
		    !bpf_program__autoload(program))
			continue;

		struct bpf_link *link = bpf_program__attach(program);

		if (!link)
			return error__errno(errno, "cannot attach a BPF program");
		vector__push(&probe->links, link);
	}
	return NULL;
}

struct error *wait_probe__load(struct wait_settings *settings, const struct u32_vector *uids,
			       int python, struct wait_probe **made)
{
	static const char *const needless_for_throttles[] = { "perf_leave", "perf_exit",
							      "perf_adopt", "perf_flush" };
	OWNED(wait_probe) probe = xcalloc(1, sizeof(*probe));
	uint32_t nobody = UINT32_MAX;

	if (!unwind_arch__find(NULL))
		return error__new("the registers of this architecture are not known");
	describe_architecture(settings);
	settings->filters_users = uids != NULL;
	TRY(bpf_object__from_image(waits_image, waits_image_end, &probe->object));
	if (bpf_map__set_initial_value(bpf_object__find_map_by_name(probe->object, ".rodata"),
				       settings, sizeof(*settings)))
		return error__errno(errno, "cannot set up a BPF program");
	for (size_t i = 0; settings->throttles_only && i < ARRAY_SIZE(needless_for_throttles); i++)
		bpf_program__set_autoload(
			bpf_object__find_program_by_name(probe->object, needless_for_throttles[i]),
			false);
	TRY(bpf_object__load_for_users(probe->object, uids ?: &(struct u32_vector){ &nobody, 1 }));
	if (python >= 0 &&
	    bpf_map_update_elem(map_of(probe, "python"), &(uint32_t){ 0 }, &python, BPF_ANY))
		return error__errno(errno, "cannot chain two BPF programs");
	TRY(attach_to_scheduler(probe));
	*made = STEAL(probe);
	return NULL;
}

void wait_probe__delete(struct wait_probe *probe)
{
	if (!probe)
		return;
	vector__for_each (link, &probe->links)
		bpf_link__destroy(*link);
	vector__deinit(&probe->links);
	bpf_object__close(probe->object);
	free(probe);
}

int wait_probe__program(const struct wait_probe *probe)
{
	return bpf_program__fd(bpf_object__find_program_by_name(probe->object, "perf_leave"));
}

void wait_probe__set_output(const struct wait_probe *probe, int cpu, int event_fd)
{
	bpf_map_update_elem(map_of(probe, "rings"), &cpu, &event_fd, BPF_ANY);
}

static void set_control(const struct wait_probe *probe, struct wait_control control)
{
	bpf_map_update_elem(map_of(probe, "control"), &(uint32_t){ 0 }, &control, BPF_ANY);
}

void wait_probe__note_enabled(const struct wait_probe *probe, uint64_t time)
{
	set_control(probe, (struct wait_control){ time });
}

static void iterate(const struct wait_probe *probe, const char *program, struct output *out)
{
	struct bpf_link *link = bpf_program__attach_iter(
		bpf_object__find_program_by_name(probe->object, program), NULL);
	AUTO_CLOSE const int fd = link ? bpf_iter_create(bpf_link__fd(link)) : -1;

	for (ssize_t got; (got = read(fd, output__reserve(out, READ_SIZE), READ_SIZE)) > 0;)
		out->length += got;
	bpf_link__destroy(link);
}

void wait_probe__adopt(const struct wait_probe *probe, const struct thread_map *threads,
		       uint64_t time, struct output *saved)
{
	const int wanted = map_of(probe, "wanted");
	SCRATCH(nothing);

	set_control(probe, (struct wait_control){ time, saved != NULL });
	vector__for_each (thread, &threads->threads)
		bpf_map_update_elem(wanted, &thread->tid, &(uint8_t){ 1 }, BPF_ANY);
	iterate(probe, "perf_adopt", saved ?: &nothing);
}

void wait_probe__flush(const struct wait_probe *probe, struct output *threads)
{
	iterate(probe, "perf_flush", threads);
}
