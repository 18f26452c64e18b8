/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/sources/gcogen-read.h>
#include <gcogen/sources/gcogen-spawn.h>
#include <gcogen/sources/read/gcogen-child-private.h>
#include <gcogen/sources/read/gcogen-read-ahead-private.h>
#include <gcogen/sources/read/gcogen-splitter-private.h>
#include <string.h>
#include <sys/wait.h>

/**
 * SECTION:gcogen-spawn
 * @title: Commands
 * @short_description: The output of a child process
 *
 * These run a command from the first pull on, and end it when the generator is closed. To write to a
 * child as well, start a #GSubprocess, and give that to gcogen_read_lines().
 */

/* How much of the standard error goes into the message of a failure. */
#define STDERR_TAIL_SIZE 4096

/* The most that a pipe can be made to hold, by default. */
#define LARGEST_PIPE_SIZE ((gsize) 1024 * 1024)

typedef struct
{
  GcogenBlockingInput input;
  GStrv argv;
  char *cwd;
  GStrv envp;
  int *ok_codes;
  gsize n_ok_codes;

  GcogenChild child;
  GcogenSplitter splitters[GCOGEN_CHILD_N_PIPES];

  /* It has one of these two. */
  GString *stderr_tail;
  GcogenReadBatch *untagged_lines;
} Command;

static void
output_line_unref (gpointer line)
{
  g_atomic_rc_box_release (line);
}

static gpointer
output_line_ref (gpointer line)
{
  return g_atomic_rc_box_acquire (line);
}

G_DEFINE_BOXED_TYPE (GcogenOutputLine, gcogen_output_line, output_line_ref, output_line_unref)

static GcogenOutputLine *
output_line_new (gboolean is_stderr, const char *text)
{
  gsize size = strlen (text) + 1;
  GcogenOutputLine *self = g_atomic_rc_box_alloc (sizeof *self + size);

  *self = (GcogenOutputLine) { is_stderr, memcpy (self + 1, text, size) };
  return self;
}

/**
 * gcogen_output_line_get_is_stderr:
 * @self: a line
 *
 * Tells which stream a command has written the line to.
 *
 * Returns: %TRUE for the standard error, and %FALSE for the standard output
 *
 * Since: 1.1
 */
gboolean
gcogen_output_line_get_is_stderr (const GcogenOutputLine *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->is_stderr;
}

/**
 * gcogen_output_line_get_text:
 * @self: a line
 *
 * Gets what a command has written, without the end of the line.
 *
 * Returns: valid UTF-8, which @self owns
 *
 * Since: 1.1
 */
const char *
gcogen_output_line_get_text (const GcogenOutputLine *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->text;
}

static void
split_pipe (Command *self, int pipe, GcogenReadBatch *batch)
{
  gsize size;
  gpointer room = gcogen_splitter_get_room (&self->splitters[pipe], &size);

  size = gcogen_child_read (&self->child, pipe, room, size, &batch->error);
  batch->is_last = self->child.pipes[pipe] < 0;
  gcogen_splitter_split (&self->splitters[pipe], size, batch);
  batch->is_last = FALSE;
}

static void
add_tagged_lines (Command *self, int pipe, GcogenReadBatch *batch)
{
  GcogenReadBatch *lines = self->untagged_lines;
  GcogenOutputLine **tagged;
  GcogenRun run;

  split_pipe (self, pipe, lines);
  gcogen_read_batch_lend (lines, &run);
  tagged = gcogen_element_array_reserve (&batch->elements, run.n_elements);
  for (gsize i = 0; i < run.n_elements; i++)
    tagged[i] = output_line_new (pipe == GCOGEN_CHILD_STDERR, ((char **) run.elements)[i]);

  batch->elements.length += run.n_elements;
  batch->flags |= GCOGEN_RUN_OWNED;
  batch->error = g_steal_pointer (&lines->error);
  gcogen_read_batch_reset (lines);
}

