/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>
#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_PUSH_HANDLE (gcogen_push_handle_get_type ())

/**
 * GcogenPushHandle:
 *
 * The producer's end of a generator that is fed from outside.
 */
GCOGEN_API
G_DECLARE_FINAL_TYPE (GcogenPushHandle, gcogen_push_handle, GCOGEN, PUSH_HANDLE, GObject)

/**
 * GcogenDemandFunc:
 * @handle: the handle to answer through
 * @n_wanted: how many elements the buffer has room for, at least one
 * @user_data: the data that came with the function
 *
 * Is told that the consumer is waiting and the buffer is empty. Answer, now or later, by pushing any
 * number of elements, by finishing or by failing. It is not called again before an answer; an empty
 * batch is one.
 */
typedef void (*GcogenDemandFunc) (GcogenPushHandle *handle, guint n_wanted, gpointer user_data);

/**
 * GcogenCloseFunc:
 * @handle: the handle, which takes no more elements
 * @user_data: the data that came with the function
 *
 * Cleans up after a producer. If that takes time, it calls gcogen_push_handle_hold_close().
 */
typedef void (*GcogenCloseFunc) (GcogenPushHandle *handle, gpointer user_data);

GCOGEN_API
GcogenPushHandle *gcogen_push_handle_new (GType element_type, GcogenBuffer *buffer);

GCOGEN_API
GType gcogen_push_handle_get_element_type (GcogenPushHandle *self);

GCOGEN_API
void gcogen_push_handle_set_demand_func (GcogenPushHandle *self, GcogenDemandFunc func,
                                         gpointer user_data, GDestroyNotify destroy);

GCOGEN_API
void gcogen_push_handle_set_close_func (GcogenPushHandle *self, GcogenCloseFunc func,
                                        gpointer user_data, GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_push_handle_create_generator (GcogenPushHandle *self);

GCOGEN_API
gboolean gcogen_push_handle_push_strv (GcogenPushHandle *self, const char *const *strings,
                                       GError **error);

GCOGEN_API
gboolean gcogen_push_handle_push_value (GcogenPushHandle *self, const GValue *value,
                                        GError **error);

GCOGEN_API
gboolean gcogen_push_handle_push_values (GcogenPushHandle *self, const GValue *values,
                                         gsize n_values, GError **error);

GCOGEN_API
gboolean gcogen_push_handle_push (GcogenPushHandle *self, GType type, gconstpointer elements,
                                  gsize n_elements, GError **error);

GCOGEN_API
gboolean gcogen_push_handle_push_take (GcogenPushHandle *self, GType type, gpointer elements,
                                       gsize n_elements, GError **error);

GCOGEN_API
gboolean gcogen_push_handle_can_push_more (GcogenPushHandle *self);

GCOGEN_API
gboolean gcogen_push_handle_is_open (GcogenPushHandle *self);

GCOGEN_API
void gcogen_push_handle_end (GcogenPushHandle *self);

GCOGEN_API
void gcogen_push_handle_fail (GcogenPushHandle *self, const GError *reason);

GCOGEN_API
void gcogen_push_handle_hold_close (GcogenPushHandle *self);

GCOGEN_API
void gcogen_push_handle_release_close (GcogenPushHandle *self);

G_END_DECLS
