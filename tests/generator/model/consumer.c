/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every way to pull. All of a consumer's decisions are made before it starts, by the driver. */

#include "consumer.h"

#include "support/specimen.h"

typedef enum
{
  FORM_ITER,
  FORM_ITER_BATCH,
  FORM_NEXT,
  FORM_BATCH,
  FORM_FOREACH,
  N_FORMS,
} Form;

typedef enum
{
  PLACE_FIBER,
  PLACE_CALLBACK, /* where an iter is polled, and its batch form stands for the raw foreach */
  PLACE_FRAME,
  PLACE_BLOCKING,
} Place;

/* What a consumer may do between two elements, besides a SceneEnding. */
enum
{
  PRANK_CANCEL = SCENE_N_ENDINGS,
  PRANK_SECOND_PULL,
  N_PRANKS,
};

typedef struct
{
  Scene *scene;
  Reference *reference;
  const GcogenElementType *type;
  GcogenGenerator *generator;
  GCancellable *cancellable;
  Form form;
  Place place;
  int n_wanted;
  gboolean steals;
  int prank;
  int prank_time; /* counts down the elements */

  gboolean must_fail; /* the generator was closed before this pull began */
  gboolean is_starting;
  GThread *thread;
  GcogenCoroutine *co;
  GcogenIter iter;
  GcogenWaiter *waiter;
  gulong cancel_id;
} Consumer;

static void
begin_pull (Consumer *self)
{
  self->must_fail = g_atomic_int_get (&self->reference->is_closed);
}

static gboolean
is_task_cancelled (Consumer *self)
{
  return self->co != NULL && !gcogen_coroutine_check (self->co, NULL);
}

static void
pull_a_second_time (Consumer *self)
{
  g_autoptr (GError) error = NULL;
  const GValue *value;

  g_assert_cmpint (gcogen_generator_next (self->generator, &value, NULL, &error), ==,
                   GCOGEN_STATUS_ERROR);
  if (error->code == G_IO_ERROR_CANCELLED)
    g_assert_true (is_task_cancelled (self));
  else if (error->code != G_IO_ERROR_CLOSED || !g_atomic_int_get (&self->reference->may_be_closed))
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_PENDING);
}

/* Comes after the consumer has read what it was given. Returns whether it wants more. */
static gboolean
react (Consumer *self, gsize n_elements, gboolean is_holding)
{
  gboolean is_due = self->prank_time >= 0 && self->prank_time < (int) n_elements;

  self->prank_time -= (int) n_elements;
  self->n_wanted -= (int) n_elements;
  if (is_due && self->prank == PRANK_CANCEL)
    g_cancellable_cancel (self->cancellable);
  else if (is_due && self->prank != PRANK_SECOND_PULL)
    {
      scene_end (self->scene, self->prank);
      begin_pull (self);
    }
  else if (is_due && is_holding && self->generator != NULL)
    pull_a_second_time (self);

  return self->n_wanted > 0
         && !(self->place == PLACE_BLOCKING && reference_is_silent (self->reference));
}

static void
see (Consumer *self, int number)
{
  g_assert_false (self->must_fail);
  g_assert_true (self->thread == g_thread_self ());
  reference_see_element (self->reference, number);
}

static void
see_elements (Consumer *self, gconstpointer elements, gsize n_elements)
{
  for (gsize i = 0; i < n_elements; i++)
    see (self,
         specimen_to_int (self->type->gtype, (const guint8 *) elements + i * self->type->size));
}

/* Takes @error (nullable). */
static void
see_no_element (Consumer *self, GError *error)
{
  seeded_trace ("  %s", error != NULL ? error->message : "end");
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_assert_true (g_cancellable_is_cancelled (self->cancellable) || is_task_cancelled (self));
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CLOSED))
    g_assert_true (g_atomic_int_get (&self->reference->may_be_closed));
  else if (error != NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK)
           && strstr (error->message, "fiber") != NULL)
    {
      g_assert_true (g_atomic_int_get (&self->scene->has_blocked));
      g_atomic_int_set (&self->scene->was_refused, TRUE);
    }
  else if (self->must_fail)
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    g_assert_true (self->place == PLACE_BLOCKING && g_atomic_int_get (&self->scene->needs_a_loop));
  else
    reference_see_end (self->reference, error);
  g_clear_error (&error);
}

