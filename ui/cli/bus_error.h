/*
 * Recordings with copies of stacks, and large debug files, are mapped rather than read. If one
 * shrinks meanwhile, this ends the program with an error, after its at_quick_exit() functions.
 */
#pragma once

void bus_error__catch(void);
