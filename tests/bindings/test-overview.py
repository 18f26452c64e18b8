# SPDX-License-Identifier: LGPL-2.1-or-later
"""The table in the overview names all that each language has, and only that, as it really is.

Usage: test-overview.py PAGE SOURCE_DIR VAPI GJS GJS_MODULE
"""

import inspect
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import gi

gi.require_version("Gcogen", "1")
from gi.repository import Gcogen  # noqa: E402

PAGE, SOURCE, VAPI, GJS, GJS_MODULE = map(Path, sys.argv[1:])
BINDINGS = SOURCE / "gcogen/bindings"

# Gives the parameters of each name. An unknown option makes a function tell those that it has.
DESCRIBE_JS = r"""
import Gcogen from '%s';

function describe(name) {
    const owner = name.startsWith('.') ? Gcogen.from_strv([]) : Gcogen;
    const func = owner[name.split('.')[1]];
    if (typeof func !== 'function')
        return null;

    const list = String(func).match(/\((.*?)\)/s)[1].replace(/ = [^,]*/g, '');
    const names = list.split(', ');
    if (!names.includes('options'))
        return list;
    try {
        func.apply(owner, names.map(one => one === 'options' ? {unknown: 0} : []));
    } catch (error) {
        const options = error.message.split('only ')[1].split(',');
        return list.replace('options', `{${options.join(', ')}}`);
    }
}

print(JSON.stringify(Object.fromEntries(ARGV.map(name => [name, describe(name)]))));
"""


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def read_columns() -> list[list[tuple[str, str | None]]]:
    """The names in each language's column, each with its parameters if it shows them."""
    rows = [line.split("|")[2:6] for line in read(PAGE).splitlines() if line.startswith("| ")]
    return [
        [(match[1], match[2]) for row in rows
         for match in re.finditer(r"`([\w.]+)(?:<.*?>)?(?:\((.*?)\))?`", row[column])]
        for column in range(4)
    ]


def names_in(text: str, pattern: str, prefix: str) -> set[str]:
    return {prefix + name for name in re.findall(pattern, text, re.MULTILINE)}


def names_in_c() -> tuple[set[str], set[str]]:
    def declared(folders: str, pattern: str) -> set[str]:
        headers = [path for folder in folders.split()
                   for path in (SOURCE / "gcogen").glob(f"{folder}/*.h")]
        text = "".join(read(path) for path in headers if "private" not in path.name)
        return names_in(text, pattern, "")

    makers = declared("sources operators channel", r"^GcogenGenerator \*gcogen_(\w+) \(")
    endings = declared("operators", r"^void gcogen_(\w+)_async \(")
    return (declared("*", r"\bgcogen_(\w+) \("),
            {name for name in makers | endings if not name.endswith(("_", "_raw"))})


def describe_python(name: str) -> str | None:
    owner, attribute = name.split(".")
    function = getattr(Gcogen if owner else Gcogen.Generator, attribute, None)
    if function is None or not inspect.isfunction(function):
        return function and ""
    signature = inspect.signature(function)
    parameters = [one.replace(default=one.empty, annotation=one.empty)
                  for one in signature.parameters.values() if one.name != "self"]
    return str(inspect.Signature(parameters))[1:-1]


def makers_in_python() -> set[str]:
    stubs = read(BINDINGS / "python/gi-stubs/repository/Gcogen.pyi")
    maker = r"def ([a-z]\w*)\((?:(?!def )[\s\S])*?-> (?:tuple\[)?Generator\["
    methods = re.split(r"^class ", stubs.split("\nclass Generator(")[1], flags=re.MULTILINE)[0]
    return names_in(stubs, "^" + maker, "Gcogen.") | names_in(methods, maker, ".")


def describe_javascript(names: list[str]) -> dict[str, str | None]:
    script = Path("describe-overview.js")
    script.write_text(DESCRIBE_JS % GJS_MODULE.resolve().as_uri(), encoding="utf-8")
    try:
        return dict(json.loads(subprocess.check_output([GJS, "-m", script, *names])))
    finally:
        script.unlink()


def names_in_typescript(result: str) -> set[str]:
    text = read(BINDINGS / "gjs/gcogen.d.ts")
    methods = text.split("class Generator<")[1].split("\n    }")[0]
    return (names_in(text, rf"^    function (\w+)[^;]*?\):\s+{result}", "Gcogen.")
            | names_in(methods, rf"^        (\w+)[^;]*?\):\s+{result}", "."))


def names_in_vala(result: str) -> set[str]:
    text = read(VAPI)
    methods = text.split("public interface Generator<T>")[1].split("\n\t}")[0]
    declaration = rf"{result} @?(\w+)(?:<[\w, ]+>)? \("
    return (names_in(text, rf"^\tpublic static {declaration}", "Gcogen.")
            | names_in(methods, rf"^\t\tpublic {declaration}", "."))


def compare(language: str, listed: list[tuple[str, str | None]],
            describe: Callable[[str], str | None], required: set[str]) -> Iterator[str]:
    assert len(required) > 30, f"too few names were found for {language}"
    for name, parameters in listed:
        real = describe(name)
        if real is None:
            yield f"{language} has no {name}"
        elif parameters is not None and parameters != real:
            yield f"{language} has {name}({real}), not {name}({parameters})"
    for name in sorted(required - {name for name, _ in listed}):
        yield f"the table lacks {name} of {language}"


def among(names: set[str]) -> Callable[[str], str | None]:
    return lambda name: "" if name in names else None


def check() -> Iterator[str]:
    c, python, javascript, vala = read_columns()
    in_c, makers_in_c = names_in_c()
    in_javascript = describe_javascript([name for name, _ in javascript])
    names_alone: list[tuple[str, str | None]] = [(name, None) for name, _ in javascript]

    yield from compare("C", c, among(in_c), makers_in_c)
    yield from compare("Python", python, describe_python, makers_in_python())
    yield from compare("JavaScript", javascript, in_javascript.get,
                       names_in_typescript("Generator<"))
    yield from compare("gcogen.d.ts", names_alone, among(names_in_typescript("")),
                       names_in_typescript("Generator<"))
    yield from compare("Vala", vala, among(names_in_vala(".*?")),
                       names_in_vala(r"Gcogen\.Generator\S*") - {".cast"})


if __name__ == "__main__":
    problems = list(check())
    print(*problems, sep="\n", file=sys.stderr)
    sys.exit(1 if problems else 0)
