/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/operators/gcogen-operators.h>
#include <gcogen/operators/gcogen-reply-private.h>

/* A stage is an operator with one source that never waits for anything else. It steps its source as an
 * iter does, and is stepped so, so a chain of them costs a few calls for each element. */

typedef struct _GcogenStage GcogenStage;

typedef enum
{
  GCOGEN_STAGE_PASSES_ON, /* its runs are as owned as those of the source */
  GCOGEN_STAGE_OWNS,
  GCOGEN_STAGE_LENDS,
} GcogenStageRuns;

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

  GcogenCallback callback;
  GcogenLoop_ loop; /* if the function is a raw one */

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

/* A function that blocks must not suspend the fiber whose stack the stage is using. */
G_ALWAYS_INLINE static inline GcogenStep
gcogen_stage_step (GcogenStage *self, GcogenStep (*process) (GcogenStage *self))
{
  GcogenThread *thread = ((const GcogenSlice *) self->handle.preempt)->thread;
  GcogenFiber *outer = thread->borrowed_fiber;
  GcogenStep run = NULL;

  self->handle.point = GCOGEN_POINT_RUNNING_;
  thread->borrowed_fiber = thread->fiber;
  if (G_UNLIKELY (self->n_owned > 0))
    gcogen_stage_clear_slots (self);

  while (G_LIKELY (gcogen_consumer_step (gcogen_iter_get_consumer (&self->source), TRUE))
         && (run = process (self)) == NULL && G_LIKELY (!self->is_over))
    ;

  thread->borrowed_fiber = outer;
  self->handle.point = 0;
  return run;
}

#define GCOGEN_DEFINE_STAGE_STEP(name, process)                                                    \
  static GcogenStep name (GcogenCoroutine *handle, gpointer stage)                                 \
  {                                                                                                \
    return gcogen_stage_step (stage, process);                                                     \
  }