static void
see_values (Consumer *self, const GValue *values, gsize n_values, GError *error)
{
  g_assert_cmpuint (n_values, <=, self->form == FORM_NEXT ? 1 : self->n_wanted);
  for (gsize i = 0; i < n_values; i++)
    see (self, specimen_value_to_int (&values[i]));
  if (n_values == 0)
    see_no_element (self, error);
  else
    g_assert_no_error (error);
  react (self, MAX (n_values, 1), FALSE);
}

static gboolean
visit_value (const GValue *value, gpointer data)
{
  see (data, specimen_value_to_int (value));
  return react (data, 1, TRUE);
}

static gboolean
visit_element (gconstpointer element, gpointer data)
{
  see_elements (data, element, 1);
  return react (data, 1, TRUE);
}

static void
see_foreach (Consumer *self, gboolean ok, GError *error)
{
  g_assert_true (ok == (error == NULL));
  if (!ok || react (self, 0, FALSE))
    see_no_element (self, error);
}

static void
open_iter (Consumer *self)
{
  Reference *reference = self->reference;

  if (self->generator != NULL)
    gcogen_iter_init (&self->iter, self->generator);
  else
    play_start (&self->iter, reference->kinds, reference->type, reference->script->str,
                &reference->log);
  if (self->place != PLACE_CALLBACK)
    gcogen_iter_set_cancellable (&self->iter, self->cancellable);
}

/* An iter goes on after a cancellation. Returns whether to pull again. */
static gboolean
see_pull (Consumer *self, gconstpointer elements, gsize n_elements, GError *error)
{
  gboolean is_cancelled = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  Specimen24 *stolen;

  if (elements == NULL)
    {
      see_no_element (self, error);
      if (is_cancelled && self->cancellable != NULL)
        g_cancellable_reset (self->cancellable);
      return is_cancelled && !is_task_cancelled (self)
             && !g_atomic_int_get (&self->scene->is_ending);
    }

  g_assert_no_error (error);
  g_assert_cmpuint (n_elements, >, 0);
  if (!self->steals || self->form != FORM_ITER)
    see_elements (self, elements, n_elements);
  else
    {
      gcogen_iter_steal (&self->iter, stolen = g_new (Specimen24, 1));
      see_elements (self, stolen, 1);
      gcogen_element_type_free (self->type, stolen);
    }
  return react (self, n_elements, TRUE);
}

static gconstpointer
pull_iter (Consumer *self, gsize *n_elements, GError **error)
{
  *n_elements = 1;
  return specimen_pull (&self->iter, self->type, self->form == FORM_ITER ? NULL : n_elements,
                        error);
}

static void
iterate (Consumer *self)
{
  gconstpointer elements;
  gsize n_elements;
  GError *error;

  open_iter (self);
  do
    {
      error = NULL;
      elements = pull_iter (self, &n_elements, &error);
    }
  while (see_pull (self, elements, n_elements, error));

  gcogen_iter_clear (&self->iter);
  if (self->generator == NULL && !self->reference->kinds[0].is_push)
    scene_check_cleanup (self->scene);
}

static void
finish (gpointer data)
{
  Consumer *self = data;
  Scene *scene = self->scene;

  gcogen_iter_clear (&self->iter);
  g_clear_object (&self->generator);
  g_clear_object (&self->cancellable);
  g_free (self);
  g_atomic_int_add (&scene->n_pulls, -1);
  stage_notify ();
}

