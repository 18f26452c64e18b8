/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The stack switch for aarch64.
 *
 * A switch leaves by ret, although that is mispredicted. It lands in the caller's inline code, and
 * branch target checks are set for each binary by itself, so a br would trap in a caller that has
 * them. There is no guarded control stack for a fiber, and the saved return address is not signed, so
 * this file carries no GNU property note, and the linker then claims nothing for the library. */

#include <gcogen/base/gcogen-switch-private.h>

#define SAVED_SIZE 160
#define SAVED_X19 0
#define SAVED_X29 144

.macro function name
  .globl \name
  .hidden \name
  .type \name, %function
  .p2align 6
\name:
  .cfi_startproc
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
  \action x21, x22, 16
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
  ret
.endm

  .text

function gcogen_switch_resume
  save_registers
  swap_stacks
  ldur x11, [x0, #GCOGEN_FIBER_THREAD]
  ldr x12, [x11]
  stur x12, [x0, #GCOGEN_FIBER_CALLER]
  sub x12, x0, #-GCOGEN_FIBER_START
  str x12, [x11]
  restore_registers_and_leave
end_function gcogen_switch_resume

function gcogen_switch_suspend
  save_registers
  swap_stacks
  ldur x11, [x0, #GCOGEN_FIBER_THREAD]
  ldur x12, [x0, #GCOGEN_FIBER_CALLER]
  str x12, [x11]
  restore_registers_and_leave
end_function gcogen_switch_suspend

/* Lays out what save_registers would have: the start function in x19, the owner in x20, and zero in
 * x29. */
function gcogen_switch_init
  sub x9, x1, #SAVED_SIZE
  adr x10, .Lbegin
  stp x2, x0, [x9, #SAVED_X19]
  stp xzr, x10, [x9, #SAVED_X29]
  stur x9, [x0, #GCOGEN_FIBER_SP]
  ret
end_function gcogen_switch_init

/* The outermost frame of a fiber: unwinders stop here. They look at the instruction before a return
 * address, hence the nop. */
function gcogen_switch_begin
  .cfi_undefined x30
  nop
.Lbegin:
  mov x0, x20
  blr x19
  brk #0
end_function gcogen_switch_begin

/* gdb goes on from one stack to another only across what it takes for a signal's frame. */
function gcogen_switch_call
  .cfi_signal_frame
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
  ret
end_function gcogen_switch_call

  .section .note.GNU-stack, "", %progbits
