/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_REPLY (gcogen_reply_get_type ())

/**
 * GcogenReply:
 *
 * Where the function of an operator puts its result, or its error.
 */
typedef struct _GcogenReply GcogenReply;

/**
 * GcogenElementFunc:
 * @value: the element, borrowed for the call
 * @reply: takes the result, or an error
 * @user_data: the data that came with the function
 *
 * Works out a result from one element.
 */
typedef void (*GcogenElementFunc) (const GValue *value, GcogenReply *reply, gpointer user_data);

/**
 * GcogenPairFunc:
 * @first: a value, borrowed for the call
 * @second: another
 * @reply: takes the result, or an error
 * @user_data: the data that came with the function
 *
 * Works out a result from two values.
 */
typedef void (*GcogenPairFunc) (const GValue *first, const GValue *second, GcogenReply *reply,
                                gpointer user_data);

GCOGEN_API
GType gcogen_reply_get_type (void);

GCOGEN_API
GcogenReply *gcogen_reply_ref (GcogenReply *self);

GCOGEN_API
void gcogen_reply_unref (GcogenReply *self);

GCOGEN_API
void gcogen_reply_set_value (GcogenReply *self, const GValue *value);

GCOGEN_API
void gcogen_reply_set_boolean (GcogenReply *self, gboolean value);

GCOGEN_API
void gcogen_reply_set_int64 (GcogenReply *self, gint64 value);

GCOGEN_API
void gcogen_reply_set_double (GcogenReply *self, double value);

GCOGEN_API
void gcogen_reply_set_string (GcogenReply *self, const char *value);

GCOGEN_API
void gcogen_reply_set_object (GcogenReply *self, gpointer value);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_reply_set_uint64 (GcogenReply *self, guint64 value);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_reply_set_enum (GcogenReply *self, GType enum_type, int value);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_reply_set_flags (GcogenReply *self, GType flags_type, guint value);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_reply_set_variant (GcogenReply *self, GVariant *value);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_reply_set_boxed (GcogenReply *self, GType boxed_type, gconstpointer value);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_reply_set_context (GcogenReply *self, GMainContext *context);

GCOGEN_API
void gcogen_reply_fail (GcogenReply *self, const GError *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GcogenReply, gcogen_reply_unref)

G_END_DECLS