/* It blocks, or suspends the fiber that it is in. */
static gboolean
consume_in_line (GcogenCoroutine *co, gpointer data, GError **unused)
{
  Consumer *self = data;
  GcogenGenerator *generator = self->generator;
  GError *error = NULL;
  const GValue *values;
  gsize n_values;
  gboolean ok;

  self->thread = g_thread_self ();
  self->co = co;
  switch (self->form)
    {
    case FORM_NEXT:
      ok = gcogen_generator_next (generator, &values, self->cancellable, &error)
           == GCOGEN_STATUS_READY;
      see_values (self, values, ok, error);
      break;
    case FORM_BATCH:
      values = gcogen_generator_next_batch (generator, self->n_wanted, &n_values, self->cancellable,
                                            &error);
      see_values (self, values, n_values, error);
      break;
    case FORM_FOREACH:
      ok = gcogen_generator_foreach (generator, visit_value, self, self->cancellable, &error);
      see_foreach (self, ok, error);
      break;
    default:
      iterate (self);
    }
  return TRUE;
}

static GcogenStep
consume_in_frame (GcogenCoroutine *co, gpointer state)
{
  Consumer *self = *(Consumer **) state;
  gconstpointer elements;
  GError *error = NULL;
  gsize n_elements;

  GCOGEN_BEGIN (co);
  self->thread = g_thread_self ();
  self->co = co;
  open_iter (self);
  do
    {
      error = NULL;
      GCOGEN_AWAIT_ITER (co, &self->iter, elements = pull_iter (self, &n_elements, &error));
    }
  while (see_pull (self, elements, n_elements, error));
  GCOGEN_END (co);
}

static void
finish_frame (gpointer state)
{
  finish (*(Consumer **) state);
}

/* It uses at most three elements of a run, so that the rest must be lent again. */
static void
poll_iter (gpointer data)
{
  Consumer *self = data;
  GcogenStatus status = GCOGEN_STATUS_READY;
  gboolean wants_more = TRUE;
  GError *error = NULL;
  GcogenRun run;

  while (wants_more && !g_cancellable_is_cancelled (self->cancellable)
         && (status = gcogen_iter_pull (&self->iter, self->waiter, &run, &error))
              == GCOGEN_STATUS_READY)
    {
      gsize n_used = MIN (run.n_elements, 3);

      see_elements (self, run.elements, n_used);
      gcogen_iter_advance (&self->iter, n_used);
      wants_more = react (self, n_used, TRUE);
      if (wants_more && gcogen_waiter_need_preempt (self->waiter))
        {
          gcogen_waiter_wake (self->waiter);
          return;
        }
    }

  if (status == GCOGEN_STATUS_PENDING)
    return;
  if (status != GCOGEN_STATUS_READY)
    see_no_element (self, error);
  g_clear_signal_handler (&self->cancel_id, self->cancellable);
  gcogen_waiter_retire (self->waiter);
  finish (self);
}

static void
start_polling (Consumer *self)
{
  open_iter (self);
  self->waiter = gcogen_waiter_new (NULL, poll_iter, self);
  if (self->cancellable != NULL)
    self->cancel_id = g_signal_connect_data (
      self->cancellable, "cancelled", G_CALLBACK (gcogen_waiter_wake),
      gcogen_waiter_ref (self->waiter), (GClosureNotify) gcogen_waiter_unref, G_CONNECT_SWAPPED);
  gcogen_waiter_wake (self->waiter);
}

static void
on_result (GObject *source, GAsyncResult *result, gpointer data)
{
  Consumer *self = data;
  GError *error = NULL;
  const GValue *values;
  gsize n_values;
  gboolean ok;

  g_assert_false (self->is_starting);
  g_assert_true (self->thread == g_thread_self ());
  if (self->form == FORM_NEXT)
    {
      ok = gcogen_generator_next_finish (self->generator, result, &values, &error)
           == GCOGEN_STATUS_READY;
      see_values (self, values, ok, error);
    }
  else if (self->form == FORM_BATCH)
    {
      values = gcogen_generator_next_batch_finish (self->generator, result, &n_values, &error);
      see_values (self, values, n_values, error);
    }
  else
    {
      ok = gcogen_generator_foreach_finish (self->generator, result, &error);
      see_foreach (self, ok, error);
    }
  finish (self);
}

