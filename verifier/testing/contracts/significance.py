"""The p-values of the exact binomial test and of Fisher's."""

import math
from fractions import Fraction
from typing import Any

from verifier import probability
from verifier.testing.contracts.base import Contract, Wrap
from verifier.testing.contracts.letter_ranges import ValidRange
from verifier.testing.contracts.of_letters import ROUNDINGS
from verifier.testing.contracts.oracle import as_fraction
from verifier.testing.dice import Dice
from verifier.testing.expectations import Breach, Expectation, Within
from verifier.testing.inputs import Case, Holding, Precision
from verifier.testing.shrinking import NamedCases

ALTERNATIVES = ("two-sided", "less", "greater")
# R and SciPy take masses this near to the observed one, as 1 part in this many, to tie with it.
_TIE_SLACK = 10**7
_COUNT = ValidRange("n", low=0.0, is_whole=True, is_size=True)
_CHANCE = ValidRange("p", low=0.0, high=1.0)


class ExactTest(Contract):
    """Two-sided, the p-value is the mass of the outcomes that are no likelier than the one seen."""

    tables: tuple[str, ...] = ()
    takes_weights = False
    count = 1500
    large_sizes: tuple[int, ...] = (600, 2_400)

    def __init__(self, alternative: str = "two-sided") -> None:
        self.alternative = alternative

    @property
    def has_rows(self) -> bool:
        return False

    def work(self, case: Case) -> int:
        return int(sum(case.scalars)) // 50

    def accessor(self, returned: Any) -> tuple[Any, str]:
        if hasattr(returned, "pvalue"):
            return returned.pvalue, ".pvalue"
        return (returned[-1], "[-1]") if isinstance(returned, tuple) else (returned, "")

    def easier(self, case: Case, breach: Breach) -> NamedCases:
        if (largest := max(case.scalars)) > 100:
            smaller = (20 * value // largest if value >= 1 else value for value in case.scalars)
            yield "large parameters", Case(scalars=tuple(smaller))

    def p_value(
        self, law: probability.Distribution, seen: int, total: float, precision: Precision
    ) -> Within:
        masses = dict(zip(map(int, law.rows.atoms), law.rows.weights, strict=True))
        own = masses.get(seen, 0)
        if self.alternative == "two-sided":
            bounds = own, own + own // _TIE_SLACK
            parts = [sum(mass for mass in masses.values() if mass <= bound) for bound in bounds]
        else:
            side = 1 if self.alternative == "greater" else -1
            parts = [sum(mass for k, mass in masses.items() if side * (k - seen) >= 0)] * 2
        whole = sum(masses.values())
        # Reducing so long a fraction would cost more than the rest.
        low, high = (
            as_fraction(Fraction((part << 1200) // whole, 1 << 1200))
            if whole >> 200
            else Fraction(part, whole)
            for part in parts
        )
        logs = total * math.log1p(total) - math.log(max(float(high), precision.tiniest))
        relative = ROUNDINGS * precision.epsilon * (ROUNDINGS + round(logs))
        return Within(
            exact=(low, high),
            floor=relative * high + Fraction(precision.tiniest),
            reason=f"{float(relative):.2g} of the answer",
            is_tail=True,
        )


class BinomialTest(ExactTest):
    name = "binomial-test"
    scalars = ("k", "n", "p")

    def draw(self, dice: Dice, size: int, precision: Precision, *, weighted: bool) -> Case:
        return self._of(dice, _COUNT.draw(dice, self.max_size), _CHANCE.draw(dice, 1))

    def draw_large(self, dice: Dice, size: int, precision: Precision, *, weighted: bool) -> Case:
        return self._of(dice, float(dice.integer(size // 4, size)), dice.integer(1, 7) / 8)

    def _of(self, dice: Dice, n: float, p: float) -> Case:
        near = round(n * p) + dice.integer(-1, 1) * dice.integer(0, math.isqrt(int(n)))
        k = dice.choice([dice.integer(0, int(n))] * 3 + [near, near, 0, n])
        return Case(scalars=(float(k), n, p))

    def numbers(self, case: Case) -> list[Any]:
        k, n, p = super().numbers(case)
        return [int(k), int(n), p]

    def expect(self, case: Case, precision: Precision) -> Expectation | None:
        k, n, p = case.scalars
        is_too_long = n * Fraction(p).denominator.bit_length() > 40_000
        if is_too_long or not (_COUNT.admits(k) and _COUNT.admits(n) and k <= n > 0 <= p <= 1):
            return None
        expectation = self.p_value(probability.binomial(int(n), Fraction(p)), int(k), n, precision)
        # 1 - p is exact near 1, but sound code may reach it by way of a rounded p.
        if 0 < p < 1:
            share = 4 * precision.epsilon * Fraction(n - k) / (1 - Fraction(p))
            expectation.floor += share * expectation.exact[1]
        return expectation


class FisherTest(ExactTest):
    """`f([[a, b], [c, d]])`, or `f(a, b, c, d)`."""

    name = "fisher-test"

    def __init__(self, alternative: str = "two-sided", *, is_spread: bool = False) -> None:
        super().__init__(alternative)
        self.tables, self.scalars = ((), tuple("abcd")) if is_spread else (("table",), ())

    def layouts(self) -> list[Contract]:
        spread = FisherTest(self.alternative, is_spread=True)
        spread.max_size = self.max_size
        return [self, spread]

    def draw(self, dice: Dice, size: int, precision: Precision, *, weighted: bool) -> Case:
        return self._of(dice, 0, dice.choice([3, 6, 6, 12, 12, 30, self.max_size // 4]))

    def draw_large(self, dice: Dice, size: int, precision: Precision, *, weighted: bool) -> Case:
        return self._of(dice, size // 16, size // 4)

    def _of(self, dice: Dice, least: int, most: int) -> Case:
        a, b, c, d = dice.integers(4, least, most)
        match dice.integer(0, 5):
            case 0:  # Equal margins make the masses tie.
                d = max(0, a + b - c)
            case 1:  # Near the mode, they nearly do.
                d = min(round(b * c / (a or 1)), 2 * most)
        return Case(scalars=tuple(map(float, (a, b, c, d))))

    def lists(self, case: Case, wrap: Wrap) -> list[Any]:
        a, b, c, d = map(int, case.scalars)
        return [wrap([[a, b], [c, d]], Holding.COUNT)] * len(self.tables)

    def numbers(self, case: Case) -> list[Any]:
        return list(map(int, case.scalars[: len(self.scalars)]))

    def expect(self, case: Case, precision: Precision) -> Expectation | None:
        if not (all(map(_COUNT.admits, case.scalars)) and any(case.scalars)):
            return None
        a, b, c, d = map(int, case.scalars)
        law = probability.hypergeometric(a + b + c + d, a + b, a + c)
        return self.p_value(law, a, a + b + c + d, precision)
