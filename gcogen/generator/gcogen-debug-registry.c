/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/generator/gcogen-debug-registry-private.h>
#include <gcogen/generator/gcogen-debug-registry.h>
#include <gcogen/generator/gcogen-state-fields-private.h>

/**
 * SECTION:gcogen-debug-registry
 * @title: Debugging
 * @short_description: Listing the live generators
 *
 * With `GCOGEN_DEBUG=generators` in its environment, a program keeps a list of its generators. It
 * prints those that are left when it exits.
 */

static GMutex lock;
static GQueue states;     /* oldest first */
static GHashTable *links; /* from a state to its link */

void
gcogen_debug_registry_write (gpointer state, gboolean is_alive)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gpointer link;

  if (links == NULL)
    links = g_hash_table_new (NULL, NULL);

  if (is_alive)
    {
      g_queue_push_tail (&states, state);
      g_hash_table_insert (links, state, states.tail);
    }
  else if (g_hash_table_steal_extended (links, state, NULL, &link))
    g_queue_delete_link (&states, link);
}

static GcogenCoro *
get_coro (GcogenState *state)
{
  return state->funcs->get_coro != NULL ? state->funcs->get_coro (state->data) : NULL;
}

/* Of the pull that is pending. A debugger may have stopped this thread while it holds the lock. */
static const GcogenWaiter *
get_waiter (GcogenState *state)
{
  const GcogenWaiter *waiter = NULL;

  if (g_mutex_trylock (&state->lock))
    {
      if (state->consumer != NULL && state->consumer->cursor == NULL)
        waiter = state->waiter;
      g_mutex_unlock (&state->lock);
    }
  return waiter;
}

static const char *
describe_coro (GcogenCoro *coro)
{
  if (coro->status >= GCOGEN_CORO_RETURNED)
    return "has ended";
  if (gcogen_coro_is_running (coro))
    return "is running";
  if (gcogen_coro_must_wait (coro) || coro->awaited == GCOGEN_AWAITED_DELEGATE)
    return gcogen_awaited_describe (coro->awaited);
  return gcogen_coro_has_started (coro) ? "waits for a pull" : "has not started";
}

static const char *
describe (GcogenState *state, GcogenCoro *coro)
{
  GcogenPhase phase = gcogen_state_get_phase (state);

  if (phase == GCOGEN_PHASE_CLOSED)
    return "is closed";
  if (coro != NULL && coro->kind != GCOGEN_KIND_THREAD_)
    return describe_coro (coro);
  if (g_atomic_pointer_get (&state->runner) != NULL)
    return "is running";
  if (get_waiter (state) != NULL || phase > GCOGEN_PHASE_OPEN)
    return "waits for its source";
  return phase == GCOGEN_PHASE_OPEN ? "waits for a pull" : "has not started";
}

/* @pulled gives, for a consumer's waiter, the number of the generator that it waits for. */
static void
print_row (GcogenState *state, guint number, GHashTable *pulled)
{
  static const char *const kinds[] = { "frame", "fiber", "thread" };
  g_autoptr (GString) line = g_string_new (NULL);
  GcogenPhase phase = gcogen_state_get_phase (state);
  GcogenCoro *coro = get_coro (state);
  gpointer source = NULL;

  if (coro != NULL)
    g_string_append_printf (line, "%s %s()", kinds[coro->kind], coro->name);
  else
    g_string_append (line, G_OBJECT_TYPE_NAME (state->generator));
  g_string_append_printf (line, " of %s", g_type_name (state->type->gtype));
  if (state->funcs->free == NULL)
    g_string_append_printf (line, " at %p", state->generator);
  g_string_append_printf (line, ": %s", describe (state, coro));

  if (coro != NULL && coro->kind != GCOGEN_KIND_THREAD_ && gcogen_coro_must_wait (coro)
      && coro->awaited == GCOGEN_AWAITED_GENERATOR)
    source = g_hash_table_lookup (pulled, &coro->waiter);
  if (source != NULL)
    g_string_append_printf (line, ", number %u", GPOINTER_TO_UINT (source));
  if (phase == GCOGEN_PHASE_CLOSE_WANTED || phase == GCOGEN_PHASE_CLOSING)
    g_string_append (line, ", and is closing");
  g_printerr ("%4u. %s\n", number, line->str);
}

static void
print_all (gboolean even_if_none)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (GHashTable) pulled = g_hash_table_new (NULL, NULL);
  guint number = 0;

  /* A chain of operators shares one waiter, and its newest link is the one that is pulled. */
  for (GList *link = states.head; link != NULL; link = link->next)
    g_hash_table_insert (pulled, (gpointer) get_waiter (link->data), GUINT_TO_POINTER (++number));

  if (number > 0 || even_if_none)
    g_printerr ("gcogen: live generators: %u\n", number);
  number = 0;
  for (GList *link = states.head; link != NULL; link = link->next)
    print_row (link->data, ++number, pulled);
}

/**
 * gcogen_debug_print_generators:
 *
 * Prints each live generator on standard error, oldest first, with its name and what it waits for.
 * It needs `GCOGEN_DEBUG=generators`, and is meant to be called from a debugger.
 *
 * It does not stop other threads, so what it says of their generators may be out of date.
 *
 * Since: 1.0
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
