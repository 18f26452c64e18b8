/* SPDX-License-Identifier: LGPL-2.1-or-later */

delegate void TestBody () throws Error;
delegate void AsyncStart (AsyncReadyCallback done);

/* Counts its instances. A lambda that captures one shows when it is freed. */
class Token : Object {
  public static int alive;
  public int number;

  public Token (int number = 0) {
    this.number = number;
    AtomicInt.inc (ref alive);
  }

  ~Token () {
    AtomicInt.add (ref alive, -1);
  }
}

/* Each test must also leave no token behind. */
void add_test (string path, owned TestBody body) {
  Test.add_data_func (path, () => {
    try {
      body ();
    } catch (Error failure) {
      error ("%s", failure.message);
    }
    while (AtomicInt.get (ref Token.alive) > 0)
      MainContext.default ().iteration (false);
  });
}

AsyncResult wait_for (AsyncStart start) {
  AsyncResult? result = null;

  start ((source, given) => { result = given; });
  while (result == null)
    MainContext.default ().iteration (true);
  return result;
}

Gcogen.Generator<int> count (int n, Gcogen.Buffer? buffer = null) {
  var token = new Token ();

  return Gcogen.generate<int> ((producer) => {
    while (token.number < n && producer.yield (token.number))
      token.number++;
  }, buffer);
}

string join (Gcogen.Generator<int> numbers) throws Error {
  var text = new StringBuilder ();

  foreach (var number in numbers)
    text.append_printf ("%d ", number);
  return text.str.chomp ();
}

int main (string[] args) {
  Test.init (ref args);
  add_await_tests ();
  add_combine_tests ();
  add_consume_tests ();
  add_implement_tests ();
  add_memory_tests ();
  add_model_tests ();
  add_operator_tests ();
  add_source_tests ();
  add_type_tests ();
  return Test.run ();
}
