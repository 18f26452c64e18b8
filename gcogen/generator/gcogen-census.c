/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/generator/gcogen-census-private.h>
#include <gcogen/generator/gcogen-census.h>
#include <gcogen/generator/gcogen-front-private.h>
#include <gcogen/producer/gcogen-engine-private.h>

/**
 * SECTION:gcogen-census
 * @title: Debugging
 * @short_description: Listing the live generators
 *
 * With `GCOGEN_DEBUG=generators` in its environment, a program keeps a list of its generators. It
 * prints those that are left when it exits.
 */

typedef struct
{
  gpointer subject;
  GcogenCensusKind kind;
  const char *name;
  guint64 number;
} Entry;

/* What a listing has learnt of a generator. */
typedef struct
{
  const Entry *entry;
  GcogenFront *front;
  GcogenEngine *engine;
  const GcogenWaiter *consumer; /* of the pull that is pending */
} Row;

static GMutex lock;
static GHashTable *entries;

void
gcogen_census_write (gpointer subject, GcogenCensusKind kind, const char *name)
{
  static guint64 n_written;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Entry entry = { subject, kind, name };

  if (entries == NULL)
    entries = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  if (kind == GCOGEN_CENSUS_GONE)
    {
      g_hash_table_remove (entries, subject);
      return;
    }
  entry.number = ++n_written;
  g_hash_table_insert (entries, subject, g_memdup2 (&entry, sizeof entry));
}

static const GcogenWaiter *
get_consumer (const Row *row)
{
  const GcogenWaiter *waiter = NULL;

  if (row->engine != NULL && row->engine->consumer != NULL)
    return row->engine->consumer;

  /* A debugger may have stopped this thread while it holds the lock. */
  if (row->front != NULL && g_mutex_trylock (&row->front->lock))
    {
      if (row->engine == NULL && row->front->holder != NULL && row->front->holder->cursor == NULL)
        waiter = row->front->waiter;
      g_mutex_unlock (&row->front->lock);
    }
  return waiter;
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  return ((const Row *) a)->entry->number < ((const Row *) b)->entry->number ? -1 : 1;
}

/* An engine and the front that it stands behind make one row. */
static GArray *
list_rows (void)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Row));
  g_autoptr (GHashTable) fronts = g_hash_table_new (NULL, NULL);
  g_autoptr (GList) all = entries != NULL ? g_hash_table_get_values (entries) : NULL;

  for (GList *link = all; link != NULL; link = link->next)
    {
      const Entry *entry = link->data;

      if (entry->kind != GCOGEN_CENSUS_ENGINE)
        g_hash_table_insert (fronts, ((GcogenFront *) entry->subject)->engine, entry->subject);
    }

  for (GList *link = all; link != NULL; link = link->next)
    {
      const Entry *entry = link->data;
      Row row = { entry, entry->subject };

      if (entry->kind == GCOGEN_CENSUS_ENGINE)
        row = (Row){ entry, g_hash_table_lookup (fronts, entry->subject), entry->subject };
      else if (g_hash_table_contains (entries, row.front->engine))
        continue;
      row.consumer = get_consumer (&row);
      g_array_append_val (rows, row);
    }
  g_array_sort (rows, compare_rows);
  return rows;
}

static const char *
describe_producer (GcogenProducer *producer)
{
  static const char *const awaited[] = {
    [GCOGEN_AWAITED_WAKE] = "waits for its waiter to be woken",
    [GCOGEN_AWAITED_CALL] = "waits for an asynchronous call",
    [GCOGEN_AWAITED_GENERATOR] = "waits for a generator",
    [GCOGEN_AWAITED_IO] = "waits for I/O",
    [GCOGEN_AWAITED_TASK] = "waits for a task",
    [GCOGEN_AWAITED_THREAD] = "waits for a call on another thread",
    [GCOGEN_AWAITED_TIME] = "waits for a timer",
  };
  GcogenCoro *coro = &producer->coro;

  if (coro->status >= GCOGEN_CORO_RETURNED)
    return "has ended";
  if (gcogen_coro_is_running (coro))
    return "is running";
  if (producer->is_delegating)
    return "waits for its delegate to end";
  if (gcogen_coro_must_wait (coro))
    return awaited[coro->awaited];
  return gcogen_coro_has_started (coro) ? "waits for a pull" : "has not started";
}

