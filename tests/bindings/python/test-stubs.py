# SPDX-License-Identifier: LGPL-2.1-or-later
"""The stubs and the manual say what the override does, and mypy finds the stubs where they are
installed. Usage: test-stubs.py SOURCE_ROOT MYPY"""

import ast
import inspect
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from common import Gcogen

SOURCE, MYPY = Path(sys.argv[1]), sys.argv[2]
STUBS = SOURCE / "gcogen/bindings/python/gi-stubs"
MANUAL = (SOURCE / "doc/python.md").read_text(encoding="utf-8")
OVERRIDE = sys.modules["gi.overrides.Gcogen"]

# Each line that ends in a code must be rejected with that, and no other line at all.
MISTAKES = """
from gi.repository import Gcogen, Gio

lines = Gcogen.lines("notes")
lengths: Gcogen.Generator[int] = lines.map(len)
words: list[str] = lines.flat_map(str.split).collect()
pairs: Gcogen.Generator[tuple[str, int]] = lines.zip(lengths)
lines.fliter(bool)  # attr-defined
Gcogen.linez("notes")  # attr-defined
lines.map(abs)  # arg-type
lengths.filter(lambda length: length.upper())  # attr-defined
numbers: list[int] = lines.collect()  # assignment
lines.timeout("5")  # arg-type
lines.concurrent_map(len)  # arg-type
Gcogen.PushHandle[int]().push("a")  # arg-type
Gcogen.walk(".").map(lambda entry: entry.get_nmae())  # attr-defined
Gcogen.from_thread(lambda: [1]).map(str.upper)  # arg-type
Gio.File.new_for_path("what has no stub is left alone")

async def use() -> None:
    async with Gcogen.from_iterable([1.5]).chunk(2) as chunks:
        async for chunk in chunks:
            chunk[0].upper()  # attr-defined
    total: str = await lines.count_async()  # assignment
"""


def list_overridden():
    """Gives the dotted name of each public function and method that is written in Python."""
    for name in OVERRIDE.__all__:
        thing = getattr(OVERRIDE, name)
        if not inspect.isclass(thing):
            yield name, thing
            continue
        for base in thing.__mro__:
            for member in vars(base) if base.__module__.startswith(OVERRIDE.__name__) else ():
                if not member.startswith("_") and inspect.isfunction(getattr(thing, member)):
                    yield f"{name}.{member}", getattr(thing, member)


def list_stubs():
    for node in ast.parse((STUBS / "repository/Gcogen.pyi").read_text()).body:
        is_class = isinstance(node, ast.ClassDef)
        for member in node.body if is_class else [node]:
            if isinstance(member, (ast.FunctionDef, ast.AsyncFunctionDef)):
                name = f"{node.name}.{member.name}" if is_class else member.name
                if not name.startswith("_"):
                    yield name, member.args


def name_parameters(arguments):
    """In the form of str(inspect.Signature), without annotations and defaults."""
    star = f"*{arguments.vararg.arg}" if arguments.vararg else "*" if arguments.kwonlyargs else None
    names = [each.arg for each in arguments.args], [each.arg for each in arguments.kwonlyargs]
    return [*names[0], *filter(None, [star]), *names[1]]


def parse_signature(function):
    signature = inspect.signature(function)
    text = str(signature.replace(return_annotation=signature.empty, parameters=[
        each.replace(annotation=each.empty) for each in signature.parameters.values()]))
    return ast.parse(f"def f{text.replace(repr(object), 'object')}: pass").body[0].args


class Agreement(unittest.TestCase):
    def test_stubs(self):
        real = dict(list_overridden())
        longest = {}
        for name, arguments in list_stubs():
            thing = Gcogen
            for part in name.split("."):
                thing = getattr(thing, part)
            longest[name] = max(longest.get(name, []), name_parameters(arguments), key=len)
        self.assertGreater(len(real), 80)
        for name, function in real.items():
            self.assertEqual(longest.get(name), name_parameters(parse_signature(function)), name)

    def test_the_manual(self):
        """A row of a table that begins with a signature has it as it is, defaults included."""
        real, documented = dict(list_overridden()), set()
        for owner, name, text in re.findall(r"^\| `(Gcogen|gen)\.(\w+)(\(.*?\))` \|", MANUAL, re.M):
            name = name if owner == "Gcogen" else f"Generator.{name}"
            arguments = parse_signature(real[name])
            arguments.args = [each for each in arguments.args if each.arg != "self"]
            written = ast.parse(f"def f{text}: pass").body[0].args
            self.assertEqual(ast.unparse(written), ast.unparse(arguments), name)
            documented.add(name)
        wanted = {name for name in real if "." not in name} | {
            name for name, function in real.items() if function.__module__.endswith("_operators")}
        self.assertEqual(wanted - documented, set())


class Mypy(unittest.TestCase):
    def test_it_accepts_the_examples_and_rejects_mistakes(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # mypy treats what is on Python's path as installed.
        shutil.copytree(STUBS, folder / "site/gi-stubs")
        samples = re.findall(r"(?<!-->\n)^```python\n(.*?)^```", MANUAL, re.M | re.S)
        files = {f"sample_{number}.py": code for number, code in enumerate(samples)}
        files |= {path.name: path.read_text() for path in SOURCE.glob("doc/examples/*.py")}
        files["mistakes.py"] = MISTAKES
        for name, code in files.items():
            (folder / name).write_text(code)

        result = subprocess.run(
            [MYPY, "--cache-dir=/dev/null", "--check-untyped-defs", "--show-error-codes", *files],
            cwd=folder, env={**os.environ, "PYTHONPATH": str(folder / "site")}, text=True,
            capture_output=True)
        found = set(re.findall(r"^(\S+):(\d+): error: .* \[([a-z-]+)\]$", result.stdout, re.M))
        expected = {("mistakes.py", str(number), line.split("# ")[1])
                    for number, line in enumerate(MISTAKES.split("\n"), 1) if "# " in line}
        self.assertGreater(len(files), 5)
        self.assertEqual(found, expected, result.stdout + result.stderr)


unittest.main(argv=sys.argv[:1])