/* Reads what is there now. It stops some time, even if a process that the child has left writes on. */
static void
drain_stderr (Command *self, GError **error)
{
  GString *tail = self->stderr_tail;
  char bytes[4 * STDERR_TAIL_SIZE];
  gsize n_read = 1;

  for (gsize total = 0;
       total < LARGEST_PIPE_SIZE && n_read > 0 && self->child.pipes[GCOGEN_CHILD_STDERR] >= 0;
       total += n_read)
    {
      n_read = gcogen_child_read (&self->child, GCOGEN_CHILD_STDERR, bytes, sizeof bytes, error);
      g_string_append_len (tail, bytes, (gssize) n_read);
      if (tail->len > STDERR_TAIL_SIZE)
        g_string_erase (tail, 0, (gssize) (tail->len - STDERR_TAIL_SIZE));
    }
}

/* A tail that has been cut begins with a whole line, if it has one. */
static void
append_stderr (const GString *tail, GError *error)
{
  g_autofree char *valid = g_strchomp (g_utf8_make_valid (tail->str, (gssize) tail->len));
  const char *first_end = tail->len == STDERR_TAIL_SIZE ? strchr (valid, '\n') : NULL;

  if (*valid != '\0')
    {
      g_autofree char *message = error->message;

      error->message = g_strconcat (message, ": ", first_end != NULL ? first_end + 1 : valid, NULL);
    }
}

static void
check_exit (Command *self, GError **error)
{
  int status = self->child.wait_status;
  g_autofree char *name = NULL;

  for (gsize i = 0; i < self->n_ok_codes; i++)
    if (WIFEXITED (status) && WEXITSTATUS (status) == self->ok_codes[i])
      return;
  if (g_spawn_check_wait_status (status, error))
    return;

  name = g_filename_display_name (self->argv[0]);
  g_prefix_error (error, "%s: ", name);
  if (self->stderr_tail != NULL)
    {
      drain_stderr (self, NULL);
      append_stderr (self->stderr_tail, *error);
    }
}

/* A daemon that the child has started may keep the standard error open for ever. */
static gboolean
has_given_all (const Command *self)
{
  return self->child.pipes[GCOGEN_CHILD_STDOUT] < 0
         && (self->child.pipes[GCOGEN_CHILD_STDERR] < 0 || self->stderr_tail != NULL);
}

static void
command_read (GcogenBlockingInput *input, GcogenReadCaller caller, GcogenReadBatch *batch)
{
  Command *self = (Command *) input;
  GcogenChild *child = &self->child;
  gboolean awaits_exit;
  GPollFD fds[GCOGEN_CHILD_N_PIPES + 2];

  if (child->state == GCOGEN_CHILD_NEW
      && !gcogen_child_start (child, self->argv, self->cwd, self->envp, &batch->error))
    return;

  awaits_exit = has_given_all (self);
  batch->is_last = awaits_exit && gcogen_child_reap (child);
  if (batch->is_last)
    {
      check_exit (self, &batch->error);
      return;
    }

  for (int pipe = 0; pipe < GCOGEN_CHILD_N_PIPES; pipe++)
    fds[pipe] = (GPollFD) { child->pipes[pipe], G_IO_IN };
  fds[GCOGEN_CHILD_N_PIPES] = (GPollFD) { awaits_exit ? child->exit_fd : -1, G_IO_IN };
  gcogen_blocking_input_poll (input, fds, G_N_ELEMENTS (fds),
                              awaits_exit ? gcogen_child_get_poll_timeout (child) : -1,
                              &batch->error);

  for (int pipe = 0; pipe < GCOGEN_CHILD_N_PIPES && batch->error == NULL; pipe++)
    if (fds[pipe].revents == 0)
      continue;
    else if (self->untagged_lines != NULL)
      add_tagged_lines (self, pipe, batch);
    else if (pipe == GCOGEN_CHILD_STDOUT)
      split_pipe (self, pipe, batch);
    else
      drain_stderr (self, &batch->error);
}

static gboolean
command_close (GcogenBlockingInput *input, GcogenReadCaller caller)
{
  return gcogen_child_end (&((Command *) input)->child, caller != GCOGEN_READ_CALLER_CANNOT_WAIT);
}

static void
command_free (GcogenBlockingInput *input)
{
  Command *self = (Command *) input;

  for (int pipe = 0; pipe < GCOGEN_CHILD_N_PIPES; pipe++)
    gcogen_splitter_clear (&self->splitters[pipe]);
  if (self->stderr_tail != NULL)
    g_string_free (self->stderr_tail, TRUE);
  g_clear_pointer (&self->untagged_lines, gcogen_read_batch_unref);
  g_strfreev (self->argv);
  g_free (self->cwd);
  g_strfreev (self->envp);
  g_free (self->ok_codes);
  g_free (self);
}