static const char *
describe (const Row *row)
{
  if (row->front != NULL && g_atomic_int_get (&row->front->is_closed))
    return "is closed";
  if (row->engine != NULL)
    return describe_producer (&row->engine->producer);
  if (row->front->is_busy)
    return "is running";
  if (row->consumer != NULL || gcogen_front_is_closing (row->front))
    return "waits for its source";
  return row->front->has_started ? "waits for a pull" : "has not started";
}

/* @pulled gives, for a consumer's waiter, the number of the generator that it waits for. */
static void
print_row (const Row *row, guint number, GHashTable *pulled)
{
  GcogenCoro *coro = row->engine != NULL ? &row->engine->producer.coro : NULL;
  const GcogenElementType *type = coro != NULL ? row->engine->producer.type : row->front->type;
  g_autoptr (GString) line = g_string_new (NULL);
  gpointer source = NULL;

  if (coro != NULL)
    g_string_append_printf (line, "%s %s()", coro->kind == GCOGEN_KIND_FIBER_ ? "fiber" : "frame",
                            row->entry->name);
  else if (row->entry->kind == GCOGEN_CENSUS_THREAD)
    g_string_append_printf (line, "thread %s()", row->entry->name);
  else
    g_string_append (line, row->entry->name);

  g_string_append_printf (line, " of %s", g_type_name (type->gtype));
  if (row->front != NULL)
    g_string_append_printf (line, " at %p", (gpointer) row->front->generator);
  g_string_append_printf (line, ": %s", describe (row));

  if (coro != NULL && gcogen_coro_must_wait (coro) && coro->awaited == GCOGEN_AWAITED_GENERATOR)
    source = g_hash_table_lookup (pulled, &coro->waiter);
  if (source != NULL)
    g_string_append_printf (line, ", number %u", GPOINTER_TO_UINT (source));
  if (row->front != NULL && gcogen_front_is_closing (row->front) && !row->front->is_closed)
    g_string_append (line, ", and is closing");
  g_printerr ("%4u. %s\n", number, line->str);
}

static void
print_all (gboolean even_if_none)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (GArray) rows = list_rows ();
  g_autoptr (GHashTable) pulled = g_hash_table_new (NULL, NULL);

  /* A chain of operators shares one waiter, and its newest link is the one that is pulled. */
  for (guint i = 0; i < rows->len; i++)
    g_hash_table_insert (pulled, (gpointer) g_array_index (rows, Row, i).consumer,
                         GUINT_TO_POINTER (i + 1));

  if (rows->len > 0 || even_if_none)
    g_printerr ("gcogen: live generators: %u\n", rows->len);
  for (guint i = 0; i < rows->len; i++)
    print_row (&g_array_index (rows, Row, i), i + 1, pulled);
}

/**
 * gcogen_debug_print_generators:
 *
 * Prints each live generator on standard error, oldest first, with its name and what it waits for.
 * It needs `GCOGEN_DEBUG=generators`, and is meant to be called from a debugger.
 *
 * It does not stop other threads, so what it says of their generators may be out of date.
 */
void
gcogen_debug_print_generators (void)
{
  if (gcogen_debug_flags & GCOGEN_DEBUG_GENERATORS)
    print_all (TRUE);
  else
    g_printerr ("gcogen: generators are listed only with GCOGEN_DEBUG=generators\n");
}

__attribute__ ((destructor)) static void
print_at_exit (void)
{
  if (gcogen_debug_flags & GCOGEN_DEBUG_GENERATORS)
    print_all (FALSE);
}
