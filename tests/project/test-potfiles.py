# SPDX-License-Identifier: LGPL-2.1-or-later
"""po/POTFILES lists exactly the files that have translatable strings."""

import re

from project import SOURCE, c_files, finish, read

MARK = re.compile(r'\b(?:N?C?_|Q_)\s*\(\s*"|gettext\s*\(\s*(?:GETTEXT_PACKAGE\s*,\s*)?"')

listed = {line for line in read(SOURCE / "po/POTFILES").splitlines() if line[:1] not in "#"}
marked = {
    str(path.relative_to(SOURCE))
    for path in c_files("gcogen") + c_files("plugins")
    if MARK.search(read(path))
}

finish(
    [f"po/POTFILES lacks {name}" for name in sorted(marked - listed)]
    + [f"po/POTFILES lists {name}, with nothing to translate" for name in sorted(listed - marked)]
)
