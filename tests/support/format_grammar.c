#include "tests/support/format_grammar.h"

#include "tests/support/unit.h"

enum { DEEPEST = 6 };

#define EVENT(subsystem, name, fields) subsystem "\nname: " name "\n$H" fields "\nprint fmt: $P\n"
#define ANY(name) "\tfield:$T " name "$A;\toffset:$O;\tsize:$Z;\tsigned:$B;\n"
#define CHOICES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* "$X" stands for a choice of rule X. The first choice of each leads to an end. */
static const char *const *const rules[128] = {
	['S'] = CHOICES(
		EVENT("x", "e", "$K"), EVENT("x", "e", "$K"),
		EVENT("x", "e", ANY("a") ANY("b") ANY("c") ANY("d") ANY("r") ANY("s") ANY("z")),
		"$G"),
	/* Those that the library or a plugin prints by code of its own. */
	['G'] = CHOICES(
		EVENT("ftrace", "function", ANY("ip") ANY("parent_ip") "$K"),
		EVENT("ftrace", "print", ANY("ip") ANY("buf") "$K"),
		EVENT("syscalls", "sys_enter_futex",
		      ANY("uaddr") ANY("op") ANY("val") ANY("utime") ANY("uaddr2")
			      ANY("val3") "$K"),
		EVENT("timer", "hrtimer_start",
		      ANY("hrtimer") ANY("function") ANY("expires") ANY("softexpires") "$K"),
		EVENT("kmem", "kmalloc", ANY("call_site") "$K"),
		EVENT("kvm", "kvm_exit",
		      ANY("isa") ANY("exit_reason") ANY("guest_rip") ANY("info1") "$K"),
		EVENT("kvm", "kvm_emulate_insn",
		      ANY("rip") ANY("csbase") ANY("len") ANY("flags") ANY("failed")
			      ANY("insn") "$K"),
		EVENT("kvmmmu", "kvm_mmu_get_page",
		      ANY("created") ANY("gfn") ANY("role") ANY("root_count") ANY("unsync") "$K"),
		EVENT("mac80211", "drv_bss_info_changed",
		      ANY("wiphy_name") ANY("vif_name") ANY("vif_type") ANY("assoc") "$K"),
		EVENT("sched", "sched_switch",
		      ANY("prev_pid") ANY("prev_comm") ANY("prev_prio") ANY("prev_state")
			      ANY("next_pid") ANY("next_comm") ANY("next_prio") "$K"),
		EVENT("sched", "sched_wakeup",
		      ANY("pid") ANY("comm") ANY("prio") ANY("target_cpu") "$K"),
		EVENT("tlb", "tlb_flush", ANY("pages") ANY("reason") "$K")),
	['H'] = CHOICES("ID: 5\nformat:\n"
			"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
			"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"),
	['K'] = CHOICES("\tfield:int a;\toffset:8;\tsize:4;\tsigned:1;\n"
			"\tfield:void * b;\toffset:16;\tsize:8;\tsigned:0;\n"
			"\tfield:u32 c[4];\toffset:24;\tsize:16;\tsigned:0;\n"
			"\tfield:__data_loc char[] d;\toffset:40;\tsize:4;\tsigned:0;\n"
			"\tfield:__rel_loc u8[] r;\toffset:44;\tsize:4;\tsigned:0;\n"
			"\tfield:char s[28];\toffset:48;\tsize:28;\tsigned:0;\n"
			"\tfield:char z[];\toffset:76;\tsize:0;\tsigned:0;\n"),
	['T'] = CHOICES("int", "int", "u8", "char", "unsigned long", "const char *", "struct x",
			"__data_loc char[]", "__data_loc cpumask_t", "__rel_loc u64[]"),
	['A'] = CHOICES("", "", "", "", "[]", "[$Z]", "[$Z * $Z]", "[sizeof(struct x)]"),
	['O'] = CHOICES("8", "0", "13", "32", "70", "400", "4000"),
	['Z'] = CHOICES("4", "4", "4", "4", "4", "8", "8", "0", "1", "2", "6", "16", "500"),
	['B'] = CHOICES("0", "1"),

	['P'] = CHOICES("\"$C\", $E", "\"%s\", $E", "\"%lx\", $E", "\"$C $C\", $E, $E",
			"\"$C\", $E, $E"),
	['C'] = CHOICES("%d", "%s", "%$W$L$D", "%$Ws", "%$Wp$X", "%p$X", "%p$X", "\\n$C", "%%$C"),
	['W'] = CHOICES("", "", "*", ".*", "*.*", "-9", "#", "04", "+", " ", ".3", "999"),
	['L'] = CHOICES("", "h", "hh", "l", "ll", "L", "z", "Z", "lh"),
	['D'] = CHOICES("d", "i", "u", "x", "X", "o", "c", "s", "p"),
	['X'] = CHOICES("", "s", "S", "f", "F", "M", "mR", "I4", "i4h", "I6", "I6c", "IS", "ISpc",
			"iSfs", "U", "UL", "h", "hC", "hN", "b", "bl"),

	['E'] = CHOICES("$V", "$V", "$U", "$U", "$U $I $E", "$U $I $E", "$E ? $E : $E"),
	['U'] = CHOICES("$V", "$V", "($E)", "($E)", "($Y)$U", "$J$U", "$M", "$M", "$M",
			"REC->$F[$N]", "REC->$F[$E]"),
	['V'] = CHOICES("REC->$F", "REC->$F", "REC->$F", "$N", "$N", "\"text\"", "\"\"",
			"\"a\" \"b\"", "\"a$c$I\"", "'c'", "NAME", "sizeof(int)",
			"sizeof(REC->$F)"),
	['c'] = CHOICES("\t", "\n", "\001", "\303\251", "\\\"", "\\\\", "\\\n", "'"),
	['F'] = CHOICES("a", "b", "c", "d", "r", "s", "z", "common_pid"),
	['N'] = CHOICES("1", "0", "2", "3", "8", "64", "4096", "0xffffffff", "1UL",
			"0x8000000000000000"),
	['I'] = CHOICES("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "<=", ">",
			"==", "!=", "&&", "||"),
	['J'] = CHOICES("-", "+", "!", "!!", "~"),
	['Y'] = CHOICES("int", "u8", "s16", "u64", "unsigned long", "void *", "char *", "u32 *",
			"struct x *", "struct x", "NAME"),
	['M'] = CHOICES("__get_$R($F)", "__get_rel_$R($F)", "__get_dynamic_array($F)[$N]",
			"__print_flags($E, \"|\", $Q)", "__print_symbolic($E, $Q)",
			"__print_hex($E, $E)", "__print_hex_str($E, $E)",
			"__print_array($E, $E, $E)", "__builtin_expect($E, $E)",
			"jiffies_to_msecs($E)", "jbd2_dev_to_name($E)", "xen_hypercall_name($E)",
			"__le16_to_cpup(__get_dynamic_array($F))",
			"scsi_trace_parse_cdb($E, __get_dynamic_array($F), $E)"),
	['R'] = CHOICES("str", "bitmask", "cpumask", "dynamic_array", "dynamic_array_len"),
	['Q'] = CHOICES("{ $N, \"x\" }", "{ $k, \"y\" }, $Q", "{ $k, $k }", "{ $E, $E }"),
	['k'] = CHOICES("$N", "NAME", "\"x\"", "($k)", "($Y)$k", "$J$k", "$k $I $k"),
};

static void expand(const char *text, unsigned int depth, uint64_t *seed, struct output *out)
{
	for (; *text; text++) {
		if (*text != '$') {
			output__char(out, *text);
			continue;
		}

		const char *const *choices = rules[(unsigned char)*++text];
		const bool nests = *text == 'E' || *text == 'k';
		const bool must_end = nests && random_below(seed, DEEPEST) < depth;
		size_t count = 1;

		while (!must_end && choices[count])
			count++;
		expand(choices[random_below(seed, count)], depth + nests, seed, out);
	}
}

void format_grammar__generate(uint64_t seed, struct output *out)
{
	expand("$S", 0, &seed, out);
}
