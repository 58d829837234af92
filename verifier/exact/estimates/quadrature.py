"""Definite integrals: the range is cut at breaks and peaks, and the worst panel is refined."""

from collections.abc import Callable, Hashable

from flint import arb

from verifier.exact.errors import Undecided
from verifier.exact.estimates.accuracy import ACCEPTED, TARGET, size, total, widened
from verifier.exact.estimates.panels import ChebyshevPanel, Panel, TrapezoidPanel
from verifier.exact.estimates.survey import Survey


def integral_of(
    f: Callable[[arb], tuple[arb, Hashable]],
    low: arb | None,
    high: arb | None,
    *,
    near: tuple[arb, arb] | None = None,
) -> arb:
    """The integral from `low` to `high`, where None is infinite.

    `f` gives its value and a signature of the branches that it took, which is constant on each
    smooth piece. `near` is the centre and the scale of the mass, if they are known. The error is
    relative to the integral of |f|.
    """
    if low is not None and high is not None:
        if low > high:
            return -integral_of(f, high, low, near=near)
        if low.overlaps(high):
            gap = high - low
            return gap if gap.is_zero() else gap * f(low.union(high))[0]
    return _Partition(Survey(f), low, high, near).integral()


class _Partition:
    def __init__(
        self, survey: Survey, low: arb | None, high: arb | None, near: tuple[arb, arb] | None
    ) -> None:
        self._survey = survey
        self._centre, self._scale = (arb(0), arb(1)) if near is None else map(arb.mid, near)
        # The ends and the breaks, where the function may be singular.
        self._edges = [low, high]
        is_inside = (low is None or low < self._centre) and (high is None or self._centre < high)
        if near is not None and is_inside and (low is not None or high is not None):
            self._panels = [self._panel(low, self._centre), self._panel(self._centre, high)]
        else:
            self._panels = [self._panel(low, high)]

    def integral(self) -> arb:
        while True:
            if (place := self._survey.new_break()) is not None:
                self._edges.append(place)
                self._cut(place)
                continue
            mass = total(panel.mass for panel in self._panels)
            error = total(panel.error for panel in self._panels)
            is_settled = size(error) <= size(TARGET * mass)
            place = self._survey.new_peak(10 if is_settled else 200, TARGET * mass)
            if place is None and is_settled:
                place = self._overlooked(TARGET * mass)
            if place is not None:
                self._edges.append(place)
                self._cut(place)
            elif is_settled:
                break
            else:
                self._improve(max(self._panels, key=lambda panel: size(panel.error)))
        result = widened(total(panel.value for panel in self._panels), 2 * error + 1e-12 * mass)
        if result.rad() > ACCEPTED * mass:
            raise Undecided("too few digits of the integrand are known")
        return result

    def _overlooked(self, least_area: arb) -> arb | None:
        """A hump that an earlier panel saw, and that lies between the nodes of the present one."""
        for x, height in self._survey.tops(least_area):
            if any(panel.holds(x) and panel.overlooks(x, height) for panel in self._panels):
                return x
        return None

    def _panel(self, low: arb | None, high: arb | None) -> Panel:
        if low is None or high is None:
            end = next((end for end in (low, high) if end is not None), self._centre)
            scale = max(self._scale, size(end - self._centre) / 8)
            return TrapezoidPanel(self._survey, low, high, self._centre, scale)
        return ChebyshevPanel(self._survey, low, high)

    def _improve(self, panel: Panel) -> None:
        if panel.refine():
            return
        at_edge = any(edge is panel.low or edge is panel.high for edge in self._edges)
        if isinstance(panel, ChebyshevPanel) and at_edge:
            self._panels[self._panels.index(panel)] = TrapezoidPanel(
                self._survey, panel.low, panel.high, self._centre, self._scale
            )
        else:
            self._cut(panel.middle(), must=True)

    def _cut(self, place: arb, must: bool = False) -> None:
        for index, panel in enumerate(self._panels):
            low, high = panel.low, panel.high
            if panel.holds(place):
                self._panels[index : index + 1] = self._panel(low, place), self._panel(place, high)
                return
        if must:
            raise Undecided("the integral does not settle")
