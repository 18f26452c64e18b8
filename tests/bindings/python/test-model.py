# SPDX-License-Identifier: LGPL-2.1-or-later
"""The list model."""

import dataclasses
import datetime
import enum
import gc
import pathlib
import random
import re
import tempfile
import traceback
import unittest
import weakref

from common import Case, Gcogen, Gio, GLib, GObject, count, run_until


def values_of(model):
    return [item.get_value() for item in model]


def rows_of(model):
    run_until(model.get_done)
    return values_of(model)


def signals_of(model):
    signals = []
    model.connect("items-changed", lambda _, *change: signals.append(change))
    return signals


class Query(GObject.Object):
    text = GObject.Property(type=str, default="^t")


@dataclasses.dataclass(frozen=True, order=True)
class Point:
    x: int
    y: str


class Size(enum.Enum):
    SMALL = 1
    LARGE = 2


class Keys(Case):
    def test_an_element_takes_the_place_of_its_key_or_removes_it(self):
        model = Gcogen.ListModel([("a", 1), ("b", 2), ("c", 3), ("a", 4), ("b", None)],
                                 key=lambda row: row[0], remove=lambda row: row[1] is None)
        self.assertEqual(rows_of(model), [("a", 4), ("c", 3)])

    def test_a_row_that_comes_again_causes_no_signal(self):
        model = Gcogen.ListModel(({"id": n} for n in "abc"), key=lambda row: row["id"])
        rows_of(model)
        signals, kept = signals_of(model), model[2]
        model.replace({"id": n} for n in "ca")
        self.assertEqual(rows_of(model), [{"id": "a"}, {"id": "c"}])
        self.assertEqual(signals, [(1, 1, 0)])
        self.assertIs(model[1], kept)

    def test_keys_are_equal_as_in_a_dict(self):
        keys = [1, 1.0, True, "1", b"1", (1,), ("a", "b"), ("a\1Sb",), None, 0, -0.0, 2**70,
                2**70 + 1, float(2**70), Point(1, "a"), Point(1, "a"), "\udc80", "\x80"]
        model = Gcogen.ListModel(range(len(keys)), key=keys.__getitem__)
        self.assertEqual(rows_of(model), list({key: i for i, key in enumerate(keys)}.values()))

    def test_files_are_keys_by_value(self):
        model = Gcogen.ListModel(["/a", "/b", "/./a"], key=Gio.File.new_for_path)
        self.assertEqual(rows_of(model), ["/./a", "/b"])

    def test_a_watch_plugs_in(self):
        with tempfile.TemporaryDirectory() as name:
            folder = pathlib.Path(name)
            (folder / "b").touch()
            (folder / "c").touch()
            model = Gcogen.ListModel(Gcogen.watch(folder), sort_key=Gcogen.Entry.get_name)

            def has(*names):
                return lambda: tuple(item.get_string() for item in model) == names

            run_until(has("b", "c"))
            (folder / "c").rename(folder / "a")
            run_until(has("a", "b"))
            (folder / "b").unlink()
            run_until(has("a"))
            model.stop()
            self.assertEqual((model.get_done(), model.get_exception()), (True, None))


