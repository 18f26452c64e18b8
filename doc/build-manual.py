# SPDX-License-Identifier: LGPL-2.1-or-later
"""Build the HTML manual: the Markdown pages as chapters, gtk-doc's API reference, and the examples
that the pages link to.

The chapters come in the order of the table in README.md, and the reference follows the umbrella
header, so that neither has a list to keep.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.sax.saxutils import escape

MODULE = "--module=gcogen"
DECORATORS = r"GCOGEN_API|GCOGEN_AVAILABLE_IN_\d+_\d+|G_GNUC_WARN_UNUSED_RESULT|G_ALWAYS_INLINE"

FOLDER_TITLES = {
    "generator": "Generators",
    "producer": "Producers",
    "channel": "Producers on threads, and push handles",
    "iter": "Iters",
    "consumer": "Consumers",
    "sources": "Sources",
    "operators": "Operators",
    "model": "List models",
    "io": "Input and output",
    "coroutine": "Coroutines",
    "waiter": "Waiters",
    "buffer": "Buffers",
    "scheduler": "Schedulers",
    "base": "Elements and plugins",
}

BOOK = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE book PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
  "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd" [
  <!ENTITY % local.common.attrib "xmlns:xi CDATA #FIXED 'http://www.w3.org/2003/XInclude'">
]>
<book id="index">
<bookinfo><title>gcogen Manual</title><releaseinfo>For gcogen {version}</releaseinfo>
<abstract><para>{abstract}</para></abstract></bookinfo>
<part id="guide"><title>Guide</title>
{guide}
</part>
<part id="reference"><title>API Reference</title>
{reference}
<chapter id="object-tree"><title>Object Hierarchy</title>
<xi:include href="xml/tree_index.sgml"/>
</chapter>
</part>
<part id="examples"><title>Examples</title>
{examples}
</part>
<index id="api-index-full"><title>API Index</title>
<xi:include href="xml/api-index-full.xml"/>
</index>
<index id="api-index-1-1" role="1.1"><title>New in 1.1</title>
<xi:include href="xml/api-index-1.1.xml"/>
</index>
<xi:include href="xml/annotation-glossary.xml"><xi:fallback/></xi:include>
</book>
"""


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def run(folder: Path, *command: str) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def list_pages(source: Path) -> list[Path]:
    linked = re.findall(r"^\| \[.*?\]\(doc/([\w-]+\.md)", read(source / "README.md"), re.MULTILINE)
    pages = sorted((source / "doc").glob("*.md"))
    return sorted(pages, key=lambda page: (linked + [page.name]).index(page.name))


def colour(listing: ET.Element) -> None:
    """gtk-doc colours a listing, as C, only inside this element."""
    code, tail = listing.text, listing.tail
    listing.clear()
    listing.tag, listing.tail = "informalexample", tail
    ET.SubElement(listing, "programlisting").text = code


def convert_example(path: Path) -> ET.Element:
    chapter = ET.Element("chapter", id=f"example-{path.name}")
    ET.SubElement(chapter, "title").text = path.name
    listing = ET.SubElement(chapter, "programlisting")
    listing.text = read(path)
    if path.suffix == ".c":
        colour(listing)
    return chapter


def convert_page(page: Path, html: Path) -> ET.Element:
    docbook = run(
        page.parent, "pandoc", "--from=gfm", "--to=docbook4", "--strip-comments",
        "--top-level-division=chapter", "--wrap=none", page.name,
    )
    try:
        root = ET.fromstring(f"<root>{docbook}</root>")
    except ET.ParseError as error:
        sys.exit(f"{page}: a page may have no HTML but comments ({error})")
    if [element.tag for element in root] != ["chapter"]:
        sys.exit(f"{page}: a page must start with its only top-level heading")
    chapter = root[0]

    for element in chapter.iter():
        if "id" in element.attrib:
            element.set("id", f"{page.stem}.{element.get('id')}")
        if element.tag == "link":
            element.set("linkend", f"{page.stem}.{element.get('linkend')}")
        elif element.tag == "ulink":
            convert_link(page, element)
        elif element.tag == "imagedata":
            image = page.parent / unquote(element.attrib["fileref"])
            shutil.copy(image, html)
            element.attrib = {"fileref": image.name}

    # A link to the first heading is a link to the page.
    chapter[0].append(ET.Element("anchor", id=chapter.attrib["id"]))
    chapter.set("id", page.stem)

    for listing in chapter.findall(".//programlisting[@language='c']"):
        colour(listing)
    return chapter


