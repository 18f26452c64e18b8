# SPDX-License-Identifier: LGPL-2.1-or-later
"""An outside program finds the plugins, with no setting, however it gets the library."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

from project import CC, SOURCE, output, pkg_config

MESON = os.environ["MESON"]
OUTSIDE = SOURCE / "tests/project/outside"
PLUGINS = set(os.environ["GCOGEN_PLUGIN_NAMES"].split())
LIBRARY_ONLY = [
    "tests=disabled", "examples=disabled", "introspection=disabled", "vapi=disabled",
]

for variable in ("GCOGEN_PLUGIN_PATH", "LD_LIBRARY_PATH", "GI_TYPELIB_PATH"):
    os.environ.pop(variable, None)
# Its first entry is the build tree.
OTHER_PACKAGES = os.environ["PKG_CONFIG_PATH"].split(":")[1:]


class Installation(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        self.build = self.folder / "build"
        self.prefix = self.folder / "prefix"
        os.environ["PKG_CONFIG_PATH"] = ":".join([f"{self.prefix}/lib/pkgconfig", *OTHER_PACKAGES])

    def compile(self, source, *options):
        output(MESON, "setup", "--buildtype=plain", *options, self.build, source)
        output(MESON, "compile", "-C", self.build)

    def install_and_link(self, library):
        self.compile(
            SOURCE, f"--prefix={self.prefix}", "--libdir=lib", f"--default-library={library}",
            *(f"-D{option}" for option in LIBRARY_ONLY),
        )
        output(MESON, "install", "-C", self.build)
        shutil.rmtree(self.build)
        program = self.folder / "outside"
        output(
            *CC, OUTSIDE / "outside.c", "-o", program, *pkg_config("--cflags", "--libs", "gcogen-1")
        )
        return program

    def assert_plugins(self, place, *command):
        found = dict(line.split("\t") for line in output(*command).splitlines())
        self.assertEqual(set(found), PLUGINS)
        for file in found.values():
            self.assertTrue(file.startswith(str(place)), file)

    def assert_tutorial_passes(self, prefix, plugin_dir):
        shutil.move(self.folder / "liblinear.so", prefix / plugin_dir)
        self.assertIn("ok", output(prefix / "bin/gcogen-inspect", "--check", "linear"))
        self.assertTrue((prefix / "share/man/man1/gcogen-inspect.1").is_file())

    def test_installed_and_then_moved(self):
        program = self.install_and_link("shared")
        [plugin_dir] = pkg_config("--variable=plugindir", "gcogen-1")
        self.assert_plugins(plugin_dir, "env", f"LD_LIBRARY_PATH={self.prefix}/lib", program)

        output(
            *CC, "-shared", "-fPIC", SOURCE / "doc/examples/linear-buffer.c",
            "-o", self.folder / "liblinear.so", *pkg_config("--cflags", "--libs", "gcogen-1"),
        )

        moved = self.prefix.rename(self.folder / "moved away")
        self.assert_plugins(moved, "env", f"LD_LIBRARY_PATH={moved}/lib", program)
        self.assert_tutorial_passes(moved, Path(plugin_dir).relative_to(self.prefix))

    def test_static(self):
        program = self.install_and_link("static")
        shutil.rmtree(self.prefix)
        self.assert_plugins("linked in", program)

    def test_subproject(self):
        source = shutil.copytree(OUTSIDE, self.folder / "source")
        shutil.copytree(
            SOURCE, source / "subprojects/gcogen", ignore=shutil.ignore_patterns("_build*", ".*")
        )
        self.compile(
            source, "--force-fallback-for=gcogen",
            "-Dgcogen:introspection=disabled", "-Dgcogen:vapi=disabled",
        )
        self.assert_plugins(self.build, self.build / "outside")


unittest.main()
