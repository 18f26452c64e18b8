/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Times the turns of the default main context, in nanoseconds.
 *
 * A turn dispatches sources of one priority only. One in which an idle of gcogen's priority has run is
 * counted as gcogen's, with all that is done in the handlers of its signals. */
typedef struct
{
  gint64 start;
  gint64 longest;
  gint64 longest_cpu; /* leaves out the time that other processes had the core */
  gint64 longest_other;
} Turns;

void turns_start (Turns *self);

/* Runs one turn. Returns whether any source was ready. */
gboolean turns_take (Turns *self);

/* Counts a call as one of gcogen's turns. */
void turns_call (Turns *self, GDestroyNotify func, gpointer data);

/* Runs the turns that are left, and prints the figures, whose names begin with @name. */
void turns_finish (Turns *self, const char *name);
