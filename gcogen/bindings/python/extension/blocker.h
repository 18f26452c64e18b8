/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "wait.h"

typedef struct _Blocker Blocker;

Blocker *blocker_new (void);
void blocker_free (Blocker *self);

GcogenStatus blocker_run (Blocker *self, PollFunc poll, gpointer data, GTimeSpan timeout,
                          GError **error);
const GPollFD *blocker_query (Blocker *self, gsize *n_fds, int *timeout_ms);
