/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer-lease-private.h>

/* gcogen_buffer_lease_close(), but many elements are freed as by gcogen_discard(). */
void gcogen_buffer_lease_discard (GcogenBufferLease *lease, gsize n_written, gsize n_read);
