/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type.h>
#include <gcogen/waiter/gcogen-waiter.h>

G_BEGIN_DECLS

/**
 * GcogenStatus:
 * @GCOGEN_STATUS_ERROR: the generator or the pull has failed, and the error says which
 * @GCOGEN_STATUS_END: there are no more elements
 * @GCOGEN_STATUS_READY: there is an element, or a run of them
 * @GCOGEN_STATUS_PENDING: there is nothing yet, and the waiter will be woken. Only a pull that takes
 *   a #GcogenWaiter or a timeout gives this.
 *
 * How a pull has turned out.
 */
typedef enum
{
  GCOGEN_STATUS_ERROR = -1,
  GCOGEN_STATUS_END = 0,
  GCOGEN_STATUS_READY = 1,
  GCOGEN_STATUS_PENDING = 2,
} GcogenStatus;

/**
 * GcogenRunFlags:
 * @GCOGEN_RUN_NONE: none of these
 * @GCOGEN_RUN_OWNED: each element owns what it points to, and the consumer may move it out and leave
 *   zeros. The generator clears what is left.
 * @GCOGEN_RUN_FLUSHED: more may be slow to come, so a batch should end here
 *
 * What a consumer needs to know of a #GcogenRun.
 */
typedef enum /*< flags >*/
{
  GCOGEN_RUN_NONE = 0,
  GCOGEN_RUN_OWNED = 1 << 0,
  GCOGEN_RUN_FLUSHED = 1 << 1,
} GcogenRunFlags;

typedef struct _GcogenRun GcogenRun;

/**
 * GcogenRun:
 * @elements: an array of elements
 * @n_elements: how many there are
 * @flags: how they may be used
 *
 * Elements that a generator lends, until it is next pulled or closed.
 */
struct _GcogenRun
{
  gpointer elements;
  gsize n_elements;
  GcogenRunFlags flags;

  /*< private >*/
  guint padding[3];
};

/**
 * GcogenGenerator:
 *
 * A lazy, asynchronous sequence of elements.
 */

#define GCOGEN_TYPE_GENERATOR (gcogen_generator_get_type ())

GCOGEN_API
G_DECLARE_INTERFACE (GcogenGenerator, gcogen_generator, GCOGEN, GENERATOR, GObject)

/**
 * GcogenGeneratorInterface:
 * @parent_iface: the parent interface
 * @get_element_type: gives the type of the elements, which never changes
 * @pull: takes back the last run, which has been used up, and lends the next. If there is none yet,
 *   it keeps the waiter, in place of any earlier one, to wake it later. It never blocks. It may lend
 *   an empty run, and should once gcogen_waiter_need_preempt() says so. It is not called again after
 *   the end or an error.
 * @close: takes back the last run and starts the cleanup. It returns %TRUE once that is over;
 *   otherwise it wakes the waiter later, and is called again. Optional. It is also called after the
 *   end or an error.
 *
 * The virtual functions of a #GcogenGenerator.
 *
 * The library stands in front of them. It keeps the unused part of a run, refuses overlapping pulls,
 * and reports an error once. It calls them one at a time, on the thread's own stack, and after the
 * first asynchronous pull only on that pull's thread.
 *
 * Derive from #GcogenBaseGenerator, which implements them. A class that must have another parent calls
 * gcogen_generator_start_close() as it is disposed of.
 */
struct _GcogenGeneratorInterface
{
  GTypeInterface parent_iface;

  GType (*get_element_type) (GcogenGenerator *self);
  GcogenStatus (*pull) (GcogenGenerator *self, GcogenWaiter *waiter, GcogenRun *run,
                        GError **error);
  gboolean (*close) (GcogenGenerator *self, GcogenWaiter *waiter);

  /*< private >*/
  gpointer padding[8];
};

GCOGEN_API
GType gcogen_generator_get_element_type (GcogenGenerator *self);

G_END_DECLS
