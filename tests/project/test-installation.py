# SPDX-License-Identifier: LGPL-2.1-or-later
"""An outside program loads a plugin and streams a file, with no setting of gcogen's, however it
gets the library. The arguments name the optional parts that this machine can build and run.

What is installed is built from a `meson dist` tarball, whose sources and build tree are deleted
before the first test."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from project import CC, SOURCE, output, pkg_config, read

MESON = os.environ["MESON"]
OUTSIDE = SOURCE / "tests/project/outside"
PLUGINS = set(os.environ["GCOGEN_PLUGIN_NAMES"].split())
PARTS = sys.argv[1:]
TEXT = "".join(f"Line {number}: Grüße\n" for number in range(5000))
UNUSED = ["tests", "examples", "gtk_example"]
# The installed library is built with the options of the Flatpak module in the manual.
FLATPAK_MODULE = json.loads(read(SOURCE / "doc/packaging.md").split("```json")[1].split("```")[0])

# Deleted at exit.
scratch = tempfile.TemporaryDirectory()
ROOT = Path(scratch.name).resolve()
REPOSITORY = ROOT / "repository"
PREFIX = ROOT / "prefix"
INPUT = ROOT / "input.txt"


def needs(part):
    return unittest.skipUnless(part in PARTS, f"this build has no {part}")


def leave_the_build_tree():
    for name in list(os.environ):
        if name.startswith(("GCOGEN_", "GIT_")):
            del os.environ[name]
    for name in ("LD_LIBRARY_PATH", "GI_TYPELIB_PATH", "PYTHONPATH"):
        os.environ.pop(name, None)
    # Its first entry is the build tree.
    others = os.environ["PKG_CONFIG_PATH"].split(":")[1:]
    os.environ["PKG_CONFIG_PATH"] = ":".join([f"{PREFIX}/lib/pkgconfig", *others])
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
    os.chdir(ROOT)


def commit_the_sources():
    """A tarball and a wrap take only what is committed, so the tree as it stands is committed to a
    repository of its own."""
    git = ["git", "-C", REPOSITORY, "-c", "user.name=test", "-c", "user.email="]
    output("git", "init", "--quiet", REPOSITORY)
    output(*git, f"--work-tree={SOURCE}", "add", "--all")
    output(*git, "commit", "--quiet", "--message=Sources")
    output(*git, "reset", "--quiet", "--hard")


def run_meson(*arguments):
    """Leaves the output in the test's log, where it explains a failure."""
    subprocess.run([MESON, *arguments], check=True)


def set_up(source, build, *options):
    run_meson("setup", "--buildtype=plain", *options, build, source)


def unpack_a_tarball(work):
    unused = [*UNUSED, "introspection", "vapi"]
    set_up(REPOSITORY, work / "dist", *(f"-D{name}=disabled" for name in unused))
    run_meson("dist", "-C", work / "dist", "--no-tests", "--formats=gztar")
    [tarball] = work.glob("dist/meson-dist/*.tar.gz")
    shutil.unpack_archive(tarball, work)
    [source] = work.glob("gcogen-*")
    return source


def setUpModule():
    """Installs each kind of library to PREFIX, and sets it aside for the tests to copy back."""
    leave_the_build_tree()
    INPUT.write_text(TEXT, encoding="utf-8")
    commit_the_sources()

    work = ROOT / "work"
    build = work / "build"
    set_up(
        unpack_a_tarball(work), build, f"--prefix={PREFIX}", *FLATPAK_MODULE["config-opts"],
        f"-Dintrospection={'enabled' if 'python' in PARTS else 'disabled'}",
        f"-Dvapi={'enabled' if 'vala' in PARTS else 'disabled'}",
    )
    run_meson("install", "--quiet", "-C", build)
    PREFIX.rename(ROOT / "shared")

    run_meson(
        "configure", build, "--default-library=static", "-Dintrospection=disabled",
        "-Dvapi=disabled",
    )
    run_meson("install", "--quiet", "-C", build)
    PREFIX.rename(ROOT / "static")
    shutil.rmtree(work)


def within(prefix):
    """What comes before a command, for a prefix that the system does not search."""
    lib = prefix / "lib"
    return ["env", f"LD_LIBRARY_PATH={lib}", f"GI_TYPELIB_PATH={lib}/girepository-1.0"]


