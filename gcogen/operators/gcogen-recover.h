/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/operators/gcogen-reply.h>

G_BEGIN_DECLS

/**
 * SECTION:gcogen-recover
 * @title: Errors
 * @short_description: Going on after a generator has failed
 *
 * These see only the errors of a generator. A pull that is cancelled, or would block, is not one.
 */

/**
 * GcogenErrorFunc:
 * @failure: (nullable): what has gone wrong, borrowed for the call; %NULL only for the first attempt
 *   of gcogen_retry()
 * @reply: takes the generator to go on with, or %NULL, or an error
 * @user_data: the data that came with the function
 *
 * Decides how to go on after an error.
 *
 * Since: 1.1
 */
typedef void (*GcogenErrorFunc) (const GError *failure, GcogenReply *reply, gpointer user_data);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_generator_catch (GcogenGenerator *self, GcogenErrorFunc func,
                                         gpointer user_data, GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_retry (GType element_type, guint attempts, GTimeSpan delay,
                               GTimeSpan max_delay, GcogenErrorFunc func, gpointer user_data,
                               GDestroyNotify destroy);

G_END_DECLS
