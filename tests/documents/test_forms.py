"""The model-labelled examples of how authors write arithmetic."""

import json
from pathlib import Path

import pytest

from verifier.documents.checker import check_text

LINES = Path(__file__).with_name("forms.jsonl").read_text(encoding="utf-8").splitlines()
WITHOUT_A_CLAIM = {"TeX comment", "dollars in prose", "dimensions", "code fence", "verbatim"}
WITHOUT_A_CLAIM |= {"an arrow that maps 1", "an arrow that maps 2"}
MEETS = {
    "wrong": lambda seen: "wrong" in seen,
    "holds": lambda seen: bool(seen) and seen <= {"exact", "rounded", "tested"},
    "close": lambda seen: bool(seen) and "wrong" not in seen,
    "quiet": lambda seen: "wrong" not in seen,
    "flagged": lambda seen: bool(seen & {"wrong", "suspect"}),
    "clean": lambda seen: not seen & {"wrong", "suspect"},
    "unconfirmed": lambda seen: not seen & {"exact", "rounded", "tested"},
    "undecided": lambda seen: not seen,
}


@pytest.mark.parametrize("form", list(map(json.loads, LINES)), ids=lambda form: form["form"])
def test_form(form):
    found = {claim.verdict for claim in check_text(form["text"], "form" + form["suffix"]).claims}
    assert bool(found) != (form["form"] in WITHOUT_A_CLAIM)
    assert MEETS[form["want"]](found - {"unchecked", "given"}), form["why"]
