import re
import sys
from html import unescape
from urllib.parse import unquote

import pytest
from browser import chromium, hosted, visit
from support import REPOSITORY, TICTACTOE, shell

MANUAL = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), REPOSITORY / "examples" / "README.md"]
PAGES = [*MANUAL, *REPOSITORY.glob("reports/published/**/*.md")]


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


def test_the_readme_and_the_site_list_every_page_in_one_order():
    in_readme = re.findall(r"^\| \[.+?\]\((.+?)\)", (REPOSITORY / "README.md").read_text(encoding="utf-8"), re.M)
    in_site = re.findall(r"- (\S+\.md)", (REPOSITORY / "docs" / "site.yml").read_text())
    assert in_site == ["README.md", *in_readme]
    assert {REPOSITORY / name for name in in_site} == set(MANUAL)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosted") / "site"
    shell(folder.parent, sys.executable, REPOSITORY / "docs" / "build_site.py")
    return folder


@pytest.mark.slow
def test_every_link_of_the_site_leads_somewhere(site):
    pages = {page: page.read_text(encoding="utf-8") for page in site.rglob("*.html") if page.name != "404.html"}
    ids = {page: set(re.findall(r' id="([^"]+)"', html)) for page, html in pages.items()}
    for page, html in pages.items():
        for link in set(re.findall(r' (?:href|src)="(?!https://)([^"]+)"', html)):
            path, _, anchor = unquote(unescape(link)).partition("#")
            target = (page.parent / (path or page.name)).resolve()
            assert target.exists(), (page, link)
            assert not anchor or anchor in ids[target], (page, link)
    assert "Run AlphaZero from random weights" in pages[site / "docs" / "reference.html"]


@pytest.mark.slow
def test_the_site_shows_formulas_and_source_and_asks_no_other_host(site):
    with chromium() as browser, hosted(site.parent) as address, visit(browser, address) as page:
        page.goto(f"{address}site/docs/formulas.html")
        assert page.locator("td math msqrt").first.is_visible()
        page.get_by_role("link", name="puct_score").click()
        page.wait_for_url("**/search/mcts.py.html#*")
        line = int(page.url.rpartition("-")[2])
        assert page.locator("td.code").inner_text().splitlines()[line - 1].startswith("def puct_score")


def test_the_compiled_example_game_is_as_short_as_the_docs_say():
    assert f"in {len(TICTACTOE.read_text().splitlines())} lines" in (REPOSITORY / "docs" / "add-a-game.md").read_text()


@pytest.mark.parametrize("script", sorted(REPOSITORY.glob("benchmarks/*.py")), ids=lambda script: script.name)
def test_what_a_benchmark_imports_from_the_package_exists(script):
    """Some cannot be run here, because their peers are not installed."""
    for line in re.findall(r"from plyground\S* import .+", script.read_text()):
        exec(line, {})