/**
 * gcogen_spawn_full:
 * @argv: (array zero-terminated=1) (element-type filename): the program, which is looked for in `PATH`,
 *   and its arguments. No shell sees them.
 * @cwd: (type filename) (nullable): its working folder, or %NULL for that of this process
 * @envp: (array zero-terminated=1) (element-type filename) (nullable): its whole environment, or %NULL
 *   for that of this process
 * @flags: what to give
 * @ok_codes: (array length=n_ok_codes) (nullable): exit codes beside 0 that are no failure, such as
 *   grep's 1
 * @n_ok_codes: how many there are
 *
 * Runs a command as gcogen_spawn() does, with more choices. All arguments are copied.
 *
 * With %GCOGEN_SPAWN_BOTH_STREAMS the elements are the lines of both streams, as
 * gcogen_read_lines_full() gives them with %GCOGEN_TEXT_ERRORS_REPLACE. Each stream keeps its order;
 * between the two, lines come as they are read. The error of a failing exit follows the last line of
 * either.
 *
 * Returns: (transfer full): a generator of #GBytes, or of #GcogenOutputLine
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_spawn_full (const char *const *argv, const char *cwd, const char *const *envp,
                   GcogenSpawnFlags flags, const int *ok_codes, gsize n_ok_codes)
{
  static const GcogenBlockingInputFuncs funcs = { command_read, command_close, command_free };
  static const GcogenSplitter blocks = { GCOGEN_SPLIT_BLOCKS, GCOGEN_DEFAULT_BLOCK_SIZE };
  static const GcogenSplitter lines = { GCOGEN_SPLIT_TEXT_LINES, GCOGEN_DEFAULT_MAX_LINE_LENGTH,
                                        .replaces = TRUE };
  gboolean gives_both = (flags & GCOGEN_SPAWN_BOTH_STREAMS) != 0;
  Command *self;

  g_return_val_if_fail (argv != NULL && argv[0] != NULL, NULL);
  g_return_val_if_fail (ok_codes != NULL || n_ok_codes == 0, NULL);

  self = g_new (Command, 1);
  *self = (Command) {
    .input = { &funcs, GCOGEN_WAIT_UNBOUNDED },
    .argv = g_strdupv ((GStrv) argv),
    .cwd = g_strdup (cwd),
    .envp = g_strdupv ((GStrv) envp),
    .ok_codes = g_memdup2 (ok_codes, n_ok_codes * sizeof *ok_codes),
    .n_ok_codes = n_ok_codes,
    .child = GCOGEN_CHILD_INIT,
    .stderr_tail = gives_both ? NULL : g_string_new (NULL),
    .untagged_lines = gives_both ? gcogen_read_batch_new (G_TYPE_STRING) : NULL,
  };
  for (int pipe = 0; pipe < GCOGEN_CHILD_N_PIPES; pipe++)
    {
      self->splitters[pipe] = gives_both ? lines : blocks;
      gcogen_splitter_open (&self->splitters[pipe], NULL);
    }
  return gcogen_read_ahead_new (gives_both ? GCOGEN_TYPE_OUTPUT_LINE : G_TYPE_BYTES, &self->input);
}

/**
 * gcogen_spawn:
 * @argv: (array zero-terminated=1) (element-type filename): the program, which is looked for in `PATH`,
 *   and its arguments. They are copied, and no shell sees them.
 *
 * Gives the standard output of a command, as an input for gcogen_read_lines() and its kin. The command
 * starts at the first pull, and reads `/dev/null`. A thread serves it, so any kind of pull works.
 *
 * A command that cannot start fails the generator with a #G_SPAWN_ERROR. After all its output, an exit
 * code other than 0 fails it with a #G_SPAWN_EXIT_ERROR of that code, and death by a signal with
 * %G_SPAWN_ERROR_FAILED. The standard error is always read, and its last 4 KiB end that message.
 *
 * Closing or dropping the generator sends the command `SIGTERM`, and a second later `SIGKILL`. The
 * close is complete once the command has been reaped.
 *
 * Returns: (transfer full): a generator of #GBytes
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_spawn (const char *const *argv)
{
  return gcogen_spawn_full (argv, NULL, NULL, GCOGEN_SPAWN_NONE, NULL, 0);
}