def convert_link(page: Path, link: ET.Element) -> None:
    url = urlsplit(link.attrib["url"])
    if url.scheme:
        return

    target = (page.parent / unquote(url.path)).resolve()
    if not target.exists():
        sys.exit(f"{page}: the link to {url.path} leads nowhere")
    if target.suffix == ".md" and target.parent == page.parent.resolve():
        link.tag = "link"
        link.attrib = {"linkend": ".".join(filter(None, [target.stem, url.fragment]))}
    elif target.parent == page.parent.resolve() / "examples":
        link.tag, link.attrib = "link", {"linkend": f"example-{target.name}"}
    else:
        # The other files of the source tree are not installed.
        link.tag, link.attrib = "phrase", {}


def join(chapters: list[ET.Element]) -> str:
    return "\n".join(ET.tostring(chapter, encoding="unicode") for chapter in chapters)


def convert_pages(pages: list[Path], html: Path) -> tuple[str, str]:
    """Gives the guide, and the examples that it links to."""
    chapters = [convert_page(page, html) for page in pages]
    anchors = {element.get("id") for chapter in chapters for element in chapter.iter()}
    examples = set()
    for page, chapter in zip(pages, chapters):
        for target in (link.attrib["linkend"] for link in chapter.iter("link")):
            if target.startswith("example-"):
                examples.add(page.parent / "examples" / target.removeprefix("example-"))
            elif target not in anchors:
                sys.exit(f"{page}: the link to {target} leads to no heading")
    return join(chapters), join([convert_example(path) for path in sorted(examples)])


def link_symbols(html: Path, pages: list[Path]) -> None:
    """Links the names in code to the reference, and refuses a function that is not there."""
    index = read(html / "gcogen.devhelp2")
    links = dict(re.findall(r'name="(?:\w+ )?(\w+)\s?(?:\(\))?" link="(.+?)"', index))

    def link(match: re.Match[str]) -> str:
        tag, name, call = match.groups("")
        if not name.lower().startswith("gcogen"):
            return match[0]
        if name in links:
            return f'{tag}<a class="link" href="{links[name]}">{name}{call}</a>'
        if call:
            sys.exit(f"{path.name}: the reference has no {name}()")
        return match[0]

    for path in [html / f"{page.stem}.html" for page in pages] + list(html.glob("example-*")):
        text = re.sub(r'(<code class="literal">|<span class="n">)(\w+)(\(\))?', link, read(path))
        path.write_text(text, encoding="utf-8")


def gather_sources(source: Path, build: Path, headers: list[str], into: Path) -> None:
    """gtk-doc reads whole folders, so it gets one with the public headers and the sources."""
    into.mkdir()
    for header in headers:
        text = read(source / header if (source / header).exists() else build / header)
        # It passes over an inline function unless it can see that it is one.
        text = re.sub(r"^GCOGEN_INLINE_ ", "static inline ", text, flags=re.MULTILINE)
        (into / Path(header).name).write_text(text, encoding="utf-8")

    # What only language bindings need is documented in the introspection data alone.
    hidden = ["SECTION:gcogen-reader"]
    for path in (source / "gcogen").rglob("*-bindings.h"):
        hidden += re.findall(r"\b(gcogen_\w+) \(", read(path))
    comment = re.compile(rf"/\*\*(?=\n \* (?:{'|'.join(hidden)})\b)")
    for folder in FOLDER_TITLES:
        for path in (source / "gcogen" / folder).rglob("*.c"):
            (into / path.name).write_text(comment.sub("/*", read(path)), encoding="utf-8")