static void
start_call (gpointer data)
{
  Consumer *self = data;
  GcogenGenerator *generator = self->generator;

  self->thread = g_thread_self ();
  self->is_starting = TRUE;
  if (self->form == FORM_ITER || generator == NULL)
    start_polling (self);
  else if (self->form == FORM_NEXT)
    gcogen_generator_next_async (generator, self->cancellable, on_result, self);
  else if (self->form == FORM_BATCH)
    gcogen_generator_next_batch_async (generator, self->n_wanted, self->cancellable, on_result,
                                       self);
  else if (self->form == FORM_FOREACH)
    gcogen_generator_foreach_async (generator, visit_value, self, NULL, self->cancellable,
                                    on_result, self);
  else
    gcogen_generator_foreach_raw_async (generator, self->type->gtype, visit_element, self, NULL,
                                        self->cancellable, on_result, self);
  self->is_starting = FALSE;

  if (self->waiter == NULL && self->prank == PRANK_SECOND_PULL
      && !g_atomic_int_get (&self->reference->is_over) && self->reference->n_seen == 0
      && self->reference->n_elements > 0)
    pull_a_second_time (self);
}

void
consumer_start (Scene *scene, Dice *dice, GcogenGenerator *generator, StageVenue venue,
                gboolean is_blocking, GCancellable *cancellable)
{
  static const char *const forms[] = { "iter", "iter batch", "next", "batch", "foreach" };
  static const char *const places[] = { "in a fiber", "with a callback", "in a frame", "blocking" };
  static const int amounts[] = { 1, 2, 3, 5, 8, 20, 50, 1000 };
  GcogenScheduler *scheduler = scene->stage->schedulers[venue];
  Consumer *self = g_new0 (Consumer, 1);

  *self = (Consumer) { scene, &scene->reference, gcogen_element_type_get (scene->reference.type),
                       generator };
  g_set_object (&self->cancellable, cancellable);
  self->place = is_blocking ? PLACE_BLOCKING : dice_roll (dice, PLACE_BLOCKING);
  self->form =
    dice_roll (dice, self->place == PLACE_FRAME || generator == NULL ? FORM_NEXT : N_FORMS);
  self->n_wanted = DICE_PICK (dice, amounts);
  self->steals = dice_roll (dice, 3) == 1;
  self->prank = dice_roll (dice, 2) ? dice_roll (dice, N_PRANKS) : PRANK_CANCEL;
  self->prank_time = dice_roll (dice, 4) == 1 ? dice_roll (dice, MIN (self->n_wanted, 20)) : -1;
  seeded_trace ("%s %s on venue %d, for %d; prank %d at %d", forms[self->form], places[self->place],
                venue, self->n_wanted, self->prank, self->prank_time);

  begin_pull (self);
  g_atomic_int_inc (&scene->n_pulls);
  if (self->place == PLACE_BLOCKING)
    {
      g_atomic_int_set (&scene->has_blocked, TRUE);
      consume_in_line (NULL, self, NULL);
      finish (self);
      return;
    }

  g_atomic_int_set (&scene->needs_a_loop, TRUE);
  if (self->place == PLACE_CALLBACK)
    stage_run (scene->stage, venue, start_call, self);
  else if (self->place == PLACE_FIBER)
    scene_set_task (scene,
                    gcogen_task_spawn (scheduler, GCOGEN_FIBER (consume_in_line, self, finish)));
  else
    scene_set_task (
      scene, gcogen_task_spawn (scheduler, GCOGEN_FRAME (consume_in_frame, &self, finish_frame)));
}
