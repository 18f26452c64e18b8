/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type.h>
#include <gcogen/model/gcogen-item.h>

/* Moves the owned @element into a new item, and leaves it owning nothing. */
GcogenItem *gcogen_item_new_take (const GcogenElementType *type, gpointer element);
