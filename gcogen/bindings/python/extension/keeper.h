/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "interpreter.h"

/* Shows Python's collector what a generator keeps alive, so that it finds a cycle such as that of
 * `self.rows = lines.map(self.parse)`.
 *
 * A generator owns its Keeper. While the collector can see the holders of all references to the
 * generator, its wrapper claims that ownership. Otherwise nothing does, and the Keeper is a root.
 *
 * The collector frees nothing of such a cycle, since a cleanup may have to await. The cycle ends as
 * the generator is closed. */
typedef struct _Keeper Keeper;

/* Stands for references to a generator that a Python object holds, or another generator. */
typedef struct
{
  PyObject *wrapper;
  Keeper *keeper; /* both are NULL if the generator has none */
} Hold;

/* Visits the objects that @generator has references to. */
typedef int (*TraverseFunc) (GcogenGenerator *generator, visitproc visit, void *arg);

gboolean keeper_set_up (PyObject *module);

/* For a new @generator that has one reference to each of @sources, a tuple of wrappers. @traverse is
 * nullable. */
Keeper *keeper_add (GcogenGenerator *generator, TraverseFunc traverse, PyObject *sources);

/* Before @generator lets go of its sources. */
void keeper_remove (GcogenGenerator *generator);

/* For gc.callbacks. After a collection, this gives the generators that nothing can reach, short of those
 * that the close of another will close; or NULL. */
void keepers_begin_collection (void);
GPtrArray *keepers_end_collection (void);

/* A hold starts with one reference. Count each other after it is taken, and before it is dropped. */
void hold_init (Hold *self, PyObject *wrapper);
void hold_count (Hold *self, int n_references);
void hold_clear (Hold *self);
int hold_traverse (Hold *self, visitproc visit, void *arg);
