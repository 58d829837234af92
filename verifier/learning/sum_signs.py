"""The sign of a sum of n independent integers, in little memory however fine their lattice is."""

from collections import deque
from collections.abc import Sequence
from math import gcd

from flint import fmpz


class SumSigns:
    """n draws of `values[i]` with weight `weights[i]`. The values are distinct, and not just one.

    The weights of the sums are the coefficients of a power of a sparse polynomial. J. C. P.
    Miller's recurrence gives each from a few earlier ones, so only one tail is ever computed.
    """

    def __init__(self, values: Sequence[int], weights: Sequence[int], n: int) -> None:
        self._is_mirrored = max(values) < -min(values)
        turned = [-value for value in values] if self._is_mirrored else values
        (low, self._first), *rest = sorted(zip(turned, weights, strict=True))
        spacing = gcd(*(value - low for value, _ in rest))
        self._terms = [((value - low) // spacing, weight) for value, weight in rest]
        self._n, self._whole = n, sum(weights)
        self._last, self._miss = divmod(-n * low, spacing)

    def operations(self) -> int:
        return max(self._last, 0) * (len(self._terms) + 2)

    def window(self) -> int:
        """How many coefficients are held at once."""
        return min(self._terms[-1][0], max(self._last, 0)) + 1

    def weights(self) -> tuple[fmpz, fmpz, fmpz]:
        """The weights of a negative, a zero and a positive sum."""
        n, first = self._n, self._first
        recent = deque([fmpz(first) ** n], maxlen=self.window())
        up_to_zero = recent[0] if self._last >= 0 else fmpz(0)
        for k in range(1, self._last + 1):
            scaled = 0
            for power, weight in self._terms:
                if power > k:
                    break
                scaled += recent[-power] * (((n + 1) * power - k) * weight)
            recent.append(scaled // (k * first))
            up_to_zero += recent[-1]
        zero = recent[-1] if self._last >= 0 and not self._miss else fmpz(0)
        signs = up_to_zero - zero, zero, fmpz(self._whole) ** n - up_to_zero
        return signs[::-1] if self._is_mirrored else signs
