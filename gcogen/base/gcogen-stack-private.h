/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

#define GCOGEN_STACK_DEFAULT_SIZE ((gsize) 256 * 1024)
#define GCOGEN_STACK_MAX_SIZE ((gsize) 1024 * 1024 * 1024)

/* This header lies at the top of the stack that it describes, which grows down from it. */
typedef struct
{
  gpointer link;
  guint8 *bottom; /* the lowest usable byte; the guard is below it */
  gsize size;
  guint valgrind_id;
} GcogenStack;

/* Stacks of the default size (@size 0) come from the thread's list, then a shared one, then the
 * system. Any thread may release one. */
GcogenStack *gcogen_stack_acquire (gsize size, GError **error);
void gcogen_stack_release (GcogenStack *stack);