class Installation(unittest.TestCase):
    def setUp(self):
        self.folder = shutil.copytree(OUTSIDE, ROOT / self._testMethodName)
        self.addCleanup(shutil.rmtree, PREFIX, ignore_errors=True)
        os.chdir(self.folder)

    def install(self, library="shared"):
        shutil.copytree(ROOT / library, PREFIX, symlinks=True)

    def link(self, library="shared"):
        self.install(library)
        output(*CC, "outside.c", "-o", "outside", *pkg_config("--cflags", "--libs", "gcogen-1"))
        return self.folder / "outside"

    def move(self):
        return PREFIX.rename(self.folder / "moved away")

    def assert_streams(self, *command):
        self.assertTrue(output(*command, INPUT) == TEXT, "the output differs from the file")

    def assert_works(self, place, *command):
        found = dict(line.split("\t") for line in output(*command).splitlines())
        self.assertEqual(set(found), PLUGINS)
        for file in found.values():
            self.assertTrue(file.startswith(str(place)), file)
        self.assert_streams(*command)

    def assert_speaks_german(self, *command):
        # The C library picks a catalogue by the locale's name, so any locale will do under it.
        Path("de_DE.UTF-8").symlink_to("/usr/lib/locale/C.utf8")
        Path("bad.txt").write_bytes(b"good\n\xff\n")
        for locale, message in {
            "C.UTF-8": "Line 2 is not valid UTF-8 text",
            "de_DE.UTF-8": "Zeile 2 ist kein gültiger UTF-8-Text",
        }.items():
            result = subprocess.run(
                ["env", f"LOCPATH={self.folder}", f"LC_ALL={locale}", *command, "bad.txt"],
                capture_output=True, encoding="utf-8",
            )
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)

    def test_installed(self):
        program = self.link()
        [plugin_dir] = pkg_config("--variable=plugindir", "gcogen-1")
        self.assert_works(plugin_dir, *within(PREFIX), program)
        self.assertTrue((PREFIX / "share/man/man1/gcogen-inspect.1").is_file())

    def test_moved(self):
        program = self.link()
        moved = self.move()
        self.assert_works(moved, *within(moved), program)

    def test_plugin_from_outside(self):
        self.install()
        [plugin_dir] = pkg_config("--variable=plugindir", "gcogen-1")
        for name in ("linear-buffer", "background-scheduler"):
            output(
                *CC, "-shared", "-fPIC", SOURCE / f"doc/examples/{name}.c",
                "-o", f"{plugin_dir}/lib{name}.so", *pkg_config("--cflags", "--libs", "gcogen-1"),
            )
        inspect = self.move() / "bin/gcogen-inspect"
        for name in ("linear", "background"):
            self.assertIn("ok", output(inspect, "--check", name))

    def test_static(self):
        program = self.link("static")
        shutil.rmtree(PREFIX)
        self.assert_works("linked in", program)

    def test_subproject(self):
        Path("subprojects").mkdir()
        Path("subprojects/gcogen.wrap").write_text(
            f"[wrap-git]\nurl = {REPOSITORY.as_uri()}\nrevision = HEAD\n\n"
            "[provide]\ndependency_names = gcogen-1\n",
            encoding="utf-8",
        )
        build = self.folder / "build"
        with_vala = "vala" in PARTS
        bindings = "enabled" if with_vala else "disabled"
        set_up(
            self.folder, build, "--force-fallback-for=gcogen", f"-Dvala={with_vala}",
            f"-Dgcogen:introspection={bindings}", f"-Dgcogen:vapi={bindings}",
        )
        run_meson("compile", "-C", build)
        self.assert_works(build, build / "outside")
        if with_vala:
            self.assert_streams(build / "outside-vala")

    @needs("catalogues")
    def test_german_from_a_moved_prefix(self):
        program = self.link()
        moved = self.move()
        self.assert_speaks_german(*within(moved), program)
        german = ["env", f"LOCPATH={self.folder}", "LC_ALL=de_DE.UTF-8"]
        self.assertIn("ring (Puffer): Ein Ring", output(*german, moved / "bin/gcogen-inspect"))

    @needs("catalogues")
    def test_german_from_a_static_link(self):
        self.assert_speaks_german(self.link("static"))

    @needs("python")
    def test_python(self):
        self.install()
        # As for ~/.local, where Python looks by itself.
        self.assert_streams(
            *within(PREFIX), f"PYTHONUSERBASE={PREFIX}", sys.executable, "outside.py"
        )
        moved = self.move()
        [site] = moved.glob("lib/python3.*/site-packages")
        self.assert_streams(*within(moved), f"PYTHONPATH={site}", sys.executable, "outside.py")

    @needs("gjs")
    def test_gjs(self):
        self.install()
        shutil.copy(*pkg_config("--variable=gjs_module", "gcogen-1"), self.folder)
        self.assert_streams(*within(PREFIX), "gjs", "-m", "outside.js")

    def in_flatpak(self):
        """What comes before a command. In Flatpak the linker's cache replaces the last one."""
        self.install()
        return [
            "env", "--ignore-environment", "LANG=C.UTF-8", f"HOME={self.folder}",
            f"PATH={PREFIX}/bin:{os.environ['PATH']}", f"XDG_DATA_DIRS={PREFIX}/share:/usr/share",
            f"GI_TYPELIB_PATH={PREFIX}/lib/girepository-1.0", f"LD_LIBRARY_PATH={PREFIX}/lib",
        ]

    @needs("python")
    def test_python_in_flatpak(self):
        # The runtime's Python searches this folder by itself.
        site = PREFIX / "lib/python{}.{}/site-packages".format(*sys.version_info)
        start = f"import site, runpy; site.addsitedir('{site}'); runpy.run_path('outside.py')"
        self.assert_streams(*self.in_flatpak(), sys.executable, "-c", start)

    @needs("gjs")
    def test_gjs_in_flatpak(self):
        script = Path("outside.js")
        module = PREFIX / "share/gcogen-1/gjs/gcogen.js"
        script.write_text(read(script).replace("./gcogen.js", module.as_uri()), encoding="utf-8")
        self.assert_streams(*self.in_flatpak(), "gjs", "-m", script)

    @needs("vala")
    def test_vala(self):
        self.install()
        output("valac", f"--vapidir={PREFIX}/share/vala/vapi", "--pkg=gcogen-1", "outside.vala")
        self.assert_streams(*within(PREFIX), "./outside")


unittest.main(argv=sys.argv[:1], verbosity=2)
