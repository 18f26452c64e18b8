/* SPDX-License-Identifier: LGPL-2.1-or-later */

extern size_t fixture_get_heap_size ();

const int MANY = 1000000;

delegate T Make<T> (int number);
delegate int Read<T> (T element);

/* Half by foreach, and half in batches. A leak of one byte an element is past the limit. */
async void stream<T> (Gcogen.Generator<T> elements, Read<T> read) throws Error {
  Gcogen.Batch<T>? batch;
  size_t early = 0;
  var n = 0;

  foreach (var element in elements) {
    assert (read (element) == n++);
    if (n == MANY / 100)
      early = fixture_get_heap_size ();
    if (n == MANY / 2)
      break;
  }
  while ((batch = yield elements.next_batch_async ()) != null)
    foreach (var element in batch)
      assert (read (element) == n++);

  assert (n == MANY && fixture_get_heap_size () < early + MANY / 2);
}

void check_flat<T> (Make<T> make, Read<T> read) throws Error {
  var elements = Gcogen.generate<T> ((producer) => {
    for (var i = 0; i < MANY && producer.yield (make (i)); i++);
  }, Gcogen.Buffer.new ("ring", 0));

  stream.end<T> (wait_for ((done) => stream.begin<T> (elements, read, done)));
}

void add_memory_tests () {
  add_test ("/memory/strings", () => {
    check_flat<string> ((i) => i.to_string (), (text) => int.parse (text));
  });
  add_test ("/memory/bytes", () => {
    check_flat<Bytes> ((i) => new Bytes ({ (uint8) i, (uint8) (i >> 8), (uint8) (i >> 16) }),
                       (bytes) => bytes[0] | bytes[1] << 8 | bytes[2] << 16);
  });
  add_test ("/memory/objects", () => {
    check_flat<Token> ((i) => new Token (i), (token) => token.number);
  });

  add_test ("/memory/abandoned", () => {
    var all = new GenericArray<Gcogen.Generator<int>> ();
    var finalised = new Token ();
    int number;

    for (var i = 0; i < 10000; i++) {
      all.add (count (100));
      all[i].weak_ref ((object) => { finalised.number++; });
      if (i % 2 == 0)
        assert (all[i].next (out number));
    }
    assert (Token.alive == 10001);
    all = null;
    assert (Token.alive == 1 && finalised.number == 10000);
  });
}
