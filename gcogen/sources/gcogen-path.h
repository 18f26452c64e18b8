/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-version.h>
#include <gio/gio.h>

G_BEGIN_DECLS

GCOGEN_AVAILABLE_IN_1_1
GFile *gcogen_file_new_for_path (const char *path);

G_END_DECLS
