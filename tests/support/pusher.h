/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "script.h"

/* A generator whose push handle answers each demand with one step of a script. */
GcogenGenerator *pusher_new (GType type, GcogenBuffer *buffer, const char *text, PlayLog *log,
                             gboolean is_outermost);
