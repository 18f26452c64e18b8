/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <gcogen/sources/read/gcogen-child-private.h>
#include <gcogen/sources/read/gcogen-descriptor-private.h>
#include <glib-unix.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* How long a child has between SIGTERM and SIGKILL. */
#define GRACE_MS 1000

/* How often to look for the exit where no descriptor announces it. */
#define EXIT_POLL_MS 5

static void
close_fd (int *fd)
{
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
}

gboolean
gcogen_child_start (GcogenChild *self, char **argv, const char *cwd, char **envp, GError **error)
{
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES;

  g_assert (self->state == GCOGEN_CHILD_NEW);

  if (!g_spawn_async_with_pipes (cwd, argv, envp, flags, NULL, NULL, &self->pid, NULL,
                                 &self->pipes[GCOGEN_CHILD_STDOUT],
                                 &self->pipes[GCOGEN_CHILD_STDERR], error))
    return FALSE;

  self->state = GCOGEN_CHILD_RUNNING;
#ifdef SYS_pidfd_open
  self->exit_fd = (int) syscall (SYS_pidfd_open, self->pid, 0);
#endif
  return g_unix_set_fd_nonblocking (self->pipes[GCOGEN_CHILD_STDOUT], TRUE, error)
         && g_unix_set_fd_nonblocking (self->pipes[GCOGEN_CHILD_STDERR], TRUE, error);
}

gsize
gcogen_child_read (GcogenChild *self, int pipe, gpointer room, gsize size, GError **error)
{
  gssize n_read = read (self->pipes[pipe], room, size);

  if (n_read == 0)
    close_fd (&self->pipes[pipe]);
  else if (n_read < 0 && errno != EAGAIN && errno != EINTR)
    gcogen_set_error_from_errno (error);
  return MAX (n_read, 0);
}

int
gcogen_child_get_poll_timeout (const GcogenChild *self)
{
  return self->exit_fd >= 0 ? -1 : EXIT_POLL_MS;
}

/* A program that ignores SIGCHLD gets ECHILD here and no status. As in GLib, that counts as success. */
static gboolean
wait_for_exit (GcogenChild *self, int options)
{
  pid_t found;

  if (self->state == GCOGEN_CHILD_REAPED)
    return TRUE;
  while ((found = waitpid (self->pid, &self->wait_status, options)) < 0 && errno == EINTR)
    ;
  if (found == 0)
    return FALSE;

  self->state = GCOGEN_CHILD_REAPED;
  close_fd (&self->exit_fd);
  return TRUE;
}

gboolean
gcogen_child_reap (GcogenChild *self)
{
  g_assert (self->state != GCOGEN_CHILD_NEW);

  return wait_for_exit (self, WNOHANG);
}

static void
wait_or_kill (GcogenChild *self)
{
  gint64 deadline = g_get_monotonic_time () / 1000 + GRACE_MS;

  while (!gcogen_child_reap (self))
    {
      int left = (int) (deadline - g_get_monotonic_time () / 1000);

      if (left > 0)
        g_poll (&(GPollFD) { self->exit_fd, G_IO_IN }, 1, self->exit_fd >= 0 ? left : EXIT_POLL_MS);
      else
        {
          kill (self->pid, SIGKILL);
          wait_for_exit (self, 0);
        }
    }
}

gboolean
gcogen_child_end (GcogenChild *self, gboolean may_wait)
{
  if (self->state == GCOGEN_CHILD_RUNNING && !gcogen_child_reap (self))
    {
      kill (self->pid, SIGTERM);
      self->state = GCOGEN_CHILD_TERMINATING;
    }

  /* A closed pipe also ends the children of a shell, at their next write. A child that cleans up may
   * still have something to say, which must not kill it. */
  close_fd (&self->pipes[GCOGEN_CHILD_STDOUT]);
  if (self->state == GCOGEN_CHILD_TERMINATING && !may_wait)
    return FALSE;
  if (self->state == GCOGEN_CHILD_TERMINATING)
    wait_or_kill (self);
  close_fd (&self->pipes[GCOGEN_CHILD_STDERR]);
  return TRUE;
}
