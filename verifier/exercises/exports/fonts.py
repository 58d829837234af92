"""The maths font of an HTML page: STIX Two Math, cut down to the characters that the page has."""

import base64
import io
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

# Stands for the font until the page is whole. No text of a user can hold it.
FONT_PLACE = "\ue001"
# What a browser puts in place of letters, and what the page needs to show how it read an answer.
_ALWAYS = "".join(
    map(chr, [*range(0x20, 0x7F), *range(0x1D434, 0x1D468), *range(0x1D6FC, 0x1D71C)])
) + "ℎ√∑∏⋅−≈×…\u00a0\u0302\u0303\u0304\u0305"  # fmt: skip
_ITALIC_CAPITALS = {chr(0x391 + place): chr(0x1D6E2 + place) for place in range(25)}


def with_font(page: str) -> str:
    used = set(page) | set(_ALWAYS)
    used |= {_ITALIC_CAPITALS[letter] for letter in used & _ITALIC_CAPITALS.keys()}
    return page.replace(FONT_PLACE, _subset("".join(sorted(used))), 1)


@lru_cache(maxsize=8)
def _subset(characters: str) -> str:
    """It is not compressed, since compressed bytes differ between builds of zlib."""
    from fontTools import subset  # slow to load, and only HTML needs it

    # Importing ziamath would load the whole font, and only its file is wanted.
    package = find_spec("ziamath")
    assert package and package.origin
    file = Path(package.origin).with_name("fonts") / "STIXTwoMath-Regular.ttf"
    # The names that are kept hold the font's copyright and licence.
    options = subset.Options(hinting=False, name_IDs=[0, 1, 2, 13, 14])
    options.drop_tables += ["GDEF", "GPOS", "GSUB"]
    cutter = subset.Subsetter(options)
    cutter.populate(text=characters)
    with subset.load_font(str(file), options, dontLoadGlyphNames=True) as font:
        cutter.subset(font)
        subset.save_font(font, buffer := io.BytesIO(), options)
    return base64.b64encode(buffer.getvalue()).decode()
