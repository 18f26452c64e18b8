/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-version.h>
#include <glib-object.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_ITEM (gcogen_item_get_type ())

/**
 * GcogenItem:
 *
 * An element of a #GcogenListModel, as an object.
 */
GCOGEN_API
G_DECLARE_FINAL_TYPE (GcogenItem, gcogen_item, GCOGEN, ITEM, GObject)

GCOGEN_API
const GValue *gcogen_item_get_value (GcogenItem *self);

GCOGEN_API
const char *gcogen_item_get_string (GcogenItem *self);

GCOGEN_API
double gcogen_item_get_number (GcogenItem *self);

G_END_DECLS
