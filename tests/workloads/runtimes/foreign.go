// Adds a mode to split.go.
package main

/*
__attribute__((noinline)) void spin_in_c(void)
{
	for (int i = 0; i < 1000000; i++)
		__asm__ volatile("nop");
}
*/
import "C"

//go:noinline
func callC() {
	C.spin_in_c()
}

func init() {
	modes["foreign"] = callC
}
