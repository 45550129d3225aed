"""Build the docs as a site: `python docs/build_site.py [FOLDER]`, where the folder is `site` by default.

The Markdown is written to be read in the repository, so it links to source files, examples and reports.
This script gathers the README and all that it leads to, gives each source file a page, and runs Zensical on the result.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from latex2mathml.converter import convert as as_mathml

REPOSITORY = Path(__file__).resolve().parent.parent
SOURCE = REPOSITORY / "src"
REFERENCE = REPOSITORY / "docs" / "reference.md"
LANGUAGES = {".py": "python", ".yaml": "yaml", ".yml": "yaml"}
NOTEBOOK = ".ipynb"
LINK = re.compile(r"\[(?P<label>[^\]]*)\]\((?!https://)(?P<path>[^)#]+)(?P<anchor>#[^)]*)?\)")
LINK_FORMULA_OR_CODE = re.compile(rf"(?s:(?P<fence>```+).+?(?P=fence))|{LINK.pattern}|`[^`]+`|\$(?P<formula>[^$\n]+)\$")


def gather(path: Path, pages: Path) -> None:
    """Put a file in the folder `pages`, as a page if it can be one, and do the same for all that it links to."""
    copy = pages / f"{path.relative_to(REPOSITORY)}{page_ending(path)}"
    if copy.exists():
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    if copy.suffix != ".md":
        shutil.copyfile(path, copy)
        return
    copy.touch()  # pages may link to each other
    text = LINK_FORMULA_OR_CODE.sub(lambda found: for_site(found, path, pages), as_markdown(path))
    copy.write_text(text, encoding="utf-8")


def page_ending(path: Path) -> str:
    """Return what is added to the path of a folder, a source file or a notebook to name its page."""
    return ".md" if path.is_dir() or path.suffix in (*LANGUAGES, NOTEBOOK) else ""


def as_markdown(path: Path) -> str:
    if path.is_dir():
        links = [f"- [{file.name}]({path.name}/{file.name})\n" for file in sorted(path.iterdir())]
        return title_of(path) + "".join(links)
    text = path.read_text(encoding="utf-8")
    if path.suffix in LANGUAGES:
        return f'{title_of(path)}````{LANGUAGES[path.suffix]} linenums="1"\n{text}````\n'
    if path.suffix == NOTEBOOK:
        return notebook_page(text)
    return with_api(text) if path == REFERENCE else text


def for_site(found: re.Match[str], page: Path, pages: Path) -> str:
    """Return a formula as MathML, which browsers draw by themselves, or a link as it must be in the site."""
    if found["formula"]:
        return as_mathml(found["formula"])
    if not found["path"]:
        return found[0]
    target = (page.parent / found["path"]).resolve()
    if not target.exists():
        sys.exit(f"{page} links to {found['path']}, which does not exist.")
    gather(target, pages)
    line = defining_line(target, found["label"]) if target.suffix == ".py" else None
    anchor = f"#__codelineno-0-{line}" if line else found["anchor"] or ""
    return f"[{found['label']}]({found['path'].rstrip('/')}{page_ending(target)}{anchor})"


def defining_line(file: Path, label: str) -> int | None:
    """Return the number of the line that defines the name in a link's label, if the label is such a name."""
    name = re.escape(label.strip("`"))
    lines = enumerate(file.read_text(encoding="utf-8").splitlines(), start=1)
    return next((number for number, line in lines if re.match(rf"\s*(def|class) {name}\b|{name}( =|:)", line)), None)


def title_of(path: Path) -> str:
    """Return the start of the page of a folder or a source file. The site's search leaves such pages out."""
    return f"---\nsearch: {{exclude: true}}\nhide: [toc]\n---\n\n# `{path.relative_to(REPOSITORY).as_posix()}`\n\n"


def notebook_page(notebook: str) -> str:
    parts = []
    for cell in json.loads(notebook)["cells"]:
        text = "".join(cell["source"])
        parts.append(f"```python\n{text}\n```" if cell["cell_type"] == "code" else text)
    return "\n\n".join(parts)


def with_api(reference: str) -> str:
    """Follow each section's list of names with their signatures and docstrings, and point the list at those."""
    sections = re.split(r"(?m)^(?=## )", reference)
    return sections[0] + "".join(map(section_with_api, sections[1:]))


def section_with_api(section: str) -> str:
    names = []

    def entry_link(link: re.Match[str]) -> str:
        if not link["path"].endswith(".py"):
            return link[0]
        module = (REFERENCE.parent / link["path"]).resolve().relative_to(SOURCE).with_suffix("")
        package = "plyground" if section.startswith("## The library") else ".".join(module.parts)
        names.append(f"{package}.{link['label'].strip('`')}")
        return f"[{link['label']}](#{names[-1]})"

    listing = LINK.sub(entry_link, section)
    return listing + "".join(f"\n::: {name}\n" for name in names) + "\n"


def build(site: Path) -> None:
    """Write the site. A broken link or a name that cannot be documented stops the build."""
    with TemporaryDirectory() as scratch:
        gather(REPOSITORY / "README.md", Path(scratch, "pages"))
        gather(REPOSITORY / "docs" / "site.css", Path(scratch, "pages"))
        shutil.copyfile(REPOSITORY / "docs" / "site.yml", Path(scratch, "mkdocs.yml"))
        if subprocess.run([sys.executable, "-m", "zensical", "build", "--strict"], cwd=scratch).returncode != 0:
            sys.exit("The site was not built.")
        shutil.copytree(Path(scratch, "site"), site, dirs_exist_ok=True)
    print(f"Open {site / 'index.html'}")


if __name__ == "__main__":
    build(Path(sys.argv[1] if len(sys.argv) > 1 else "site"))
