"""The names of the months, for dates in cells and in the names of files."""

import unicodedata

_MONTH_NAMES = """
    january januar jänner janvier enero gennaio janeiro januari
    february februar février febrero febbraio fevereiro februari
    march märz maerz mrz mars marzo março maart mrt
    april avril abril aprile
    may mai mayo maggio maio mei
    june juni juin junio giugno junho
    july juli juillet julio luglio julho
    august août agosto augustus
    september septembre septiembre settembre setembro
    october oktober octobre octubre ottobre outubro
    november novembre noviembre novembro
    december dezember décembre diciembre dicembre dezembro
"""
"""English, German, French, Spanish, Italian, Portuguese and Dutch."""
ENGLISH_MONTHS = [line.split()[0] for line in _MONTH_NAMES.strip().splitlines()]
MONTHS = {
    spelling[:length]: number
    for number, line in enumerate(_MONTH_NAMES.strip().splitlines(), 1)
    for name in line.split()
    for spelling in (name, unicodedata.normalize("NFD", name).encode("ascii", "ignore").decode())
    for length in (3, 4, len(name))
    if spelling[:length] != "jui"  # French cuts neither juin nor juillet so short
}
