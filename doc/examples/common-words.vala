/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the ten most common long words of a file. Usage: common-words FILE */

Gcogen.Generator<string> read_words (File file) {
  return Gcogen.generate<string> ((producer) => {
    var separator = new Regex ("\\PL+");

    foreach (var line in Gcogen.read_lines (file))
      foreach (unowned var word in separator.split (line))
        if (!producer.yield (word))
          return;
  });
}

async void print_common_words (File file) throws Error {
  var counts = new HashTable<string, int> (str_hash, str_equal);
  var words = read_words (file)
    .filter ((word) => word.char_count () > 5)
    .map<string> ((word) => word.down ());

  yield words.foreach_async ((word) => {
    counts[word] = counts[word] + 1;
    return true;
  });

  var ranked = counts.get_keys ();
  ranked.sort_with_data ((a, b) => counts[a] != counts[b] ? counts[b] - counts[a] : strcmp (a, b));
  for (var i = 0; i < 10 && ranked.nth (i) != null; i++)
    stdout.printf ("%d %s\n", counts[ranked.nth_data (i)], ranked.nth_data (i));
}

int main (string[] args) {
  var loop = new MainLoop ();
  var status = 0;

  Intl.setlocale ();
  if (args.length != 2) {
    printerr ("Usage: %s FILE\n", args[0]);
    return 2;
  }

  print_common_words.begin (File.new_for_commandline_arg (args[1]), (source, result) => {
    try {
      print_common_words.end (result);
    } catch (Error error) {
      printerr ("%s\n", error.message);
      status = 1;
    }
    loop.quit ();
  });
  loop.run ();
  return status;
}
