/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-waiter-private.h>

/* Opens once, when a thread is done. Any thread may wait for that, and no scheduler has to run. */
typedef struct _GcogenLatch GcogenLatch;

/* @opener is the waiter of the thread that will open it. With NULL, it only stands for others. */
GcogenLatch *gcogen_latch_new (GcogenWaiter *opener);
GcogenLatch *gcogen_latch_ref (GcogenLatch *self);
void gcogen_latch_unref (GcogenLatch *self);

void gcogen_latch_open (GcogenLatch *self);

/* Has @self count as open only once @other (nullable) is too. Call it before anybody can find it open. */
void gcogen_latch_add (GcogenLatch *self, GcogenLatch *other);

/* Returns TRUE if it is open. Otherwise @waiter (nullable) is woken when it is. */
gboolean gcogen_latch_poll (GcogenLatch *self, GcogenWaiter *waiter);
