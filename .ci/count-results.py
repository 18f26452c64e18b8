# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print how many tests passed and failed in meson's testlog.json. A skipped test has failed."""

import json
import re
import sys


def main(log_name: str) -> None:
    passed = failed = 0
    with open(log_name, encoding="utf-8") as log:
        for test in map(json.loads, log):
            # The log has one result a program; the cases of a TAP program are in its output.
            cases = re.findall(r"^(?:not )?ok\b.*", test.get("stdout") or "", re.MULTILINE)
            bad = [case for case in cases if re.search(r"^not ok|# (SKIP|TODO)", case, re.I)]
            good = len(cases) - len(bad)
            if not bad and test["result"] not in ("OK", "EXPECTEDFAIL"):
                bad = [test["result"]]
            for case in bad:
                print(f"failed or skipped: {test['name']}: {case}", file=sys.stderr)
            passed += good if cases or bad else 1
            failed += len(bad)
    print(passed, failed)


if __name__ == "__main__":
    main(sys.argv[1])
