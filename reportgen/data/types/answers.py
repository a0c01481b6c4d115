"""The words for no and yes, and for false and true, in the main European languages."""

_PAIRS = """
    no/yes false/true n/y f/t
    nein/ja falsch/wahr n/j non/oui faux/vrai n/o no/sí no/si falso/verdadero no/sì falso/vero não/sim nao/sim
    falso/verdadeiro nee/ja onwaar/waar nej/ja nei/ja falskt/sant falsk/sand usann/sann ei/kyllä epätosi/tosi
    nie/tak fałsz/prawda ne/ano nepravda/pravda nem/igen hamis/igaz nu/da ne/da hayır/evet όχι/ναι нет/да ложь/истина
    ні/так
"""
NO_AND_YES = tuple(tuple(pair.casefold().split("/")) for pair in _PAIRS.split())
"""In lower case, with no first."""
