/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/channel/gcogen-channel-private.h>
#include <gcogen/channel/gcogen-push-handle.h>

typedef struct
{
  GCallback func;
  gpointer user_data;
  GDestroyNotify destroy;
} GcogenPushCallback;

struct _GcogenPushHandle
{
  GObject parent_instance;

  const GcogenElementType *type;
  GcogenChannel *channel;
  gboolean has_generator;

  /* Only the generator uses these, once it exists. */
  GcogenPushCallback demand;
  GcogenPushCallback close;
  gboolean closes_in_unref;

  GMutex lock;
  gboolean holds_close;
  GcogenWaiter *closer;
};

/* Frees the data of the callbacks, and forgets them. */
void gcogen_push_handle_clear_callbacks (GcogenPushHandle *self);

/* One that g_object_new() has made has no type of element. */
static inline gboolean
gcogen_push_handle_is_valid (GcogenPushHandle *self)
{
  return GCOGEN_IS_PUSH_HANDLE (self) && self->channel != NULL;
}
