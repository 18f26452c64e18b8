/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-input-private.h>

/* The first field of an operator that passes on the elements of one source after another. While the
 * current source can be stepped inline, the operator's consumer steps it through this, and the `pull`
 * virtual is called only when that gives nothing. */
typedef struct
{
  GcogenBaseGenerator parent_instance;
  GcogenCoroutine handle;
  GcogenIter *source; /* of the last pull */
} GcogenRelay;

/* As gcogen_base_generator_new(). */
gpointer gcogen_relay_new (GType subclass, GType element_type);

/* For a pull that is about to lend on all of a run from @source, which must last until the next. */
void gcogen_relay_offer (GcogenRelay *self, GcogenIter *source, GcogenWaiter *waiter);
