"""The model-labelled examples of how authors write arithmetic."""

import json
from pathlib import Path

import pytest

from tests.documents.verdicts import verdicts

LINES = Path(__file__).with_name("forms.jsonl").read_text(encoding="utf-8").splitlines()
MEETS = {
    "wrong": lambda seen: "wrong" in seen,
    "holds": lambda seen: bool(seen) and seen <= {"exact", "rounded"},
    "close": lambda seen: bool(seen) and "wrong" not in seen,
    "quiet": lambda seen: "wrong" not in seen,
    "undecided": lambda seen: not seen,
}


@pytest.mark.parametrize("form", list(map(json.loads, LINES)), ids=lambda form: form["form"])
def test_form(form):
    assert MEETS[form["want"]](set(verdicts(form["text"], "form" + form["suffix"]))), form["why"]
