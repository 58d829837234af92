"""The marks of a class as JSON, as tables for a spreadsheet, and as text."""

import io
from collections.abc import Iterator
from typing import Any

from verifier.exact.errors import import_extra
from verifier.exercises.exams.marks import ClassMarks, PartMark
from verifier.exercises.tolerances import as_json_number, numeral
from verifier.markup.escaping import one_line, plain_text

ReportRows = list[list[Any]]
_UNKNOWN = "No one student in the key has this name. Correct it, and mark again."


def marks_record(marks: ClassMarks) -> dict[str, Any]:
    return {
        "students": [
            {
                "student": one.student,
                "points": as_json_number(one.points),
                "out_of": as_json_number(one.out_of),
                "absent": one.is_absent,
                "parts": list(map(_part_record, one.parts)),
            }
            for one in marks.students
        ],
        "review": [{"student": name, **_part_record(part)} for name, part in marks.to_review()],
        "unknown": [{"student": row.name, "row": row.number} for row in marks.unknown],
        "mistakes": [{**one._asdict(), "count": len(one.students)} for one in marks.mistakes()],
    }


def _part_record(mark: PartMark) -> dict[str, Any]:
    return {
        "part": mark.keyed.name,
        "verdict": mark.verdict,
        "points": as_json_number(mark.points),
        "answer": mark.answer,
        "exact": mark.keyed.part.exact,
        "feedback": mark.feedback,
    }


def _key_text(mark: PartMark) -> str:
    part = mark.keyed.part
    return f"{part.right_letter}: {part.exact}" if part.choices else part.exact


def marks_tables(marks: ClassMarks) -> dict[str, ReportRows]:
    """An absent student's points are empty, so that they stay out of an average."""
    names = [part.keyed.name for part in marks.students[0].parts]
    points: ReportRows = [["student", "points", "out of", *names, "to review"]]
    for one in marks.students:
        earned = [one.points, *(part.points for part in one.parts)]
        total, *each = (None if one.is_absent else as_json_number(some) for some in earned)
        open_parts = ", ".join(part.keyed.name for part in one.parts if part.verdict == "review")
        points.append([one.student, total, as_json_number(one.out_of), *each, open_parts])
    # In brackets, so that no spreadsheet takes a fraction for a date once more.
    review: ReportRows = [
        [name, part.keyed.name, f"[{part.answer}]", f"[{_key_text(part)}]", part.feedback]
        for name, part in marks.to_review()
    ]
    review += ([row.name, "", "", "", f"Row {row.number}: {_UNKNOWN}"] for row in marks.unknown)
    mistakes = [
        [one.part, len(one.students), " ".join(one.feedback.split()), "; ".join(one.students)]
        for one in marks.mistakes()
    ]
    return {
        "points": points,
        "review": [["student", "part", "answer", "key", "reason"], *review],
        "mistakes": [["part", "count", "mistake", "students"], *mistakes],
    }


def marks_workbook(marks: ClassMarks) -> bytes:
    openpyxl = import_extra("openpyxl", extra="xlsx", purpose="writing a workbook")
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in marks_tables(marks).items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([one_line(cell) if isinstance(cell, str) else cell for cell in row])
        for column in sheet.columns:
            for cell in column:
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # or a leading = would make it a formula
            widest = max(len(str(cell.value or "")) for cell in column)
            sheet.column_dimensions[column[0].column_letter].width = min(widest + 3, 70)
        sheet.freeze_panes = "B2"
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def marks_text(marks: ClassMarks) -> str:
    return "\n".join(map(plain_text, _lines(marks)))


def _lines(marks: ClassMarks) -> Iterator[str]:
    rows = [["student", "points", *(part.keyed.name for part in marks.students[0].parts)]]
    for one in marks.students:
        cells = [] if one.is_absent else list(map(_cell, one.parts))
        rows.append([one.student, "absent" if one.is_absent else numeral(one.points), *cells])
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(len(rows[0]))]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
    yield f"Out of {numeral(marks.students[0].out_of)}.  - blank   ? to review   * follow-through"
    if review := list(marks.to_review()):
        yield from ("", "To review (no points given yet)")
        for name, part in review:
            yield f"  {name}, {part.keyed.name}: {part.answer}   (key: {_key_text(part)})"
            yield f"    {part.feedback}"
    if marks.unknown:
        yield from ("", "Not in the key, and not marked")
        yield from (f"  row {row.number}: {row.name or '(no name)'}" for row in marks.unknown)
    if mistakes := marks.mistakes():
        yield from ("", "Known mistakes")
        for made in mistakes:
            yield f"  {len(made.students):3} in {made.part}: {' '.join(made.feedback.split())}"


def _cell(mark: PartMark) -> str:
    signs = {"blank": "-", "review": "?"}
    return signs.get(mark.verdict, numeral(mark.points) + "*" * (mark.verdict == "follow-through"))


def marks_summary(marks: ClassMarks) -> str:
    absent = sum(one.is_absent for one in marks.students)
    marked = len(marks.students) - absent
    return (
        f"{marked:,} marked, {absent:,} absent, {len(marks.unknown):,} unknown; "
        f"{len(list(marks.to_review())):,} to review"
    )
