/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The part of the Python override that is in C. Only gi.overrides.Gcogen uses it. */

#define DEFINES_PYGOBJECT_API
#include "calls.h"
#include "cursor.h"
#include "entry.h"
#include "exceptions.h"
#include "functions.h"
#include "keeper.h"
#include "loop.h"
#include "next.h"
#include "push-handle.h"
#include "script-generator.h"
#include "stages.h"
#include "steps.h"

PyMODINIT_FUNC PyInit__gi_gcogen (void);

PyMODINIT_FUNC
PyInit__gi_gcogen (void)
{
  static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "gi.overrides._gi_gcogen",
                                    "The core of the Gcogen override.", -1 };
  static gboolean (*const parts[]) (PyObject *module) = {
    exceptions_set_up, elements_set_up, wait_set_up,  script_generator_set_up,
    cursor_set_up,     next_set_up,     loop_set_up,  functions_set_up,
    steps_set_up,      entry_set_up,    calls_set_up, push_handle_set_up,
    stages_set_up,     keeper_set_up,
  };
  g_autoptr (PyObject) module = NULL;

  if (pygobject_init (3, 42, 0) == NULL || (module = PyModule_Create (&definition)) == NULL)
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (!parts[i](module))
      return NULL;
  return g_steal_pointer (&module);
}
