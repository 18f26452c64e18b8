/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-version.h>

G_BEGIN_DECLS

/**
 * GcogenHopFunc:
 * @user_data: the data given to gcogen_hop()
 *
 * A function to run on the thread's own stack. It must not yield or await.
 */
typedef void (*GcogenHopFunc) (gpointer user_data);

GCOGEN_API
void gcogen_hop (GcogenHopFunc func, gpointer user_data);

G_END_DECLS
