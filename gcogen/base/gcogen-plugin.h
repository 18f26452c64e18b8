/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-version.h>
#include <glib-object.h>

G_BEGIN_DECLS

/**
 * GCOGEN_PLUGIN_ABI_VERSION:
 *
 * The version of the interface between the library and its plugins. A module that was built for
 * another one is refused.
 */
#define GCOGEN_PLUGIN_ABI_VERSION 2

/**
 * GcogenPluginKind:
 * @GCOGEN_PLUGIN_KIND_BUFFER: an implementation of #GcogenBuffer
 * @GCOGEN_PLUGIN_KIND_SCHEDULER: an implementation of #GcogenScheduler
 * @GCOGEN_PLUGIN_KIND_IO: an I/O back end; this kind is not stable API
 *
 * What a plugin provides. Each kind has names of its own.
 */
typedef enum
{
  GCOGEN_PLUGIN_KIND_BUFFER,
  GCOGEN_PLUGIN_KIND_SCHEDULER,
  GCOGEN_PLUGIN_KIND_IO,
} GcogenPluginKind;

/**
 * GCOGEN_PLUGIN_ERROR:
 *
 * The error domain of finding and loading plugins. Its codes are in #GcogenPluginError.
 */
#define GCOGEN_PLUGIN_ERROR (gcogen_plugin_error_quark ())

/**
 * GcogenPluginError:
 * @GCOGEN_PLUGIN_ERROR_NOT_FOUND: no plugin of that kind has that name
 * @GCOGEN_PLUGIN_ERROR_LOAD: the file is no module, or needs a symbol or library that is missing
 * @GCOGEN_PLUGIN_ERROR_NO_ENTRY_POINT: the module lacks a function of GCOGEN_DEFINE_PLUGIN()
 * @GCOGEN_PLUGIN_ERROR_ABI_VERSION: the module was built for another #GCOGEN_PLUGIN_ABI_VERSION
 * @GCOGEN_PLUGIN_ERROR_INVALID: the plugin's kind or name is not valid
 * @GCOGEN_PLUGIN_ERROR_DUPLICATE: another plugin of that kind has the name already
 * @GCOGEN_PLUGIN_ERROR_WRONG_TYPE: the type cannot be instantiated, or lacks its kind's interface
 *
 * Why a plugin cannot be used.
 */
typedef enum
{
  GCOGEN_PLUGIN_ERROR_NOT_FOUND,
  GCOGEN_PLUGIN_ERROR_LOAD,
  GCOGEN_PLUGIN_ERROR_NO_ENTRY_POINT,
  GCOGEN_PLUGIN_ERROR_ABI_VERSION,
  GCOGEN_PLUGIN_ERROR_INVALID,
  GCOGEN_PLUGIN_ERROR_DUPLICATE,
  GCOGEN_PLUGIN_ERROR_WRONG_TYPE,
} GcogenPluginError;

GCOGEN_API
GQuark gcogen_plugin_error_quark (void);

#define GCOGEN_TYPE_PLUGIN (gcogen_plugin_get_type ())

GCOGEN_API
G_DECLARE_FINAL_TYPE (GcogenPlugin, gcogen_plugin, GCOGEN, PLUGIN, GObject)

GCOGEN_API
GPtrArray *gcogen_plugin_list (void);

GCOGEN_API
GPtrArray *gcogen_plugin_list_broken (void);

GCOGEN_API
GStrv gcogen_plugin_list_folders (void);

GCOGEN_API
gboolean gcogen_plugin_register (GcogenPluginKind kind, const char *name, const char *description,
                                 GType type, GError **error);

GCOGEN_API
GcogenPluginKind gcogen_plugin_get_kind (GcogenPlugin *self);

GCOGEN_API
const char *gcogen_plugin_get_name (GcogenPlugin *self);

GCOGEN_API
const char *gcogen_plugin_get_description (GcogenPlugin *self);

GCOGEN_API
const char *gcogen_plugin_get_filename (GcogenPlugin *self);

GCOGEN_API
GType gcogen_plugin_get_implementation (GcogenPlugin *self);

GCOGEN_API
const GError *gcogen_plugin_get_error (GcogenPlugin *self);

/**
 * GCOGEN_DEFINE_PLUGIN:
 * @kind: a #GcogenPluginKind
 * @c_name: the name as a C identifier, which keeps plugins apart in a static build
 * @name: the name that users ask for: ASCII letters, digits, `-` and `_`
 * @description: one line that says what the plugin is
 * @get_type_function: the `_get_type` function of the type that the plugin provides
 *
 * Defines the entry points of a module. Use it once, outside any function, with no semicolon.
 *
 * Modules are never unloaded, so the type is an ordinary one, defined with G_DEFINE_TYPE() or the
 * like. The description is translated in gcogen's own text domain if it is found there.
 */
#define GCOGEN_DEFINE_PLUGIN(kind, c_name, name, description, get_type_function)                   \
  GCOGEN_PLUGIN_DEFINE_ (kind, c_name, name, description, get_type_function)

#ifndef __GTK_DOC_IGNORE__

#ifdef __cplusplus
#define GCOGEN_PLUGIN_EXPORT_ extern "C" __attribute__ ((visibility ("default")))
#else
#define GCOGEN_PLUGIN_EXPORT_ GCOGEN_API
#endif

#define GCOGEN_PLUGIN_DEFINE_ENTRY_(linkage, prefix, kind, name, description, get_type_function)   \
  linkage GcogenPluginKind prefix##_describe (const char **out_name,                               \
                                              const char **out_description);                       \
  linkage GType prefix##_register_type (void);                                                     \
  GcogenPluginKind prefix##_describe (const char **out_name, const char **out_description)         \
  {                                                                                                \
    *out_name = (name);                                                                            \
    *out_description = (description);                                                              \
    return (kind);                                                                                 \
  }                                                                                                \
  GType prefix##_register_type (void)                                                              \
  {                                                                                                \
    return get_type_function ();                                                                   \
  }

#ifdef GCOGEN_PLUGIN_BUILTIN
#define GCOGEN_PLUGIN_DEFINE_(kind, c_name, name, description, get_type_function)                  \
  GCOGEN_PLUGIN_DEFINE_ENTRY_ (extern, gcogen_builtin_##c_name, kind, name, description,           \
                               get_type_function)
#else
#define GCOGEN_PLUGIN_DEFINE_(kind, c_name, name, description, get_type_function)                  \
  GCOGEN_PLUGIN_EXPORT_ guint gcogen_module_get_abi_version (void);                                \
  guint gcogen_module_get_abi_version (void)                                                       \
  {                                                                                                \
    return GCOGEN_PLUGIN_ABI_VERSION;                                                              \
  }                                                                                                \
  GCOGEN_PLUGIN_DEFINE_ENTRY_ (GCOGEN_PLUGIN_EXPORT_, gcogen_module, kind, name, description,      \
                               get_type_function)
#endif

#endif

G_END_DECLS
