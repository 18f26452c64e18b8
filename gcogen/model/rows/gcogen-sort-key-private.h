/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib-object.h>

/* Appends bytes that memcmp() orders as @key is to be ordered; none are the start of another key's.
 * NULL comes before numbers, and those before text. Fails for a value that has no order. */
gboolean gcogen_sort_key_append (GString *bytes, const GValue *key, GError **error);
