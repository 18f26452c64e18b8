/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The steps of a map or a filter whose source gives one element at a time, where calls are most of the
 * cost. Two neighbours share one loop, which the second runs for both. Each is still a generator of its
 * own: between steps, and for any longer run, they are in the state that their own steps would leave. */

#include "config.h"

#include <gcogen/operators/gcogen-stage-private.h>

typedef struct
{
  GcogenStage *stage;
  gconstpointer element;
  gpointer result;
} Call;

G_ALWAYS_INLINE static inline void
call_here (GcogenStage *self, gconstpointer element, gpointer result)
{
  GcogenReply *reply = self->reply;

  if (G_UNLIKELY (reply == NULL))
    reply = self->reply = gcogen_reply_new (&self->callback);
  GCOGEN_WITH_LAYOUT (self->callback.argument_type, layout,
                      gcogen_reply_call (reply, layout, element, NULL, 1, result));
  if (G_UNLIKELY (reply->error != NULL || gcogen_reply_is_kept (reply)))
    gcogen_reply_end (g_steal_pointer (&self->reply), &self->error);
}

static void
call_in_hop (gpointer data)
{
  Call *call = data;

  call_here (call->stage, call->element, call->result);
}

G_ALWAYS_INLINE static inline gboolean
call_on_value (GcogenStage *self, gconstpointer element, gpointer result)
{
  if (G_LIKELY (self->thread->fiber == NULL))
    call_here (self, element, result);
  else
    gcogen_hop (call_in_hop, &(Call) { self, element, result });
  return self->error == NULL;
}

/* Gives what @element becomes, or NULL. */
G_ALWAYS_INLINE static inline gconstpointer
apply (GcogenStage *self, GcogenStageFunc kind, gconstpointer element)
{
  const GcogenCallback *callback = &self->callback;
  gboolean passes = TRUE;
  gboolean ok;

  if (kind == GCOGEN_STAGE_RAW_FILTER)
    {
      passes = ((GcogenRawFilterFunc) callback->func) (element, callback->data, &self->error);
      ok = self->error == NULL;
    }
  else if (kind == GCOGEN_STAGE_RAW_MAP)
    ok = ((GcogenRawMapFunc) callback->func) (element, self->slots, callback->data, &self->error);
  else
    ok = call_on_value (self, element, kind == GCOGEN_STAGE_MAP ? (gpointer) self->slots : &passes);

  if (G_UNLIKELY (!ok))
    {
      gcogen_callback_ensure_error (&self->error);
      gcogen_stage_stop (self);
      return NULL;
    }
  if (kind == GCOGEN_STAGE_RAW_FILTER || kind == GCOGEN_STAGE_FILTER)
    return passes ? element : NULL;

  if (G_UNLIKELY (!self->type->is_plain))
    {
      self->n_owned = 1;
      gcogen_element_type_sink (self->type, self->slots, 1);
    }
  return self->slots;
}

G_ALWAYS_INLINE static inline gsize
read_flag (GcogenStage *self)
{
  return GCOGEN_READ_FLAG_ (gcogen_consumer_get_flag (gcogen_iter_get_consumer (&self->source)));
}

/* Gives the next element of the source. A longer run is left at hand. */
G_ALWAYS_INLINE static inline gconstpointer
step_source (GcogenStage *self, gsize over)
{
  GcogenCoroutine *producer = self->source.direct;
  guint8 *run;

  if (G_UNLIKELY ((guintptr) producer <= over))
    return NULL;
  run = (guint8 *) producer->step (producer, producer->state);
  if (G_UNLIKELY (run == NULL))
    self->source.direct = NULL;
  else if (G_UNLIKELY (producer->run_length != self->source_size))
    {
      self->source.cursor = run;
      self->source.limit = run + producer->run_length;
      return NULL;
    }
  return run;
}

/* @first is @self if @first_kind is none. */
G_ALWAYS_INLINE static inline gconstpointer
make_one (GcogenStage *first, GcogenStageFunc first_kind, GcogenStage *self, GcogenStageFunc kind)
{
  gboolean is_pair = first_kind != GCOGEN_STAGE_OTHER;
  gconstpointer element;

  if (G_UNLIKELY (self->n_owned > 0))
    gcogen_stage_clear_slots (self);
  do
    {
      if (is_pair && G_UNLIKELY (first->n_owned > 0))
        gcogen_stage_clear_slots (first);
      element = step_source (first, read_flag (first) | (is_pair ? read_flag (self) : 0));
      if (G_UNLIKELY (element == NULL))
        break;
      if (is_pair)
        element = apply (first, first_kind, element);
      if (element != NULL)
        element = apply (self, kind, element);
    }
  while (element == NULL && G_LIKELY (!(first->is_over | self->is_over)));
  return element;
}