class Order(Case):
    def test_is_that_of_sorted(self):
        dice = random.Random(1)

        def number():
            big = dice.choice([0, 2**53, -2**53, 2**80]) + dice.randrange(-3, 4)
            return dice.choice([big, float(big), dice.uniform(-3, 3), float("inf"), True])

        def text():
            return "".join(dice.choices("\0\1\2\3a\x7fé\udc80\uffff😀", k=dice.randrange(4)))

        def moment():
            zone = datetime.timezone(datetime.timedelta(hours=dice.randrange(-9, 9)))
            return datetime.datetime(1969, 12, 31, dice.randrange(24), tzinfo=zone)

        for make in (number, text, moment, lambda: moment().replace(tzinfo=None),
                     lambda: moment().time(), lambda: text().encode(errors="surrogatepass"),
                     lambda: (text(), number()), lambda: [text() for _ in text()],
                     lambda: pathlib.PurePath("d" + "".join(dice.choices("a/-", k=4))),
                     lambda: Point(dice.randrange(3), text())):
            keys, descending = [make() for _ in range(200)], dice.random() < 0.5
            model = Gcogen.ListModel(range(200), sort_key=keys.__getitem__, descending=descending)
            self.assertEqual(rows_of(model),
                             sorted(range(200), key=keys.__getitem__, reverse=descending), keys)

    def test_none_comes_first(self):
        keys = [Size.LARGE, None, Size.SMALL]
        self.assertEqual(rows_of(Gcogen.ListModel(range(3), sort_key=keys.__getitem__)), [1, 2, 0])

    def test_each_function_sees_an_element_once(self):
        keyed, ranked = [], []
        model = Gcogen.ListModel(count(3000), key=lambda n: keyed.append(n) or n,
                                 sort_key=lambda n: ranked.append(n) or -(n % 1000), max_items=4)
        self.assertEqual(rows_of(model), [999, 1999, 2999, 998])
        self.assertEqual((keyed, ranked), (list(range(3000)),) * 2)

    def test_a_limit_keeps_the_newest(self):
        self.assertEqual(rows_of(Gcogen.ListModel(map(str, range(5000)), max_items=2)),
                         ["4998", "4999"])


class Failures(Case):
    def test_an_exception_reaches_the_owner_with_its_traceback(self):
        def invert(n):
            return 1 / (3 - n)

        for model in (Gcogen.ListModel(invert(n) for n in range(9)),
                      Gcogen.ListModel.new(count(9).map(invert)),
                      Gcogen.ListModel(range(9), key=invert),
                      Gcogen.ListModel(range(9), sort_key=invert)):
            self.assertEqual(len(rows_of(model)), 3)
            self.assertIn("ZeroDivisionError", model.get_error().message)
            self.assertIs(model.get_exception(), model.get_exception())
            self.assertIn("1 / (3 - n)", "".join(traceback.format_exception(model.get_exception())))
            model.replace(None)
            self.assertIsNone(model.get_exception())

    def test_an_error_of_c_is_itself(self):
        model = Gcogen.ListModel(Gcogen.lines("/nonexistent/file"))
        rows_of(model)
        self.assertIsInstance(model.get_exception(), GLib.Error)

    def test_unfit_functions_and_keys_are_named(self):
        async def later(element):
            return element

        for function in ("name", later):
            self.assertRaises(TypeError, Gcogen.ListModel, key=function)
        model = Gcogen.ListModel([1], sort_key=lambda n: {n})
        rows_of(model)
        self.assertRegex(str(model.get_exception()), "key cannot be of type set")


class Search(Case):
    def test_goes_on_after_a_bad_pattern(self):
        def find(text):
            return filter(re.compile(text).search, ["one", "two", "three"]) if text else None

        def type_in(text):
            query.text = text
            while GLib.MainContext.default().iteration(False):
                pass
            return rows_of(model)

        query, model = Query(), Gcogen.ListModel(key=str)
        model.search(Gcogen.from_property(query, "text"), find)
        self.assertEqual(rows_of(model), ["two", "three"])
        self.assertEqual(type_in("("), ["two", "three"])
        self.assertIsInstance(model.get_exception(), re.error)
        self.assertEqual(type_in("o"), ["two", "one"])
        self.assertEqual((model.get_loading(), model.get_exception()), (False, None))
        self.assertEqual(type_in(""), [])

    def test_dropping_the_model_closes_and_frees_all(self):
        def endless(query):
            try:
                while True:
                    yield object()
            finally:
                closed.append(query)

        closed, model = [], Gcogen.ListModel(key=id, max_items=5)
        model.search(["query"], endless)
        run_until(model.get_n_items)
        function = weakref.ref(endless)
        del model, endless
        gc.collect()
        self.assertEqual((closed, function()), (["query"], None))


unittest.main()
