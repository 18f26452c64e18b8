/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

/* The build puts this before each file of the library. GLib's own hints pass the condition through an
 * `if`, where gcc 12 loses them. */

#ifndef __ASSEMBLER__

#include <glib.h>

#undef G_LIKELY
#undef G_UNLIKELY
#define G_LIKELY(condition) (__builtin_expect (!!(condition), 1))
#define G_UNLIKELY(condition) (__builtin_expect (!!(condition), 0))

#endif
