/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* G_DEFINE_QUARK() keeps its quark in a plain variable, which is a data race when two threads are the
 * first to ask. Declare the function first, and use no semicolon. */
#define GCOGEN_DEFINE_QUARK(text, name)                                                            \
  GQuark name##_quark (void)                                                                       \
  {                                                                                                \
    static GQuark kept;                                                                            \
    GQuark quark = __atomic_load_n (&kept, __ATOMIC_RELAXED);                                      \
                                                                                                   \
    if (G_UNLIKELY (quark == 0))                                                                   \
      __atomic_store_n (&kept, quark = g_quark_from_static_string (text), __ATOMIC_RELAXED);       \
    return quark;                                                                                  \
  }
