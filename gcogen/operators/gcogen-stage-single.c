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
  GCOGEN_ASSUME_ (self->slots != NULL);
  return self->slots;
}

G_ALWAYS_INLINE static inline gsize
read_flag (GcogenStage *self)
{
  return GCOGEN_READ_FLAG_ (gcogen_consumer_get_flag (gcogen_iter_get_consumer (&self->source)));
}

G_ALWAYS_INLINE static inline void
clear_result (GcogenStage *self, GcogenStageFunc kind)
{
  if ((kind == GCOGEN_STAGE_RAW_MAP || kind == GCOGEN_STAGE_MAP) && G_UNLIKELY (self->n_owned > 0))
    gcogen_stage_clear_slots (self);
}

/* The source has given @run, which is not one element. Until their next whole pull, the stages take
 * their usual steps. */
G_GNUC_NO_INLINE static GcogenStep
leave_loop (GcogenStage *self, GcogenStage *first, guint8 *run)
{
  if (run == NULL)
    {
      first->source.direct = NULL;
      return NULL;
    }

  first->source.cursor = run;
  first->source.limit = run + first->source.direct->run_length;
  gcogen_stage_take_usual_steps (first);
  gcogen_stage_take_usual_steps (self);
  return self->handle.step (&self->handle, self);
}

/* Neither stage has elements at hand, and one that stops raises its source's flag. So the flags are all
 * that there is to check. */
G_ALWAYS_INLINE static inline GcogenStep
step (GcogenStage *self, GcogenStageFunc first_kind, GcogenStageFunc kind)
{
  gboolean is_pair = first_kind != GCOGEN_STAGE_OTHER;
  GcogenStage *first = is_pair ? self->partner : self;
  GcogenFiber *outer = gcogen_stage_enter (self);
  gconstpointer element = NULL;

  first->handle.point = GCOGEN_POINT_RUNNING_;
  clear_result (self, kind);
  do
    {
      GcogenCoroutine *producer;
      guint8 *run;

      clear_result (first, first_kind);
      producer = first->source.direct;
      if (G_UNLIKELY ((guintptr) producer
                      <= (read_flag (first) | (is_pair ? read_flag (self) : 0))))
        break;

      run = (guint8 *) producer->step (producer, producer->state);
      if (G_UNLIKELY (run == NULL || producer->run_length != first->source_size))
        {
          first->handle.point = 0;
          gcogen_stage_leave (self, outer);
          return leave_loop (self, first, run);
        }

      element = is_pair ? apply (first, first_kind, run) : run;
      if (G_LIKELY (element != NULL))
        element = apply (self, kind, element);
    }
  while (G_UNLIKELY (element == NULL));

  first->handle.point = 0;
  self->handle.run_length = self->type->size;
  gcogen_stage_leave (self, outer);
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
  G_GNUC_NO_INLINE static GcogenStep step_##first##_##second (GcogenCoroutine *handle,             \
                                                              gpointer stage)                      \
  {                                                                                                \
    return step (stage, GCOGEN_STAGE_##first, GCOGEN_STAGE_##second);                              \
  }                                                                                                \
  static void hop_##first##_##second (gpointer stage)                                              \
  {                                                                                                \
    ((GcogenStage *) stage)->hopped_run = step_##first##_##second (NULL, stage);                   \
  }
#define LIST_LOOP(first, second)                                                                   \
  [GCOGEN_STAGE_##                                                                                 \
    first][GCOGEN_STAGE_##second] = { step_##first##_##second, hop_##first##_##second },

EACH_LOOP (DEFINE_LOOP)

struct _GcogenStageLoop
{
  GcogenFrameFunc step;
  GcogenHopFunc hop; /* the same, with the run left in the stage */
};

/* One hop serves all the calls of the step, those of the stages before included. */
static GcogenStep
step_in_hop (GcogenCoroutine *handle, gpointer stage)
{
  GcogenStage *self = stage;

  if (self->thread->fiber == NULL)
    return self->single->step (handle, self);
  gcogen_hop_from_fiber (self->thread, self->single->hop, self);
  return self->hopped_run;
}

GcogenFrameFunc
gcogen_stage_choose_single_step (GcogenStage *self, GcogenStage *upstream)
{
  static const GcogenStageLoop loops[][GCOGEN_STAGE_MAP + 1] = { EACH_LOOP (LIST_LOOP) };
  GcogenStageFunc kind = self->kind->func;

  if (kind == GCOGEN_STAGE_OTHER)
    return self->kind->step;

  self->partner = upstream != NULL && upstream->single != NULL && upstream->partner == NULL
                      && loops[upstream->kind->func][kind].step != NULL
                    ? upstream
                    : NULL;
  self->single = &loops[self->partner != NULL ? upstream->kind->func : GCOGEN_STAGE_OTHER][kind];

  /* After a switch, the returns from a hop would all be mispredicted. */
  return self->loop == NULL && !gcogen_stage_follows_fiber (self) ? step_in_hop
                                                                  : self->single->step;
}
