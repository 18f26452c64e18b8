/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type.h>
#include <gcogen/model/gcogen-item.h>

/* If @take, it moves @element into the item and leaves it owning nothing; otherwise it copies it. */
GcogenItem *gcogen_item_new (const GcogenElementType *type, gpointer element, gboolean take);
