/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "interpreter.h"

gboolean steps_set_up (PyObject *module);