def hide_helpers(sections: Path) -> None:
    """Leave out GType boilerplate, and the names that end in an underscore: they serve macros."""
    def hide(section: re.Match[str]) -> str:
        helper = re.compile(r"^(?:\w+_|GCOGEN_TYPE_\w+|\w+_get_type)\n", re.MULTILINE)
        helpers = "".join(helper.findall(section[0]))
        return helper.sub("", section[0]) + "<SUBSECTION Private>\n" + helpers

    text = re.sub(r"<SECTION>.*?(?=</SECTION>)", hide, read(sections), flags=re.DOTALL)
    sections.write_text(text, encoding="utf-8")


def build_reference(build: Path, work: Path, headers: list[str], cc: str) -> str:
    run(work, "gtkdoc-scan", MODULE, "--source-dir=src", "--rebuild-sections", "--rebuild-types",
        f"--ignore-decorators={DECORATORS}")
    hide_helpers(work / "gcogen-sections.txt")

    library = shlex.quote(str(build / "gcogen"))
    gio = run(work, "pkg-config", "--cflags", "--libs", "gio-2.0").strip()
    run(work, "gtkdoc-scangobj", MODULE, f"--cc={cc}", f"--ld={cc}", f"--cflags={gio}",
        f"--ldflags=-L{library} -Wl,-rpath,{library} -lgcogen-1 {gio}")

    # A property with no blurb would be called undocumented, whatever its comment says.
    properties = work / "gcogen.args"
    properties.write_text(read(properties).replace(">(null)<", "><"), encoding="utf-8")

    # Its warnings say where to look when gtkdoc-check fails.
    subprocess.run(
        ["gtkdoc-mkdb", MODULE, "--source-dir=src", "--output-format=xml", "--xml-mode",
         "--name-space=gcogen", "--default-includes=gcogen/gcogen.h",
         "--main-sgml-file=gcogen-docs.xml"],
        cwd=work, check=True,
    )

    # Nothing is deprecated, and an empty index would get links but no page.
    (work / "xml/api-index-deprecated.xml").unlink()
    # What the first release had is not news.
    (work / "xml/api-index-1.0.xml").unlink()

    chapters = []
    for folder, title in FOLDER_TITLES.items():
        names = [f"xml/{Path(h).stem}.xml" for h in headers if Path(h).parent.name == folder]
        includes = [f'<xi:include href="{name}"/>' for name in names if (work / name).exists()]
        if includes:
            chapters += [f'<chapter id="api-{folder}"><title>{title}</title>', *includes]
            chapters += ["</chapter>"]
    return "\n".join(chapters)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--source-dir", "--build-dir", "--target", "--depfile"):
        parser.add_argument(name, type=Path, required=True)
    for name in ("--version", "--cc"):
        parser.add_argument(name, required=True)
    options = parser.parse_args()
    source, build, html = options.source_dir, options.build_dir, options.target.resolve()

    work = html.parent / "gtk-doc"
    for folder in (work, html):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()

    pages = list_pages(source)
    headers = re.findall(r"#include <(gcogen/\w+/.+)>", read(build / "gcogen/gcogen.h"))
    gather_sources(source, build, headers, work / "src")
    guide, examples = convert_pages(pages, html)
    book = BOOK.format(
        version=options.version,
        abstract=escape(read(source / "README.md").split("\n\n")[1]),
        guide=guide,
        examples=examples,
        reference=build_reference(build, work, headers, options.cc),
    )
    (work / "gcogen-docs.xml").write_text(book, encoding="utf-8")

    run(html, "gtkdoc-mkhtml", "gcogen", str(work / "gcogen-docs.xml"), "--",
        "--stringparam", "chunk.section.depth", "0", "--stringparam", "toc.max.depth", "2")
    run(work, "gtkdoc-fixxref", MODULE, f"--module-dir={html}")
    link_symbols(html, pages)
    with open(html / "style.css", "a", encoding="utf-8") as style:
        style.write(read(source / "doc/manual.css"))
    os.utime(html)

    inputs = [source / "README.md", source / "doc", *(source / "doc").rglob("*")]
    inputs += (source / "gcogen").rglob("*.[ch]")
    escaped = " ".join(str(path).replace(" ", "\\ ") for path in inputs)
    options.depfile.write_text(f"{options.target}: {escaped}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
