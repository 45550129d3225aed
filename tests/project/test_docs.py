import re

import pytest
from support import REPOSITORY, TICTACTOE

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("reports/published/**/*.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(REPOSITORY).as_posix())
def test_links_lead_to_files_headings_and_definitions(page):
    for label, path, anchor in re.findall(r"\[([^\]]*)\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        if path.startswith("https://"):
            continue
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        if target.suffix == ".py" and label.startswith("`"):
            name = label.strip("`")
            definition = rf"(def|class) {name}\b|^{name}( =|:)"
            assert re.search(definition, target.read_text(encoding="utf-8"), re.MULTILINE), label


@pytest.mark.parametrize("page", ["README.md", "docs/commands.md"])
def test_the_library_example_runs(page, capsys):
    (example,) = re.findall(r"```python\n(.+?)```", (REPOSITORY / page).read_text(encoding="utf-8"), re.DOTALL)
    exec(example, {})
    assert len(capsys.readouterr().out.splitlines()) == 2


def test_the_tutorials_game_is_as_short_as_it_says():
    assert f"in {len(TICTACTOE.read_text().splitlines())} lines" in (REPOSITORY / "docs" / "add-a-game.md").read_text()


@pytest.mark.parametrize("script", sorted(REPOSITORY.glob("benchmarks/*.py")), ids=lambda script: script.name)
def test_what_a_benchmark_imports_from_the_package_exists(script):
    """Some cannot be run here, because their peers are not installed."""
    for line in re.findall(r"from plyground\S* import .+", script.read_text()):
        exec(line, {})
