/* SPDX-License-Identifier: LGPL-2.1-or-later */

[CCode (cheader_filename = "survey.h")]
namespace Survey {
  public const int PERIOD;
  public const int POOL_SIZE;

  [CCode (type_id = "survey_page_get_type ()", copy_function = "g_boxed_copy", free_function = "g_boxed_free")]
  [Compact]
  public class Page {
    public int get_number ();
  }

  [CCode (type_id = "survey_item_get_type ()")]
  public class Item : GLib.Object {
    public int get_number ();
  }

  public void set_up (string source, string buffer, string type);
  public Gcogen.Generator make (uint n);
  public bool begin (out uint n, out uint n_runs);
  public void end (uint64 checksum);
}
