/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_POLICY_BUFFER (gcogen_policy_buffer_get_type ())

/**
 * GcogenPolicyBuffer:
 *
 * A #GcogenBuffer around another, with a further limit.
 */
GCOGEN_API
G_DECLARE_DERIVABLE_TYPE (GcogenPolicyBuffer, gcogen_policy_buffer, GCOGEN, POLICY_BUFFER, GObject)

/**
 * GcogenBufferPredicate:
 * @buffer: the buffer, which is not empty
 * @user_data: the data that came with the function
 *
 * Decides whether a producer may push another element.
 *
 * Returns: %FALSE to hand over first
 */
typedef gboolean (*GcogenBufferPredicate) (GcogenBuffer *buffer, gpointer user_data);

/**
 * GcogenPolicyBufferClass:
 * @parent_class: the parent class
 * @can_push_more: the policy. It is asked only while the storage has elements and takes more. The
 *   default calls the predicate, if there is one.
 *
 * The virtual functions of a #GcogenPolicyBuffer.
 */
struct _GcogenPolicyBufferClass
{
  GObjectClass parent_class;

  gboolean (*can_push_more) (GcogenPolicyBuffer *self);

  /*< private >*/
  gpointer padding[4];
};

GCOGEN_API
GcogenBuffer *gcogen_policy_buffer_new (GcogenBuffer *storage, GcogenBufferPredicate predicate,
                                        gpointer user_data, GDestroyNotify destroy);

G_END_DECLS
