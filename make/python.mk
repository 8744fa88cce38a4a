# "make python" builds the module for Python, from the lowest layers of util.

PYTHON_FLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I python3))
PYTHON_OBJECTS := $(patsubst %.c,build/python/%.o,$(wildcard python/*.c))
PYTHON_UTIL := $(patsubst %.c,build/python/%.o,\
	$(filter util/base/% util/system/% util/event/%,$(LIBRARY_SOURCES)) $(wildcard util/data/*.c))

.PHONY: python

python: build/python/perf.abi3.so build/python/perf.pyi

# The interpreter is not sanitized, so neither is this.
build/python/%: SANITIZER_FLAGS :=

build/python/%.o: %.c | $(BUILD)/packages
	$(call compile,-fPIC -fvisibility=hidden -ffunction-sections -fdata-sections $(PYTHON_FLAGS))

build/python/perf.abi3.so: $(PYTHON_OBJECTS) $(PYTHON_UTIL)
	@echo "  LINK  $@"
	@$(CC) -shared -pthread -Wl,--gc-sections $(LDFLAGS) -o $@ $^ $(LDLIBS)

build/python/perf.pyi: python/perf.pyi
	@mkdir -p $(@D) && cp $< $@

-include $(PYTHON_OBJECTS:.o=.d) $(PYTHON_UTIL:.o=.d)
