"""MkDocs hooks that lay the site out as the repository is, so that one relative link works in both.

The site starts from README.md and the pages in docs/, and takes in whatever they link to. A folder, a source file or a
notebook becomes a page of its own, at its path with `.md` added.
"""

import json
import re
from pathlib import Path

from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files

from docs.public import sections

ROOT = Path(__file__).resolve().parents[1]
# The target of a Markdown link that is neither a URL nor an anchor on the same page.
LINK = re.compile(r"(?<=\]\()[^()#:\s]+(?=[)#])")
REFERENCE = re.compile(r"<!-- reference: (\w+) -->")
# Files that a browser would download, and not show, with their languages.
LISTED = {".py": "python", ".pyi": "python", ".toml": "toml", ".yml": "yaml", ".cff": "yaml", "": "text"}
UNSEARCHED = "---\nsearch:\n  exclude: true\nhide: [toc]\n---\n"
SEARCH_SCRIPT = "assets/search-from-disk.js"


def on_files(files, config):
    """Replace the contents of docs/ with the pages and all that they link to. Only the theme's files stay."""
    site = Files([file for file in files if file.src_dir != config.docs_dir])
    waiting, seen = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], set()
    while waiting:
        path = waiting.pop()
        if path in seen or not path.exists():
            continue
        seen.add(path)
        name = path.relative_to(ROOT).as_posix()
        if path.suffix == ".md" or _gets_a_page(path):
            text, linked = _page(path)
            waiting += linked
            site.append(File.generated(config, name.removesuffix(".md") + ".md", content=text))
        if path.is_file() and path.suffix not in {".md", *LISTED}:
            site.append(File.generated(config, name, abs_src_path=str(path)))
    return site


def _gets_a_page(path):
    return path.is_dir() or path.suffix in {".ipynb", *LISTED}


def _page(path):
    """The Markdown that stands for a file or a folder, and the paths that it links to."""
    name = path.relative_to(ROOT).as_posix()
    if path.is_dir():
        entries = sorted(it.name for it in path.iterdir() if not it.name.startswith((".", "__pycache__")))
        items = "".join(f"- [`{entry}`]({path.name}/{entry})\n" for entry in entries)
        return _relinked(f"{UNSEARCHED}# `{name}/`\n\n{items}", path.parent)
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        return _relinked(REFERENCE.sub(lambda marker: _reference(marker[1]), text), path.parent)
    if path.suffix == ".ipynb":
        cells, linked = _relinked("\n\n".join(map(_cell, json.loads(text)["cells"])), path.parent)
        return f"{cells}\n\n[Download this notebook]({path.name}) to run it.\n", linked
    return f"{UNSEARCHED}# `{name}`\n\n`````{LISTED[path.suffix]}\n{text}\n`````\n", []


def _cell(cell):
    source = "".join(cell["source"])
    return f"```python\n{source}\n```" if cell["cell_type"] == "code" else source


def _relinked(text, folder):
    """The text with its links turned to the site's pages, and the paths that they lead to."""
    linked = []

    def relink(link):
        target = (folder / link[0]).resolve()
        linked.append(target)
        return f"{link[0].rstrip('/')}.md" if _gets_a_page(target) else link[0]

    return LINK.sub(relink, text), linked


def _reference(section):
    """The directives from which mkdocstrings writes one section of the reference."""
    # A result is never imported or built by hand, and its `table` and `rows` come from a base class.
    options = "    options: {show_root_full_path: false, inherited_members: true, merge_init_into_class: false}\n"
    return "\n".join(f"::: {path}\n{options if section == 'results' else ''}" for path in sections()[section])


@event_priority(-50)
def on_config(config):
    """Use our own script for search from disk, in place of the one that the offline plugin fetches from a CDN."""
    config.extra["polyfills"] = [SEARCH_SCRIPT]


def on_post_build(config):
    """Write that script. A page on disk may not start a worker from a file, but may from text that it holds."""
    site = Path(config.site_dir)
    (worker,) = site.glob("assets/javascripts/workers/search.*.js")
    blob = f"new Blob([{json.dumps(worker.read_text(encoding='utf-8'))}])"
    script = f"Worker = class extends Worker {{ constructor() {{ super(URL.createObjectURL({blob})); }} }};\n"
    (site / SEARCH_SCRIPT).write_text(script, encoding="utf-8")
