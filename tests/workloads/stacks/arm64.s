// Code to unwind and disassemble, never to run. The tests make up its registers and stacks.
	.macro function name
	.globl \name
	.type \name, %function
\name:
	.endm

	function _start
	.cfi_startproc
	.cfi_undefined x30
	bl outer
	brk #0
	.cfi_endproc
	.size _start, . - _start

// Signs its return address, and keeps 32 bytes of locals above its frame record.
	function outer
	.cfi_startproc
	hint #25
	.cfi_negate_ra_state
	stp x29, x30, [sp, #-48]!
	.cfi_def_cfa_offset 48
	.cfi_offset x29, -48
	.cfi_offset x30, -40
	mov x29, sp
	bl bare
	brk #0
	.cfi_endproc
	.size outer, . - outer

	.space 128

// Has a frame record, but no CFI.
	function bare
	stp x29, x30, [sp, #-64]!
	mov x29, sp
	bl leaf
	brk #0
	.size bare, . - bare

	function leaf
	.cfi_startproc
	subs x0, x0, #1
	b.ne leaf
	b elsewhere
	.cfi_endproc
	.size leaf, . - leaf

	nop
	function sigreturn
	mov x8, #139
	svc #0
	.size sigreturn, . - sigreturn
