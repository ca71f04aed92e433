"""The welcome page and the teachers' page keep up with the book."""

import re

import pytest

from tests.book.pages import ROOT
from tests.book.readers import edition

TEACHERS = (ROOT / "book" / "teachers.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("page", "start"), [("index", "## The map"), ("teachers", "## Ten weeks")]
)
def test_every_chapter_is_listed_in_order(page, start):
    chapters = [name for name, (found, _) in edition().items() if found.chapter]
    text = edition()[page][0].source.read_text("utf-8").partition(start)[2]
    linked = dict.fromkeys(re.findall(r"\]\(([\w-]+)\.ipynb\)", text))
    assert [name for name in linked if name in chapters] == chapters
