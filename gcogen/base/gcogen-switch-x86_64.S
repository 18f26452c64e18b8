/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The stack switch for x86-64, System V.
 *
 * A switch leaves by jmp. A ret would be predicted to go where the call came from, which is never
 * right here. That rules out shadow stacks and branch tracking, so this file carries no GNU property
 * note, and the linker then claims neither for the library. */

#include <gcogen/base/gcogen-switch-private.h>

.macro function name
  .globl \name
  .hidden \name
  .type \name, @function
  .p2align 6
\name:
  .cfi_startproc
.endm

.macro end_function name
  .cfi_endproc
  .size \name, . - \name
.endm

/* Both stacks hold the same layout, so one set of unwind notes is right before and after. */
.macro save_registers
  .irp register, rbp, rbx, r12, r13, r14, r15
    pushq %\register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %\register, 0
  .endr
.endm

.macro swap_stacks
  movq %rsp, %rax
  movq GCOGEN_FIBER_SP(%rdi), %rsp
  movq %rax, GCOGEN_FIBER_SP(%rdi)
.endm

.macro restore_registers_and_leave
  .irp register, r15, r14, r13, r12, rbx, rbp
    popq %\register
    .cfi_adjust_cfa_offset -8
    .cfi_restore %\register
  .endr
  movq %rsi, %rax
  popq %rcx
  .cfi_adjust_cfa_offset -8
  .cfi_register %rip, %rcx
  jmp *%rcx
.endm

  .text

function gcogen_switch_resume
  save_registers
  swap_stacks
  movq GCOGEN_FIBER_THREAD(%rdi), %rcx
  movq (%rcx), %rdx
  movq %rdx, GCOGEN_FIBER_CALLER(%rdi)
  leaq GCOGEN_FIBER_START(%rdi), %rdx
  movq %rdx, (%rcx)
  restore_registers_and_leave
end_function gcogen_switch_resume

function gcogen_switch_suspend
  save_registers
  swap_stacks
  movq GCOGEN_FIBER_THREAD(%rdi), %rcx
  movq GCOGEN_FIBER_CALLER(%rdi), %rdx
  movq %rdx, (%rcx)
  restore_registers_and_leave
end_function gcogen_switch_suspend

/* Lays out what save_registers would have: the start function in rbx, and zero in rbp. */
function gcogen_switch_init
  subq $72, %rsi
  movq %rdx, 32(%rsi)
  movq $0, 40(%rsi)
  leaq .Lbegin(%rip), %rcx
  movq %rcx, 48(%rsi)
  movq %rsi, GCOGEN_FIBER_SP(%rdi)
  ret
end_function gcogen_switch_init

/* The outermost frame of a fiber: unwinders stop here. They look at the byte before a return
 * address, hence the nop. */
function gcogen_switch_begin
  .cfi_undefined %rip
  nop
.Lbegin:
  call *%rbx
  ud2
end_function gcogen_switch_begin

/* gdb goes on from one stack to another only across what it takes for a signal's frame. */
function gcogen_switch_call
  .cfi_signal_frame
  pushq %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset %rbp, 0
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  movq %rdx, %rsp
  subq $8, %rsp
  call *%rsi
  addq $8, %rsp
  movq %rbp, %rsp
  popq %rbp
  .cfi_def_cfa %rsp, 8
  ret
end_function gcogen_switch_call

  .section .note.GNU-stack, "", @progbits
