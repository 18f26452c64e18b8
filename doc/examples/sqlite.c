/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Streams the rows of an SQLite query from a thread to the main loop, and stops it half way. */

#include <gcogen/gcogen.h>
#include <sqlite3.h>
#include <stdlib.h>

#define N_ROWS 200000

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

typedef struct
{
  const char *sql;
  int n_read;
  int n_shown;
  gboolean is_done;
  GError *error;
} Query;

static gboolean
fail (sqlite3 *database, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "SQLite: %s", sqlite3_errmsg (database));
  return FALSE;
}

static int
is_cancelled (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

static gboolean
read_rows (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Query *query = user_data;
  g_autoptr (sqlite3) database = NULL;
  g_autoptr (sqlite3_stmt) statement = NULL;
  int code;

  if (sqlite3_open (":memory:", &database) != SQLITE_OK
      || sqlite3_prepare_v2 (database, query->sql, -1, &statement, NULL) != SQLITE_OK)
    return fail (database, error);

  /* With this, a close also ends a step that takes long to find its row. */
  sqlite3_progress_handler (database, 1000, is_cancelled, gcogen_coroutine_get_cancellable (co));

  for (; (code = sqlite3_step (statement)) == SQLITE_ROW; query->n_read++)
    if (!gcogen_yield_string (co, (const char *) sqlite3_column_text (statement, 0)))
      return TRUE;
  return code == SQLITE_DONE || fail (database, error);
}

static gboolean
show_row (const GValue *row, gpointer user_data)
{
  Query *query = user_data;

  if (++query->n_shown % (N_ROWS / 10) == 0)
    g_print ("%s\n", g_value_get_string (row));
  return query->n_shown < N_ROWS / 2;
}

static void
on_closed (GObject *rows, GAsyncResult *result, gpointer user_data)
{
  Query *query = user_data;

  gcogen_generator_close_finish (GCOGEN_GENERATOR (rows), result, NULL);
  query->is_done = TRUE;
}

static void
on_shown (GObject *rows, GAsyncResult *result, gpointer user_data)
{
  Query *query = user_data;

  gcogen_generator_foreach_finish (GCOGEN_GENERATOR (rows), result, &query->error);
  gcogen_generator_close_async (GCOGEN_GENERATOR (rows), NULL, on_closed, query);
}

int
main (void)
{
  Query query = { "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers) "
                  "SELECT 'Row ' || n FROM numbers LIMIT " G_STRINGIFY (N_ROWS) };
  g_autoptr (GcogenGenerator) rows =
    gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_THREAD (read_rows, &query, NULL));

  gcogen_generator_foreach_async (rows, show_row, &query, NULL, NULL, on_shown, &query);
  while (!query.is_done)
    g_main_context_iteration (NULL, TRUE);

  if (query.error != NULL)
    {
      g_printerr ("%s\n", query.error->message);
      g_error_free (query.error);
      return EXIT_FAILURE;
    }

  g_print ("Showed %d of %d rows; the query was stopped after %d.\n", query.n_shown, N_ROWS,
           query.n_read);
  return query.n_shown == N_ROWS / 2 && query.n_read < N_ROWS ? EXIT_SUCCESS : EXIT_FAILURE;
}
