// split MODE SECONDS: spends its CPU time in known ways.
package main

import (
	"os"
	"strconv"
	"time"
)

var sink uint64
var kept [][]byte

func mix(value, i uint64) uint64 {
	return value*31 + value>>7 + value/(i|1) // the line of mix
}

//go:noinline
func step() {
	value := sink
	for i := uint64(0); i < 100000; i++ {
		value = mix(value, i)
	}
	sink = value
}

//go:noinline
func heavy() {
	step()
	step()
	step()
}

//go:noinline
func light() {
	step()
}

//go:noinline
func both() {
	heavy()
	light()
}

// The runtime allocates what is large on the stack of the thread.
//
//go:noinline
func allocate() {
	kept = append(kept[:len(kept)%64], make([]byte, 40000))
}

var modes = map[string]func(){"both": both, "allocate": allocate}

func main() {
	seconds, _ := strconv.ParseFloat(os.Args[2], 64)
	for start := time.Now(); time.Since(start).Seconds() < seconds; {
		modes[os.Args[1]]()
	}
}
