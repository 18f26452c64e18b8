/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* A child process with two pipes, for one thread at a time. Unlike a GSubprocess it needs no main
 * context to be waited for, and is reaped only here, so a signal never goes to a stranger. */

typedef enum
{
  GCOGEN_CHILD_NEW,
  GCOGEN_CHILD_RUNNING,
  GCOGEN_CHILD_TERMINATING,
  GCOGEN_CHILD_REAPED,
} GcogenChildState;

enum
{
  GCOGEN_CHILD_STDOUT,
  GCOGEN_CHILD_STDERR,
  GCOGEN_CHILD_N_PIPES,
};

typedef struct
{
  GcogenChildState state;
  int pipes[GCOGEN_CHILD_N_PIPES]; /* they do not block, and are -1 once closed */
  int exit_fd;                     /* becomes readable at the exit; -1 if the kernel has none */
  GPid pid;
  int wait_status;
} GcogenChild;

#define GCOGEN_CHILD_INIT { GCOGEN_CHILD_NEW, { -1, -1 }, -1 }

gboolean gcogen_child_start (GcogenChild *self, char **argv, const char *cwd, char **envp,
                             GError **error);

/* Never waits. Returns 0 if there is nothing now; at the end it also closes the pipe. */
gsize gcogen_child_read (GcogenChild *self, int pipe, gpointer room, gsize size, GError **error);

/* The timeout of a poll for the exit. */
int gcogen_child_get_poll_timeout (const GcogenChild *self);

/* Never waits. Tells whether the child has ended. */
gboolean gcogen_child_reap (GcogenChild *self);

/* Closes the pipes, and ends the child. Returns FALSE in place of waiting, unless it @may_wait. */
gboolean gcogen_child_end (GcogenChild *self, gboolean may_wait);
