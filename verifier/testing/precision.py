"""The float formats that a function can be audited in."""

import struct
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Precision:
    name: str
    bits: int
    struct_code: str
    # Far enough to expose a fault, and near enough that no sound product overflows or underflows.
    offsets: tuple[float, ...]
    value_scales: tuple[float, ...]
    weight_scales: tuple[float, ...]
    # Beyond this, sound solvers disagree about the rank.
    max_condition: int

    @property
    def epsilon(self) -> Fraction:
        """The unit roundoff."""
        return Fraction(1, 2**self.bits)

    def rounded(self, numbers: tuple[float, ...]) -> tuple[float, ...]:
        layout = f"{len(numbers)}{self.struct_code}"
        return struct.unpack(layout, struct.pack(layout, *numbers))


PRECISIONS = {
    "float64": Precision(
        "float64",
        bits=53,
        struct_code="d",
        offsets=(1e8, -1e8, 1e4, 1e12),
        value_scales=(2.0**-40, 2.0**40, 2.0**-70, 2.0**70, 1e-6, 1e6),
        weight_scales=(2.0**-40, 2.0**40, 2.0**-70, 2.0**70),
        max_condition=2**22,
    ),
    "float32": Precision(
        "float32",
        bits=24,
        struct_code="f",
        offsets=(1e4, -1e4, 1e3, 1e5),
        value_scales=(2.0**-12, 2.0**12),
        weight_scales=(2.0**-30, 2.0**40),
        max_condition=2**8,
    ),
}