G_ALWAYS_INLINE static inline gboolean
has_none_at_hand (const GcogenStage *self)
{
  return self->source.cursor == self->source.limit;
}

G_ALWAYS_INLINE static inline GcogenStep
step (GcogenStage *self, GcogenStageFunc first_kind, GcogenStageFunc kind)
{
  gboolean is_pair = first_kind != GCOGEN_STAGE_OTHER;
  GcogenStage *first = is_pair ? self->partner : self;
  GcogenFiber *outer;
  gconstpointer element;

  if (G_UNLIKELY (!has_none_at_hand (self))
      || (is_pair
          && G_UNLIKELY (self->source.direct == NULL || first->is_over
                         || !has_none_at_hand (first))))
    return self->kind->step (&self->handle, self);

  outer = gcogen_stage_enter (self);
  first->handle.point = GCOGEN_POINT_RUNNING_;
  element = make_one (first, first_kind, self, kind);
  first->handle.point = 0;
  self->handle.run_length = self->type->size;
  gcogen_stage_leave (self, outer);

  if (G_UNLIKELY (element == NULL) && !self->is_over && !has_none_at_hand (first))
    return self->kind->step (&self->handle, self);
  return gcogen_stage_return (self, element);
}

#define EACH_LOOP(X)                                                                               \
  X (OTHER, RAW_FILTER)                                                                            \
  X (OTHER, RAW_MAP)                                                                               \
  X (RAW_FILTER, RAW_FILTER)                                                                       \
  X (RAW_FILTER, RAW_MAP)                                                                          \
  X (RAW_MAP, RAW_FILTER)                                                                          \
  X (RAW_MAP, RAW_MAP)                                                                             \
  X (OTHER, FILTER)                                                                                \
  X (OTHER, MAP)                                                                                   \
  X (FILTER, FILTER)                                                                               \
  X (FILTER, MAP)                                                                                  \
  X (MAP, FILTER)                                                                                  \
  X (MAP, MAP)

#define DEFINE_LOOP(first, second)                                                                 \
  static GcogenStep step_##first##_##second (GcogenCoroutine *handle, gpointer stage)              \
  {                                                                                                \
    return step (stage, GCOGEN_STAGE_##first, GCOGEN_STAGE_##second);                              \
  }
#define LIST_LOOP(first, second)                                                                   \
  [GCOGEN_STAGE_##first][GCOGEN_STAGE_##second] = step_##first##_##second,

EACH_LOOP (DEFINE_LOOP)

static void
step_here (gpointer data)
{
  GcogenStage *self = data;

  self->hopped_run = self->single_step (&self->handle, self);
}

/* One hop serves all the calls of the step, those of the stages before included. */
static GcogenStep
step_in_hop (GcogenCoroutine *handle, gpointer stage)
{
  GcogenStage *self = stage;

  if (self->thread->fiber == NULL)
    return self->single_step (handle, self);
  gcogen_hop (step_here, self);
  return self->hopped_run;
}

GcogenFrameFunc
gcogen_stage_choose_single_step (GcogenStage *self, GcogenStage *upstream)
{
  static const GcogenFrameFunc loops[][GCOGEN_STAGE_MAP + 1] = { EACH_LOOP (LIST_LOOP) };
  GcogenStageFunc kind = self->kind->func;

  self->partner = NULL;
  self->single_step = loops[GCOGEN_STAGE_OTHER][kind];
  if (self->single_step == NULL)
    return self->kind->step;

  if (upstream != NULL && upstream->single_step != NULL && upstream->partner == NULL
      && loops[upstream->kind->func][kind] != NULL)
    {
      self->partner = upstream;
      self->single_step = loops[upstream->kind->func][kind];
    }

  /* After a switch, the returns from a hop would all be mispredicted. */
  return self->loop == NULL && !gcogen_stage_follows_fiber (self) ? step_in_hop : self->single_step;
}
