/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "interpreter.h"

gboolean push_handle_set_up (PyObject *module);
