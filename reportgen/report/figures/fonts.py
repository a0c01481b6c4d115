"""Fonts for the scripts that a table's names are written in."""

import logging
import unicodedata
from functools import cache

PREFERRED = ("Liberation Sans", "Arial", "DejaVu Sans")
_WIDELY_COVERED = 0x0530
"""Latin, Greek and Cyrillic end here."""

# It logs when it builds its font cache, and when the home directory cannot be written.
logging.getLogger("matplotlib").setLevel(logging.ERROR)


@cache
def base_families() -> list[str]:
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    return [name for name in PREFERRED if name in installed]


def fallbacks(text: str) -> tuple[list[str], set[str]]:
    """The installed font families that `text` needs beyond the usual ones, and the letters that none has."""
    missing = {
        letter for letter in set(text) if ord(letter) >= _WIDELY_COVERED and unicodedata.category(letter) == "Lo"
    }
    if not missing:
        return [], missing
    from matplotlib import font_manager, ft2font

    families = []
    # Asked afresh, since matplotlib's cached list does not know a font that was installed on our advice.
    paths = sorted(font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, "Sans" not in path, path))
    for path in [font_manager.findfont("DejaVu Sans"), *paths]:
        try:
            font = ft2font.FT2Font(path)
        except (RuntimeError, OSError):
            continue
        if font.scalable and (covered := {letter for letter in missing if font.get_char_index(ord(letter))}):
            font_manager.fontManager.addfont(path)
            families.append(font.family_name)
            if not (missing := missing - covered):
                break
    return families, missing


def font_advice(text: str) -> list[str]:
    if not (missing := fallbacks(text)[1]):
        return []
    script = unicodedata.name(min(missing), "some").split()[0]
    east_asian = any(unicodedata.east_asian_width(letter) == "W" for letter in missing)
    font, package = (
        ("Noto Sans CJK", "fonts-noto-cjk") if east_asian else (f"Noto Sans {script.title()}", "fonts-noto-core")
    )
    return [f"Some letters of this table print as boxes, for want of a font. Install {font} (on Debian: {package})."]
