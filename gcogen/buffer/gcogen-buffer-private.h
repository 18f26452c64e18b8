/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>

/* gcogen_buffer_can_push_more() with no look-ups, for a caller that asks at each element. @capacity
 * counts only if @iface has no can_push_more. */
gboolean gcogen_buffer_ask (GcogenBuffer *self, const GcogenBufferInterface *iface, gsize capacity);
