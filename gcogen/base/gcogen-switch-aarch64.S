/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The stack switch for aarch64.
 *
 * A switch leaves by ret, although that is mispredicted. It lands in the caller's inline code, and
 * branch target checks are set for each binary by itself, so a br would trap in a caller that has
 * them. A thread that has a guarded control stack, which is a shadow stack, uses a switch that changes
 * that too. The protections are written as hints, which older processors and assemblers accept. */

#include <gcogen/base/gcogen-switch-private.h>

#define SAVED_SIZE 160
#define SAVED_X19 0
#define SAVED_X21 16
#define SAVED_X29 144

#define FEATURE_1_AND 0xc0000000

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define FEATURE_BTI 1
#else
#define FEATURE_BTI 0
#endif
#ifdef __ARM_FEATURE_PAC_DEFAULT
#define FEATURE_PAC 2
#else
#define FEATURE_PAC 0
#endif
#ifdef __ARM_FEATURE_GCS_DEFAULT
#define FEATURE_GCS 4
#else
#define FEATURE_GCS 0
#endif

.macro function name
  .globl \name
  .hidden \name
  .type \name, %function
  .p2align 6
\name:
  .cfi_startproc
#if FEATURE_BTI
  hint #34 /* bti c */
#endif
.endm

/* A return address is signed with the stack pointer, which is the same again when it is used. */
.macro sign_return_address
#if FEATURE_PAC
  hint #25 /* paciasp */
  .cfi_window_save
#endif
.endm

.macro check_return_address
#if FEATURE_PAC
  hint #29 /* autiasp */
  .cfi_window_save
#endif
.endm

.macro end_function name
  .cfi_endproc
  .size \name, . - \name
.endm

.macro save_pair first, second, offset
  stp \first, \second, [sp, #\offset]
  .cfi_rel_offset \first, \offset
  .cfi_rel_offset \second, \offset + 8
.endm

.macro restore_pair first, second, offset
  ldp \first, \second, [sp, #\offset]
  .cfi_restore \first
  .cfi_restore \second
.endm

/* A call keeps only the low halves of v8 to v15. */
.macro each_pair action
  \action x19, x20, SAVED_X19
  \action x21, x22, SAVED_X21
  \action x23, x24, 32
  \action x25, x26, 48
  \action x27, x28, 64
  \action d8, d9, 80
  \action d10, d11, 96
  \action d12, d13, 112
  \action d14, d15, 128
  \action x29, x30, SAVED_X29
.endm

/* Both stacks hold the same layout, so one set of unwind notes is right before and after. */
.macro save_registers
  sign_return_address
  sub sp, sp, #SAVED_SIZE
  .cfi_adjust_cfa_offset SAVED_SIZE
  each_pair save_pair
.endm

.macro swap_stacks
  mov x9, sp
  ldur x10, [x0, #GCOGEN_FIBER_SP]
  stur x9, [x0, #GCOGEN_FIBER_SP]
  mov sp, x10
.endm

.macro restore_registers_and_leave
  each_pair restore_pair
  mov x0, x1
  add sp, sp, #SAVED_SIZE
  .cfi_adjust_cfa_offset -SAVED_SIZE
  check_return_address
  ret
.endm

/* Leaves 1 in x16 if the thread has no shadow stack, and otherwise 0. */
.macro look_for_shadow_stack
  mov x16, #1
  hint #40 /* chkfeat x16 */
.endm

/* Goes to the shadow stack of the token at \to, and leaves in \from that with which to come back. */
.macro use_token to, from
  sys #3, c7, c7, #2, \to /* gcsss1 */
  sysl \from, #3, c7, c7, #3 /* gcsss2 */
.endm

/* The C library may turn shadow stacks off later, to load a library that lacks them. */
.macro swap_shadow_stacks
  look_for_shadow_stack
  cbnz x16, 1f
  ldur x10, [x0, #GCOGEN_FIBER_SHADOW_SP]
  use_token x10, x9
  stur x9, [x0, #GCOGEN_FIBER_SHADOW_SP]
1:
.endm

.macro note_resume
  ldur x11, [x0, #GCOGEN_FIBER_THREAD]
  ldr x12, [x11]
  stur x12, [x0, #GCOGEN_FIBER_CALLER]
  sub x12, x0, #-GCOGEN_FIBER_START
  str x12, [x11]
.endm

.macro note_suspend
  ldur x11, [x0, #GCOGEN_FIBER_THREAD]
  ldur x12, [x0, #GCOGEN_FIBER_CALLER]
  str x12, [x11]
.endm

.macro switch name, note, swap_more
function \name
  save_registers
  swap_stacks
  \swap_more
  \note
  restore_registers_and_leave
end_function \name
.endm

  .text

switch gcogen_switch_resume, note_resume
switch gcogen_switch_suspend, note_suspend
switch gcogen_switch_resume_shadowed, note_resume, swap_shadow_stacks
switch gcogen_switch_suspend_shadowed, note_suspend, swap_shadow_stacks

/* Lays out what save_registers would have: the start function in x19, the owner in x20, the finish
 * function in x21, and zero in x29. */
function gcogen_switch_init
  sub x9, x1, #SAVED_SIZE
  adr x17, .Lbegin
#if FEATURE_PAC
  mov x16, x1
  hint #8 /* pacia1716 */
#endif
  stp x2, x0, [x9, #SAVED_X19]
  str x3, [x9, #SAVED_X21]
  stp xzr, x17, [x9, #SAVED_X29]
  stur x9, [x0, #GCOGEN_FIBER_SP]
  ret
end_function gcogen_switch_init

function gcogen_switch_has_shadow_stack
  look_for_shadow_stack
  eor w0, w16, #1
  ret
end_function gcogen_switch_has_shadow_stack

/* Only a call can put the fiber's first return address on its shadow stack. */
function gcogen_switch_init_shadowed
  mov x11, x30
  .cfi_register x30, x11
  use_token x1, x10
  b .Lpush_begin
.Lpushed_begin:
  use_token x10, x9
  stur x9, [x0, #GCOGEN_FIBER_SHADOW_SP]
  ret x11
end_function gcogen_switch_init_shadowed

/* The outermost frame of a fiber: unwinders stop here. */
function gcogen_switch_begin
  .cfi_undefined x30
.Lpush_begin:
  bl .Lpushed_begin
.Lbegin:
  mov x0, x20
  blr x19
  mov w1, w0
  mov x0, x20
  blr x21
  brk #0
end_function gcogen_switch_begin

/* gdb goes on from one stack to another only across what it takes for a signal's frame. */
function gcogen_switch_call
  .cfi_signal_frame
  sign_return_address
  stp x29, x30, [sp, #-16]!
  .cfi_adjust_cfa_offset 16
  .cfi_rel_offset x29, 0
  .cfi_rel_offset x30, 8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
  check_return_address
  ret
end_function gcogen_switch_call

#if FEATURE_BTI || FEATURE_PAC || FEATURE_GCS
  gnu_property_note FEATURE_1_AND, FEATURE_BTI | FEATURE_PAC | FEATURE_GCS
#endif

  .section .note.GNU-stack, "", %progbits
