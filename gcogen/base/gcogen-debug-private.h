/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* The words of the GCOGEN_DEBUG environment variable. */
typedef enum
{
  GCOGEN_DEBUG_YIELDS = 1 << 0,     /* no yield is inline, so that each one is checked */
  GCOGEN_DEBUG_GENERATORS = 1 << 1, /* the live generators are listed */
  GCOGEN_DEBUG_MARKS = 1 << 2,      /* not a word: Sysprof is recording this process */
} GcogenDebugFlags;

extern guint gcogen_debug_flags;
