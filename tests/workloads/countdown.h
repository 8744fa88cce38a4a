/* Machine code that counts its argument down to zero, and returns. */
#pragma once

#include <stdint.h>

#ifdef __aarch64__
static const uint32_t countdown[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
#else
static const uint8_t countdown[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };
#endif
