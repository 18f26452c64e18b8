/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* As much as a thread has, where there is the address space for it. */
#define GCOGEN_STACK_DEFAULT_SIZE ((gsize) (GLIB_SIZEOF_VOID_P >= 8 ? 8 : 1) * 1024 * 1024)
#define GCOGEN_STACK_MAX_SIZE ((gsize) 1024 * 1024 * 1024)

/* This header lies at the top of the stack that it describes, which grows down from it. */
typedef struct
{
  gpointer link;
  guint8 *bottom; /* the lowest usable byte; the guard is below it */
  gsize size;
  guint valgrind_id;
  gint64 acquired; /* when */
} GcogenStack;

/* Stacks of the default size (@size 0) come from the thread's list, then a shared one, then the
 * system. Any thread may release one, which gives back the memory of a deep one. */
GcogenStack *gcogen_stack_acquire (gsize size, GError **error);
void gcogen_stack_release (GcogenStack *stack);

/* Maps a shadow stack to go with @stack. @token is what the processor needs to switch to it. */
guint8 *gcogen_stack_map_shadow (const GcogenStack *stack, gpointer *token, GError **error);
void gcogen_stack_unmap_shadow (const GcogenStack *stack, guint8 *shadow);
