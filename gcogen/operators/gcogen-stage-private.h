/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/operators/gcogen-operators.h>
#include <gcogen/operators/gcogen-reply-state-private.h>

/* A stage is an operator with one source that never waits for anything else. It steps its source as an
 * iter does, and is stepped so, so a chain of them costs a few calls for each element. */

typedef struct _GcogenStage GcogenStage;
typedef struct _GcogenStageLoop GcogenStageLoop;

typedef enum
{
  GCOGEN_STAGE_PASSES_ON, /* its runs are as owned as those of the source */
  GCOGEN_STAGE_OWNS,
  GCOGEN_STAGE_LENDS,
} GcogenStageRuns;

/* What a stage does, if that is no more than to call its function for each element. */
typedef enum
{
  GCOGEN_STAGE_OTHER,
  GCOGEN_STAGE_RAW_FILTER,
  GCOGEN_STAGE_RAW_MAP,
  GCOGEN_STAGE_FILTER,
  GCOGEN_STAGE_MAP,
} GcogenStageFunc;

typedef struct
{
  /* The size of the stage's own state, which is zeroed at first; and what frees that. Optional. */
  gsize state_size;
  void (*clear) (GcogenStage *self);

  GcogenStageRuns runs;

  /* Uses some of the elements at hand in the source, at least one. Returns the run that they give, by
   * gcogen_stage_lend(); or NULL. It may be on a fiber's stack. */
  GcogenStep (*process) (GcogenStage *self);

  /* A GCOGEN_DEFINE_STAGE_STEP() for that function. */
  GcogenFrameFunc step;

  GcogenStageFunc func;
} GcogenStageKind;

struct _GcogenStage
{
  GcogenBaseGenerator parent_instance;
  GcogenCoroutine handle; /* through which it is stepped */
  GcogenIter source;
  const GcogenStageKind *kind;
  const GcogenElementType *type;
  gsize source_size;
  gpointer state;
  GcogenThread *thread; /* of the last pull */

  GcogenCallback callback;
  GcogenLoop_ loop; /* if the function is a raw one */

  /* For steps of one element. */
  const GcogenStageLoop *single; /* or NULL */
  GcogenStage *partner;          /* the source, if that step does its work too */
  GcogenReply *reply;
  GcogenStep hopped_run;

  guint8 *slots; /* from the first pull on */
  gsize n_slots;
  gsize n_owned; /* slots to clear before the next run */

  GcogenRun last; /* see gcogen_stage_end_after() */
  GError *error;
  gboolean is_over; /* the run that is lent is the last */
};

/* A @type of NULL is that of @source. */
GcogenStage *gcogen_stage_new (const GcogenStageKind *kind, const GcogenElementType *type,
                               GcogenGenerator *source);

/* The function takes the source's elements. */
void gcogen_stage_set_callback (GcogenStage *self, const GcogenElementType *result_type,
                                GCallback func, gpointer data, GDestroyNotify destroy);

/* The same for a raw one, which reads them as @element_type. */
void gcogen_stage_set_raw (GcogenStage *self, GType element_type,
                           const GcogenElementType *result_type, GcogenLoop_ loop, GCallback func,
                           gpointer data, GDestroyNotify destroy);

/* Calls the function for the first @count elements at hand, until the time slice is over or it fails
 * the stage. Returns how many results it has made. */
gsize gcogen_stage_call (GcogenStage *self, gsize count, gpointer results);

/* Ends the stage, with its error if it has one, after the run of this step. */
void gcogen_stage_stop (GcogenStage *self);

/* The same, but the last run is the next @count elements of the source, which is closed as they are
 * lent. At most n_slots. Returns NULL. */
GcogenStep gcogen_stage_end_after (GcogenStage *self, gsize count);

static inline GcogenStep
gcogen_stage_lend (GcogenStage *self, gconstpointer elements, gsize length)
{
  self->handle.run_length = length;
  return length > 0 ? elements : NULL;
}

/* Lends the next @count elements of the source as they are. */
static inline GcogenStep
gcogen_stage_pass_on (GcogenStage *self, gsize count)
{
  guint8 *elements = self->source.cursor;

  self->source.cursor += count * self->source_size;
  return gcogen_stage_lend (self, elements, count * self->source_size);
}

static inline gboolean
gcogen_stage_has_one (const GcogenStage *self)
{
  return self->source.cursor + self->source_size == self->source.limit;
}

void gcogen_stage_clear_slots (GcogenStage *self);

/* The step for a stage whose source has just given one element. @upstream is that source, if it is a
 * stage and can be stepped. */
GcogenFrameFunc gcogen_stage_choose_single_step (GcogenStage *self, GcogenStage *upstream);

/* Undoes that choice. */
void gcogen_stage_take_usual_steps (GcogenStage *self);

/* A function that blocks must not suspend the fiber whose stack the stage is using. */
G_ALWAYS_INLINE static inline GcogenFiber *
gcogen_stage_enter (GcogenStage *self)
{
  GcogenFiber *outer = self->thread->borrowed_fiber;

  self->handle.point = GCOGEN_POINT_RUNNING_;
  self->thread->borrowed_fiber = self->thread->fiber;
  return outer;
}

G_ALWAYS_INLINE static inline void
gcogen_stage_leave (GcogenStage *self, GcogenFiber *outer)
{
  self->thread->borrowed_fiber = outer;
  self->handle.point = 0;
}

/* A step that has switched to a fiber and back returns by a jump: a return would be mispredicted. */
#if defined(__x86_64__) && !defined(GCOGEN_SWITCH_UCONTEXT)
#define gcogen_stage_follows_fiber(self) ((self)->handle.suspend == gcogen_switch_suspend)
#define gcogen_stage_return(self, run)                                                             \
  (gcogen_stage_follows_fiber (self) ? gcogen_switch_return (run) : (run))
#else
#define gcogen_stage_follows_fiber(self) FALSE
#define gcogen_stage_return(self, run) (run)
#endif

G_ALWAYS_INLINE static inline GcogenStep
gcogen_stage_step (GcogenStage *self, GcogenStep (*process) (GcogenStage *self))
{
  GcogenFiber *outer = gcogen_stage_enter (self);
  GcogenStep run = NULL;

  if (G_UNLIKELY (self->n_owned > 0))
    gcogen_stage_clear_slots (self);
  while (G_LIKELY (gcogen_iter_step (&self->source)) && (run = process (self)) == NULL
         && G_LIKELY (!self->is_over))
    ;

  gcogen_stage_leave (self, outer);
  return gcogen_stage_return (self, run);
}

#define GCOGEN_DEFINE_STAGE_STEP(name, process)                                                    \
  static GcogenStep name (GcogenCoroutine *handle, gpointer stage)                                 \
  {                                                                                                \
    return gcogen_stage_step (stage, process);                                                     \
  }
