/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/channel/gcogen-channel-private.h>
#include <gcogen/producer/gcogen-producer-private.h>

/* Drives a producer on the stack of a thread of its own, where to suspend is to block. */
typedef struct _GcogenWorker GcogenWorker;

GcogenWorker *gcogen_worker_new (const GcogenElementType *type, GcogenChannel *channel,
                                 const GcogenBody *body);
void gcogen_worker_unref (GcogenWorker *self);

/* The thread finishes the channel after the producer's cleanup. */
gboolean gcogen_worker_start (GcogenWorker *self, GError **error);

/* Runs the cleanup of a producer that has not started. */
void gcogen_worker_discard (GcogenWorker *self);

/* Ends the producer's blocking calls. Any thread may, after closing the channel. */
void gcogen_worker_interrupt (GcogenWorker *self);
