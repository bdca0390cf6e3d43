import pytest

from baselines_compat.parallel import timeouts
from scripts import reference


@pytest.fixture
def pages(monkeypatch):
    """`--env-timeout` has for its default whatever this process has been told."""
    monkeypatch.delenv(timeouts.VARIABLE, raising=False)
    monkeypatch.setattr(timeouts, "_chosen", [])
    return reference.pages()


def test_the_reference_is_current(pages):
    stale = [path.name for path, text in pages.items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "Run: python -m scripts.reference"
    assert set(reference.FOLDER.iterdir()) == pages.keys()


def test_no_help_speaks_of_pythons_values(pages):
    text = pages[reference.FOLDER / "commands.md"]
    assert "(default: 300)" in text
    assert [line for line in text.splitlines() if any(word in line for word in ("None", "False", "[])"))] == []
