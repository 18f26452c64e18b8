/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Streams the lines of a file through a ring buffer. */

int main (string[] args) {
  try {
    var ring = Gcogen.Buffer.new ("ring", 16);

    foreach (var line in Gcogen.read_lines (File.new_for_path (args[1])).buffer (ring))
      stdout.printf ("%s\n", line);
  } catch (Error error) {
    printerr ("%s\n", error.message);
    return 1;
  }
  return 0;
}
