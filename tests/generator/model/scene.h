/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "reference.h"
#include "support/stage.h"

/* What the driver, the consumers and the producer of one sequence share, on whichever threads. */
typedef struct
{
  Reference reference;
  Stage *stage;
  GcogenGenerator *generator; /* the driver's reference, which anybody may take */
  GWeakRef weak;
  GcogenTask *task;      /* of the last consumer that is one, which anybody may take */
  gboolean needs_a_loop; /* a blocking call may find that it has to wait for its own thread */
  gboolean has_blocked;  /* so a fiber may be tied to the driver's thread */
  gboolean was_refused;  /* a pull from another thread has found that out */
  gboolean is_ending;
  int n_pulls; /* pending */
  int n_closes;
} Scene;

typedef enum
{
  SCENE_START_CLOSE,
  SCENE_CLOSE_ASYNC,
  SCENE_CLOSE,
  SCENE_UNREF,
  SCENE_N_ENDINGS,
} SceneEnding;

/* Does nothing once the last reference has gone. */
void scene_end (Scene *self, SceneEnding how);

/* Takes @task (nullable). */
void scene_set_task (Scene *self, GcogenTask *task);
void scene_cancel_task (gpointer scene);

/* After a close that has been waited for. */
void scene_check_cleanup (Scene *self);
