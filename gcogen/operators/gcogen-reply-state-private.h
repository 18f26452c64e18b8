/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-reply-private.h>

/* What a reply and the loop that calls the function share. */

/* Reading ahead costs a script about as much as three calls. */
#define GCOGEN_REPLY_MIN_AHEAD 4

struct _GcogenReply
{
  int ref_count;
  GcogenCallback *callback;
  const GcogenElementType *type;
  const guint8 *arguments[2];
  gsize n_at_hand;
  gsize n_ahead;   /* how many it has been shown, if it has read ahead */
  guint8 *results; /* NULL after the call */
  gsize n_results;
  GError *error;
  GcogenLateAnswer *late; /* whom to tell, if the answer may come after the call */
};
