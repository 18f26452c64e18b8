/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The stack switch for x86-64, System V.
 *
 * The usual switch leaves by jmp. A ret would be predicted to go where the call came from, which is
 * never right here. A thread that has a shadow stack uses the other one, which changes that stack too,
 * and leaves by ret. */

#include <gcogen/base/gcogen-switch-private.h>

/* The note's property, whose two lowest bits are those of __CET__: branch tracking and shadow stacks. */
#define FEATURE_1_AND 0xc0000002

.macro function name
  .globl \name
  .hidden \name
  .type \name, @function
  .p2align 6
\name:
  .cfi_startproc
#if defined(__CET__) && __CET__ & 1
  endbr64
#endif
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

/* Leaves the address of the shadow stack's token, which is the word below its pointer, in \register. */
.macro get_token register
  rdsspq %\register
  subq $8, %\register
.endm

/* The second instruction puts a token on the stack that is left, with which to come back. */
.macro use_token register
  rstorssp (%\register)
  saveprevssp
.endm

/* The C library may turn shadow stacks off later, to load a library that lacks them. */
.macro swap_shadow_stacks
  xorl %eax, %eax
  get_token rax
  jc 1f
  movq GCOGEN_FIBER_SHADOW_SP(%rdi), %rcx
  movq %rax, GCOGEN_FIBER_SHADOW_SP(%rdi)
  use_token rcx
1:
.endm

.macro note_resume
  movq GCOGEN_FIBER_THREAD(%rdi), %rcx
  movq (%rcx), %rdx
  movq %rdx, GCOGEN_FIBER_CALLER(%rdi)
  leaq GCOGEN_FIBER_START(%rdi), %rdx
  movq %rdx, (%rcx)
.endm

.macro note_suspend
  movq GCOGEN_FIBER_THREAD(%rdi), %rcx
  movq GCOGEN_FIBER_CALLER(%rdi), %rdx
  movq %rdx, (%rcx)
.endm

.macro restore_registers
  .irp register, r15, r14, r13, r12, rbx, rbp
    popq %\register
    .cfi_adjust_cfa_offset -8
    .cfi_restore %\register
  .endr
  movq %rsi, %rax
.endm

/* A return address has no landing pad, so branch tracking must let this jump pass. */
.macro switch name, note
function \name
  save_registers
  swap_stacks
  \note
  restore_registers
  popq %rcx
  .cfi_adjust_cfa_offset -8
  .cfi_register %rip, %rcx
#if defined(__CET__) && __CET__ & 1
  notrack jmp *%rcx
#else
  jmp *%rcx
#endif
end_function \name

function \name\()_shadowed
  save_registers
  swap_stacks
  swap_shadow_stacks
  \note
  restore_registers
  ret
end_function \name\()_shadowed
.endm

  .text

switch gcogen_switch_resume, note_resume
switch gcogen_switch_suspend, note_suspend

/* Lays out what save_registers would have: the finish function in r13, the owner in r12, the start
 * function in rbx, and zero in rbp. */
function gcogen_switch_init
  subq $72, %rsi
  movq %rcx, 16(%rsi)
  movq %rdi, 24(%rsi)
  movq %rdx, 32(%rsi)
  movq $0, 40(%rsi)
  leaq .Lbegin(%rip), %rcx
  movq %rcx, 48(%rsi)
  movq %rsi, GCOGEN_FIBER_SP(%rdi)
  ret
end_function gcogen_switch_init

/* Each ret goes to the next instruction, and uses up one prediction. */
function gcogen_switch_forget_calls
  leaq 2f(%rip), %rcx
  jmp 2f
1:
  pushq %rcx
  .cfi_adjust_cfa_offset 8
  ret
2:
  .cfi_adjust_cfa_offset -8
  subl $1, %esi
  jnc 1b
  movq %rdi, %rax
  ret
end_function gcogen_switch_forget_calls

function gcogen_switch_return
  movq %rdi, %rax
  popq %rcx
  .cfi_adjust_cfa_offset -8
  .cfi_register %rip, %rcx
  notrack jmp *%rcx
end_function gcogen_switch_return

/* Without a shadow stack, rdssp does nothing. */
function gcogen_switch_has_shadow_stack
  xorl %eax, %eax
  rdsspq %rax
  testq %rax, %rax
  setnz %al
  movzbl %al, %eax
  ret
end_function gcogen_switch_has_shadow_stack

/* Only a call can put the fiber's first return address on its shadow stack. */
function gcogen_switch_init_shadowed
  get_token rdx
  use_token rsi
  jmp .Lpush_begin
.Lpushed_begin:
  .cfi_adjust_cfa_offset 8
  addq $8, %rsp
  .cfi_adjust_cfa_offset -8
  get_token rax
  movq %rax, GCOGEN_FIBER_SHADOW_SP(%rdi)
  use_token rdx
  ret
end_function gcogen_switch_init_shadowed

/* The outermost frame of a fiber: unwinders stop here. The finish function never returns, so it is
 * jumped to, with a return address that only unwinders read. */
function gcogen_switch_begin
  .cfi_undefined %rip
.Lpush_begin:
  call .Lpushed_begin
.Lbegin:
  call *%rbx
  movq %r12, %rdi
  movl %eax, %esi
  leaq 1f(%rip), %rax
  pushq %rax
  jmp *%r13
1:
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

#ifdef __CET__
  gnu_property_note FEATURE_1_AND, __CET__ & 3
#endif

  .section .note.GNU-stack, "", @progbits
