# A large program in which every function has a name. It is made up: of 10,000 functions, each is
# called the less often the later it comes.
[[ -x symbolized ]] || awk -v count=10000 'BEGIN {
	for (f = 0; f < count; f++) {
		printf "unsigned long step_%d(unsigned long x) {\n", f
		for (line = 0; line < 6; line++) printf "x = (x ^ x >> %d) * %d;\n", 3 + line, 2 * f + 1
		print "return x; }"
		table = table "step_" f ","
	}
	print "unsigned long (*const steps[])(unsigned long) = {" table "};"
	print "int main(void) { unsigned long x = 1; for (long i = 0; i < 500000000; i++)"
	print "x = steps[(x >> 8) % " count " >> x % 8](x + i); return x == 1; }"
}' | gcc -O1 -x c -o symbolized -
recorded symbolized.data -e cpu-clock -F 50000 -- ./symbolized
compare "report, symbolized" 40x report --stdio -i symbolized.data
compare "script, symbolized" 25x script -i symbolized.data
