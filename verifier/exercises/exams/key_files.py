"""`key.json`: all that marking needs. Every later release must read version 1 and mark alike."""

import json
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from verifier.exact.digits import significant
from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.exercises.exams.class_lists import folded
from verifier.exercises.exams.papers import Paper
from verifier.exercises.exercise import TRUTHS, AnswerChoice, Key, Mistake, Part
from verifier.exercises.follow_through import EARLIER_ANSWER
from verifier.exercises.responses import spans_in
from verifier.exercises.tolerances import as_json_number
from verifier.markup.bounded_files import read_bounded
from verifier.markup.decoding import decode

FORMAT, VERSION = "exact-verifier key", 1
MAX_KEY_BYTES = 200_000_000
_STAND_IN_DIGITS = 120
_PART_NAME = re.compile(r"([1-9][0-9]*)([a-z])")


class KeyedPart(NamedTuple):
    """A part under its name on the paper, with the declarations of its problem."""

    name: str
    part: Part
    declarations: tuple[str, ...]

    @property
    def problem(self) -> str:
        return self.name[:-1]


class KeyedPaper(NamedTuple):
    student: str
    # Other ways to name the student: a number, and the code on the paper.
    others: tuple[str, ...]
    parts: tuple[KeyedPart, ...]


def key_json(papers: Sequence[Paper], title: str, seed: int) -> str:
    """One line for each student, so that a change to the roster shows as a change of lines."""
    head = json.dumps({"format": FORMAT, "version": VERSION, "title": title, "seed": seed})
    students = ",\n".join(json.dumps(_student(paper)) for paper in papers)
    return f'{head[:-1]}, "students": [\n{students}\n]}}\n'


def _student(paper: Paper) -> dict[str, Any]:
    return {
        "student": paper.student.label,
        "also": [*paper.student.others, *paper.student.aliases],
        "paper": paper.student.code,
        "problems": [
            {"kind": problem.kind, "level": problem.level, "declarations": problem.declarations}
            for problem in paper.problems
        ],
        "parts": [_part(name, part) for name, _, part in paper.named_parts()],
    }


def _part(name: str, part: Part) -> dict[str, Any]:
    return {
        "part": name,
        **_key(part.key),
        "points": as_json_number(part.points),
        "question": part.question,
        "mistakes": [
            {"mistake": one.place, **_key(one.key), "feedback": one.feedback}
            for one in part.mistakes
        ],
        "choices": [choice._asdict() for choice in part.choices],
        "follow": part.follow,
        "units": " ".join(part.units),
    }


def _key(key: Key) -> dict[str, Any]:
    record: dict[str, Any] = {"exact": key.exact, "query": key.query}
    if key.letters:
        record |= {"letters": key.letters, "conditions": key.conditions}
    elif not all(isinstance(end, Fraction) for span in key.spans for end in span):
        try:
            spans_in(key.exact)
        except VerifierError:  # it has no spelling, as a root of a quintic has none
            record["digits"] = [[significant(e, _STAND_IN_DIGITS) for e in s] for s in key.spans]
    return record


def read_key(path: Path) -> list[KeyedPaper]:
    content = read_bounded(path, MAX_KEY_BYTES, "split the roster")
    return parse_key(decode(content), str(path))


def parse_key(text: str, name: str) -> list[KeyedPaper]:
    remedy = "give the key.json that `verifier exercises --roster` wrote"
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise VerifierError(f"{name} is not JSON ({error}); first {remedy}") from error
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise VerifierError(f"{name} is not the key of an exam; {remedy}")
    if record.get("version") != VERSION:
        raise VerifierError(
            f"{name} has version {shown(record.get('version'))}, and this release reads version "
            f"{VERSION}; upgrade exact-verifier"
        )
    try:
        papers = list(map(_read_paper, record["students"]))
        if len({tuple(one.name for one in paper.parts) for paper in papers}) != 1:
            raise ValueError("its papers do not have the same parts")
        if len({folded(paper.student) for paper in papers}) < len(papers):
            raise ValueError("it has a student twice")
    except KeyError as error:
        raise VerifierError(f"{name} is damaged: {error} is missing; {remedy}") from error
    except (TypeError, ValueError, IndexError, AttributeError, ZeroDivisionError) as error:
        raise VerifierError(f"{name} is damaged: {error}; {remedy}") from error
    return papers


def _texts(*values: Any) -> tuple[str, ...]:
    for value in values:
        if not isinstance(value, str):
            raise TypeError(f"{shown(value)} is not text in quotation marks")
    return values


def _read_paper(record: dict[str, Any]) -> KeyedPaper:
    student, *others = _texts(record["student"], *record["also"], record["paper"])
    parts: dict[str, KeyedPart] = {}
    for one in record["parts"]:
        if not (name := _PART_NAME.fullmatch(one["part"])) or name[0] in parts:
            raise ValueError(f"{shown(one['part'])} is not the name of one part")
        part = _read_part(name[2], one)
        for label in EARLIER_ANSWER.findall(" ".join(part.follow)):
            if name[1] + label not in parts:
                raise ValueError(f"{name[0]} follows from ({label}), which is not before it")
        declarations = _texts(*record["problems"][int(name[1]) - 1]["declarations"])
        parts[name[0]] = KeyedPart(name[0], part, declarations)
    return KeyedPaper(student, tuple(others), tuple(parts.values()))


def _read_part(label: str, record: dict[str, Any]) -> Part:
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,6})?", points := str(record["points"])):
        raise ValueError(f"{shown(points)} is not a number of points")
    mistakes = (
        Mistake(_read_key(one), _texts(one["feedback"])[0], int(one["mistake"]))
        for one in record["mistakes"]
    )
    return Part(
        label,
        _texts(record["question"])[0],
        _read_key(record),
        tuple(mistakes),
        solution="",
        points=Fraction(points),
        choices=tuple(
            AnswerChoice(*_texts(one["exact"], one["shown"])) for one in record["choices"]
        ),
        follow=_texts(*record["follow"]),
        units=tuple(record["units"].split()),
    )


def _read_key(record: dict[str, Any]) -> Key:
    query, exact = _texts(record["query"], record["exact"])
    if letters := _texts(*record.get("letters", ())):
        return Key(query, exact, "", (), letters, _texts(*record["conditions"]))
    if "digits" in record:
        ends = [[_spans(end)[0][0] for end in span] for span in record["digits"]]
        return Key(query, exact, "", tuple((low, high) for low, high in ends))
    return Key(query, exact, "", _spans(str(TRUTHS.index(exact)) if exact in TRUTHS else exact))


_spans = lru_cache(maxsize=65536)(spans_in)
