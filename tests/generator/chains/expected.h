/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The reference: what a chain may give, worked out with arrays. */

#pragma once

#include "plan.h"

#define EXPECTED_MAX 4096

typedef struct
{
  int length;
  gboolean may_end; /* after the last value */
  int values[EXPECTED_MAX];
  guint8 may_fail[EXPECTED_MAX + 1]; /* after so many values */
} Expected;

/* A merge counts with the elements that it has recorded so far, and this checks their order. With
 * @may_fail_anywhere, a chunk may be cut short at any element. Free the result with g_free(). */
Expected *expected_new (const Node *node, gboolean may_fail_anywhere);
