/* What each fuzz target defines, for libFuzzer and for the replay of its saved cases. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
