# SPDX-License-Identifier: LGPL-2.1-or-later
"""With gcogen.d.ts, tsc accepts the examples and right programs, and rejects each wrong one.

Usage: test-types.py TSC DECLARATIONS EXAMPLE...
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GJS = """
declare module 'gi://*';
declare module 'system';
declare function print(...values: unknown[]): void;
declare function printerr(...values: unknown[]): void;
declare function logError(error: unknown): void;
"""
RIGHT = """
const lengths: number[] = await Gcogen.lines('a').map(async line => line.length).collect_async();
const rows: Gcogen.Generator<[number, string]> = Gcogen.zip([Gcogen.range(3), ['a']]);
const pairs: Gcogen.Generator<[number, string]> = Gcogen.range(3).zip(['a']);
const mixed: Gcogen.Generator<number | string> = Gcogen.merge([Gcogen.range(3), ['a']]);
const awaited: Gcogen.Generator<number> = Gcogen.from_iterable([Promise.resolve(1)]);
const tagged: Gcogen.Generator<string> = Gcogen.spawn(['a'], {bothStreams: true}).map(l => l.text);
const names: string[][] = await Gcogen.walk('.').map(e => e.name).chunk(2).collect_async();
const again: Gcogen.Generator<string> = Gcogen.retry(() => Gcogen.lines('a')).catch(() => {});
"""
WRONG = {
    "Gcogen.lines('a').fliter(Boolean);": "fliter",
    "Gcogen.byte_line('a');": "byte_line",
    "Gcogen.lines('a', {encodign: 'latin1'});": "encodign",
    "Gcogen.lines('a').map((line: number) => line);": "'number'",
    "for await (const line of Gcogen.lines('a')) line.toFixed();": "toFixed",
    "for await (const batch of Gcogen.range(3).batches()) batch[0].trim();": "trim",
    "Gcogen.from_iterable(async function* () { yield 1; }).filter(n => n.length);": "length",
    "Gcogen.PushHandle.new<number>().push('a');": "'string'",
    "Gcogen.range(3).to_input_stream();": "Piece",
    "Gcogen.walk('.', {prune: async () => true});": "Promise",
}


def check(tsc: str, folder: Path, examples: list[str]) -> list[str]:
    header = "import Gcogen from './gcogen.js';\n"
    programs = {"gjs.d.ts": GJS, "right.ts": header + RIGHT}
    programs |= {f"wrong{i}.ts": header + code for i, code in enumerate(WRONG)}
    for path in map(Path, examples):
        programs[path.name] = re.sub(r"'[./\w]*/gcogen.js'", "'./gcogen.js'",
                                     path.read_text(encoding="utf-8"))
    for name, text in programs.items():
        (folder / name).write_text(text, encoding="utf-8")

    # The examples are plain JavaScript, whose parameters have no types.
    options = "--noEmit --strict --noImplicitAny false --checkJs --allowJs --pretty false"
    output = subprocess.run(
        [tsc, *options.split(), "--target", "es2022", "--module", "es2022", "--lib", "es2022",
         *programs],
        cwd=folder, capture_output=True, encoding="utf-8", check=False,
    ).stdout
    errors = re.findall(r"^\S.*(?:\n .*)*", output, re.MULTILINE)

    problems = [error for error in errors if not error.startswith("wrong")]
    for i, (code, word) in enumerate(WRONG.items()):
        if not any(error.startswith(f"wrong{i}.ts") and word in error for error in errors):
            problems.append(f"no error names {word} in: {code}")
    return problems


def main() -> int:
    tsc, declarations, *examples = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(declarations, folder)
        problems = check(tsc, Path(folder), examples)
    print(*problems, sep="\n", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
