/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/io/gcogen-io-backend.h>

/**
 * SECTION:gcogen-io-backend
 * @title: GcogenIoBackend
 * @short_description: How the kernel is asked to wait
 *
 * Each scheduler that waits for a #GcogenIo has one back end. This interface is for plugins of
 * %GCOGEN_PLUGIN_KIND_IO, and is not stable API.
 */

G_DEFINE_INTERFACE (GcogenIoBackend, gcogen_io_backend, G_TYPE_OBJECT)

static void
gcogen_io_backend_default_init (GcogenIoBackendInterface *iface)
{
}
