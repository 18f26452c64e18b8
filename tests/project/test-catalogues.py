# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each catalogue translates every message and no other, and keeps its format, since a translation
that did not would crash the program that shows it."""

import subprocess

from project import SOURCE, finish, output, read


def complain(*command, stdin=None):
    result = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
    return result.stderr.splitlines() or [f"{command[0]} failed"] * (result.returncode != 0)


template = output(
    "xgettext", "--from-code=UTF-8", "--keyword=_", "--keyword=N_", "--keyword=C_:1c,2",
    "--keyword=NC_:1c,2", "--keyword=g_dngettext:2,3", "--output=-",
    f"--directory={SOURCE}", f"--files-from={SOURCE}/po/POTFILES",
)

problems = []
for language in read(SOURCE / "po/LINGUAS").splitlines():
    if not language.startswith("#"):
        catalogue = SOURCE / f"po/{language}.po"
        problems += complain("msgfmt", "--check", "--output-file=/dev/null", catalogue)
        problems += complain("msgcmp", catalogue, "-", stdin=template)
        # With the two swapped, the messages that the code no longer has are the missing ones.
        problems += complain("msgcmp", "--use-untranslated", "-", catalogue, stdin=template)
finish(problems)
