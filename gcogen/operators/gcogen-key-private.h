/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-reply-private.h>

/* Values as keys. Numbers, strings, string arrays, bytes, views, variants, files and plain structs are
 * compared by what they hold, and other objects by identity. Whole numbers of different types may be
 * equal, and so may %NULL of any. */

/* Fails for a boxed value that cannot be compared. The other two take only keys that have passed. */
gboolean gcogen_key_check (const GValue *key, GError **error);

/* Gets and checks the key of @element. It is owned if @key_func has a function, whose results are
 * values; otherwise it shows the element. */
gboolean gcogen_key_get (GcogenCallback *key_func, gconstpointer element, GValue *key,
                         GError **error);

guint gcogen_key_hash (gconstpointer key);
gboolean gcogen_key_equal (gconstpointer key, gconstpointer other);
