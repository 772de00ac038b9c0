"""The examples in the docstrings and on the pages are run."""

import doctest
import re
import shutil
import sys
import textwrap
from pathlib import Path

import pytest

import cldet

ROOT = Path(__file__).parents[2]


def test_every_function_has_an_example_that_holds():
    runner = doctest.DocTestRunner()
    for name in cldet.__all__:
        member = getattr(cldet, name)
        tests = doctest.DocTestFinder().find(member, name, sys.modules[member.__module__])
        assert isinstance(member, type) or tests[0].examples, name
        for test in tests:
            runner.run(test)
    assert runner.failures == doctest.testmod(cldet).failed == 0


def blocks(page, language):
    found = re.findall(rf"^```{re.escape(language)}\n(.*?)^```", page.read_text(), re.M | re.S)
    assert found
    return found


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/recipes.md", "docs/tutorial.md"]
)
def test_a_pages_code_runs_and_prints_what_its_comments_say(page, tmp_path, monkeypatch, capsys):
    code = "\n".join(blocks(ROOT / page, "python"))
    if "PIL" in code:
        pytest.importorskip("PIL")
    shutil.copytree(ROOT / "tools/examples/data", tmp_path / "tools/examples/data")
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    cldet.configure()
    promised = re.findall(r"^print\(.*\)  # (.*)", code, re.M)
    assert promised
    assert capsys.readouterr().out.splitlines() == promised


def test_the_tutorial_quotes_the_program_that_the_tests_run():
    program = (ROOT / "tools/examples/tutorial.cpp").read_text()
    for block in blocks(ROOT / "docs/tutorial.md", "c++"):
        assert textwrap.indent(block, "  ") in program
