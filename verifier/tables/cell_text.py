"""Numbers as people write them in tables, read exactly."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from fractions import Fraction

from verifier.exact.columns import as_column, over_one_denominator
from verifier.exact.errors import VerifierError
from verifier.exact.reading import read_fraction

SUMMARY_REMEDY = "remove the row, or pass --all-rows if it is data"

_MISSING = {"", "na", "n/a", "nan", "null", "nil", "inf", "-inf", "?", "-", "--", "—", "–", "."}
_MARGINS = {"total", "totals", "sum", "all", "margin", "marginal", "overall", "grand total", "σ"}

_CURRENCY = "[$£¥฿₠-₿]"
_NUMBER = re.compile(
    rf"(?:{_CURRENCY} ?(?=[-+]))?(?P<sign>[-+]?) ?{_CURRENCY}? ?"
    r"(?:(?:(?P<whole>\d+) )?(?P<ratio>\d+ ?/ ?\d+)"
    r"|(?P<digits>\d(?:[\d.,' ]*[\d.])?|[.,]\d+)(?P<exponent>[eE][-+]?\d+)?)"
    rf" ?(?:(?P<percent>%)|{_CURRENCY})?",
    re.ASCII,
)
# For each decimal mark, the digits that can be written with it: plain, or in groups of three.
_DIGITS = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}([{other}' ])\d{{3}}(?:\1\d{{3}})*)(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_PLAIN = re.compile(r"(-?[0-9]{1,40})(?:([.,])([0-9]{1,40}))?")
# Dates that also spell a number: 1/2024, 01.2024, 2024/01, 2023/24, 20240131 and 03/15.
_YEAR, _MONTH, _DAY = r"(19|20)\d\d", "(0?[1-9]|1[0-2])", r"(0?[1-9]|[12]\d|3[01])"
_DATE = re.compile(
    rf"{_MONTH}/{_YEAR}|{_YEAR}/({_MONTH}|\d\d)|(?=\d\d\.){_MONTH}\.{_YEAR}"
    rf"|{_YEAR}\.?(?=(\d\d){{1,2}}$){_MONTH}(\d\d)?|(?P<day>(?=\d\d/){_DAY}/\d\d)"
)
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_ASCII = str.maketrans("−–⁄’０１２３４５６７８９．－％", "--/'0123456789.-%")


class BadCell(VerifierError):
    """A cell that cannot be read. Whoever knows its place adds the row and column."""

    def __init__(self, text: str, problem: str):
        super().__init__(problem)
        self.text = text


def is_missing(text: str) -> bool:
    return text.strip().casefold() in _MISSING or bool(re.fullmatch(r"#[A-Z/0]+[!?]?", text))


def is_margin(text: str) -> bool:
    return text.strip().rstrip(":").casefold() in _MARGINS


def is_number(text: str) -> bool:
    match = _match(text)
    return match is not None and (not match["digits"] or bool(_marks(match["digits"])))


def are_dates(texts: Iterable[str]) -> bool:
    """Whether a whole column is of dates. 11/15 is one only beside a zero that no fraction has."""
    is_sure = False
    for text in map(str.strip, texts):
        if not (date := _DATE.fullmatch(text)):
            return False
        is_sure = is_sure or not date["day"] or "/0" in f"/{text}"
    return is_sure


def last_place(*values: Fraction) -> Fraction:
    """The last decimal place that any of the values needs, or 0 if one needs more than 15."""
    scales = (10**digits for digits in range(16))
    scale = next((s for s in scales if all(s % value.denominator == 0 for value in values)), None)
    return Fraction(1, scale) if scale else Fraction(0)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "…")


class NumberReader:
    """Reads the cells of one table, whose other cells may settle what `1,234` means."""

    def __init__(self, cells: Iterable[str], separator: str, decimal: str | None):
        self._cells = cells
        self._separator = separator
        self._stated = decimal
        self._mark = decimal
        self._looked = decimal is not None

    def number(self, text: str) -> Fraction:
        match = _match(text)
        if match is None:
            raise _not_a_number(text)
        try:
            value = self._unsigned(match, text)
        except BadCell:
            raise
        except VerifierError as error:
            raise BadCell(text, str(error)) from error
        return (-value if match["sign"] == "-" else value) / (100 if match["percent"] else 1)

    def _unsigned(self, match: re.Match[str], text: str) -> Fraction:
        if match["ratio"]:
            ratio = match["ratio"].replace(" ", "")
            if re.search(r"\b0\d", ratio):
                raise BadCell(
                    text, f"{quoted(text)} looks like a date; a fraction has no leading 0"
                )
            return read_fraction(match["whole"] or 0) + read_fraction(ratio)
        digits = match["digits"]
        marks = [mark for mark in _marks(digits) if self._stated in (None, mark)]
        if not marks:
            raise _not_a_number(text)
        mark = marks[0]
        if len(marks) > 1 and (written := re.search("[.,]", digits)):
            mark = written[0] if match["exponent"] else self._settle(text, written[0])
        plain = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
        return read_fraction(plain + (match["exponent"] or ""))

    def _settle(self, text: str, written: str) -> str:
        """The decimal mark, for a cell whose mark could also stand between thousands."""
        if not self._looked:
            self._looked = True
            self._mark = self._shown_mark()
        if self._is_usual(written):
            return "."
        if self._mark is None:
            raise _either_mark(text, written)
        return self._mark

    def _shown_mark(self) -> str | None:
        shown = set()
        for cell in self._cells:
            if "," not in cell and ("." not in cell or ("." in shown and cell.count(".") == 1)):
                continue
            match = _match(cell)
            if match and match["digits"] and len(marks := _marks(match["digits"])) == 1:
                shown.add(marks[0])
        return shown.pop() if len(shown) == 1 else None

    def numbers_or_labels(self, texts: list[str]) -> Sequence[Fraction | str]:
        """Labels if no cell is a number. In a mixture, the text is taken for a slip."""
        if is_number(texts[0]) or any(map(is_number, dict.fromkeys(texts))):
            return self.numbers(texts)
        labels = list(map(str.strip, texts))
        if "" in labels:
            raise _not_a_number(texts[labels.index("")])
        composed = {label: unicodedata.normalize("NFC", label) for label in set(labels)}
        labels = list(map(composed.__getitem__, labels))
        spellings: dict[str, str] = {}
        for label in dict.fromkeys(labels):
            folded = " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())
            # Short labels, such as the genotypes AA and Aa, may differ by case alone.
            if len(folded) > 3 and spellings.setdefault(folded, label) != label:
                problem = f"{quoted(label)} is spelled {quoted(spellings[folded])} above; use one"
                raise BadCell(texts[labels.index(label)], problem)
        return labels

    def numbers(self, texts: list[str]) -> Sequence[Fraction]:
        numbers = self._read_all(texts)
        joined = "".join(texts)
        if not joined.isascii() and len(signs := dict.fromkeys(re.findall(_CURRENCY, joined))) > 1:
            first, second, *_ = signs
            text = next(text for text in texts if second in text)
            raise BadCell(text, f"{quoted(text)} stands among sums in {first}; use one currency")
        if 0 < joined.count("%") < len(texts):
            _require_one_scale(dict(zip(texts, numbers, strict=True)))
        return numbers

    def _require_decimal_points(self, texts: list[str]) -> None:
        """Beside 950 or a euro sign, 1.200 is as likely to be twelve hundred."""
        matches = ((text, _match(text)) for text in texts if "." in text)
        pointed = next((t for t, m in matches if m and "," in _marks(m["digits"] or "")), None)
        if pointed and (
            "€" in pointed or any(re.fullmatch(r"\D*[1-9]\d\d\D*", text) for text in texts)
        ):
            raise _either_mark(pointed, ".")

    def _read_all(self, texts: list[str]) -> Sequence[Fraction]:
        """Cells such as 12.5 are many, so only the first of each shape is read the long way."""
        ratios = []
        denominators: dict[tuple[str, int], int] = {("", 0): 1}
        others: dict[str, tuple[int, int]] = {}
        for text, plain in zip(texts, map(_PLAIN.fullmatch, texts), strict=True):
            if plain:
                whole, mark, places = plain.groups("")
                if denominator := denominators.get((mark, len(places))):
                    ratios.append((int(whole + places), denominator))
                    continue
            if text not in others:
                others[text] = self.number(text).as_integer_ratio()
            ratios.append(others[text])
            if plain and (len(places) != 3 or self._mark == mark or self._is_usual(mark)):
                denominators[mark, len(places)] = 10 ** len(places)
        if self._is_usual("."):
            self._require_decimal_points(texts)
        column = over_one_denominator([top for top, _ in ratios], [bottom for _, bottom in ratios])
        return column if column.is_integral else [Fraction(*ratio) for ratio in ratios]

    def _is_usual(self, mark: str) -> bool:
        """Whether a mark that no cell has settled is taken for the decimal one."""
        return self._looked and self._mark is None and mark == "." and self._separator != ";"

    def weights(self, texts: list[str]) -> Sequence[Fraction]:
        weights = self._read_all(texts)
        for text, numerator in zip(texts, as_column(weights).numerators, strict=True):
            if numerator < 0:
                raise BadCell(text, f"{quoted(text)} is negative, so it is no weight or mass")
        return weights


def _match(text: str) -> re.Match[str] | None:
    if not text.isascii():
        text = _VULGAR.sub(lambda found: " " + unicodedata.normalize("NFKC", found[0]), text)
        text = " ".join(text.translate(_ASCII).split())
    return _NUMBER.fullmatch(text.strip())


def _marks(digits: str) -> list[str]:
    return [mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits)]


def _require_one_scale(values: dict[str, Fraction]) -> None:
    """Among percentages, a bare 30 has probably lost its sign."""
    percents = [abs(value) for text, value in values.items() if "%" in text]
    bound = max(percents) * 10
    if 2 * len(percents) >= len(values):
        bound = min(bound, Fraction(1))
    for text, value in values.items():
        if "%" not in text and abs(value) > bound:
            raise BadCell(text, f"{quoted(text)} stands among percentages; write % in all or none")


def _either_mark(text: str, written: str) -> BadCell:
    return BadCell(
        text,
        f"in {quoted(text)}, {written!r} may mark decimals or thousands; "
        "pass --decimal point or --decimal comma",
    )


def _not_a_number(text: str) -> BadCell:
    if not text.strip():
        return BadCell(text, "the cell is empty; fill it in, or remove the row")
    if text.startswith("="):
        return BadCell(text, f"the formula {quoted(text)} has no saved result; write its value")
    return BadCell(text, f"{quoted(text)} is not a number; write one such as 0.1, 1/3 or 25%")
