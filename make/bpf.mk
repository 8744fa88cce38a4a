# util/capture/bpf/NAME.bpf.c is compiled for the kernel, and NAME.c includes the result.

BPF_CC ?= clang
BPF_FLAGS := --target=bpf -O2 -g -std=gnu11 -I. -idirafter /usr/include/$(shell $(BPF_CC) -print-multiarch 2>/dev/null) \
	-fdebug-prefix-map=$(CURDIR)=. -Wall -Wextra $(if $(WERROR),-Werror)

$(BUILD)/bpf/%.bpf.o: util/capture/bpf/%.bpf.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  BPF   $<"
	@$(BPF_CC) $(BPF_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/util/capture/bpf/uid_filter.o: $(BUILD)/bpf/uid_filter.bpf.o
$(BUILD)/util/stat/user_counter.o: $(BUILD)/bpf/user_counter.bpf.o
$(BUILD)/util/capture/bpf/python_probe.o: $(BUILD)/bpf/python.bpf.o
$(BUILD)/util/capture/bpf/wait_probe.o: $(BUILD)/bpf/waits.bpf.o
$(BUILD)/util/capture/bpf/call_probe.o: $(BUILD)/bpf/calls.bpf.o
