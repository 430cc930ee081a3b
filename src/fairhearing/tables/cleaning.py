"""Comments that a table holds as HTML, or whose UTF-8 was once read in another encoding."""

import logging

import polars as pl

from fairhearing.errors import option
from fairhearing.text.markup import visible_text

logger = logging.getLogger(__name__)

_HTML = (
    r"(?i)</(?:p|a|b|i|u|em|strong|span|div|li|blockquote|code|pre|h\d)>"
    r"|<(?:p|br|hr) ?/?>|<(?:p|a|img|span|div|br) [\w-]+="
    r"|&(?:amp|lt|gt|quot|apos|nbsp|hellip|[lr][sd]quo|[mn]dash|#\d+|#x[\da-f]+"
    r"|[a-z](?:acute|grave|uml|circ|tilde|cedil));"
)
_MAY_BE_GARBLED = r"[^\x00-\x7f]{2}"
_MOST_TRIED = 300
_NOTABLE_SHARE = 0.01


def cleaned(texts: pl.Series) -> pl.Series:
    """Each comment as its readers saw it. One that shows no sign of either fault is untouched."""
    import ftfy

    for sign, mend in ((_HTML, visible_text), (_MAY_BE_GARBLED, ftfy.fix_encoding)):
        faulty = texts.filter(texts.str.contains(sign)).unique()
        texts = texts.replace(faulty, pl.Series(map(mend, faulty), dtype=pl.String))
    return texts


def warn_of_unclean(texts: pl.Series, name: str) -> bool:
    """Say so if these comments look like HTML or garbled text, and return whether they do."""
    notable = _NOTABLE_SHARE * len(texts)
    faults = ["HTML"] if texts.str.contains(_HTML).sum() > notable else []
    if len(suspects := texts.filter(texts.str.contains(_MAY_BE_GARBLED))):
        import ftfy

        tried = suspects.head(_MOST_TRIED)
        garbled = sum(ftfy.fix_encoding(text) != text for text in tried.str.head(1000))
        faults += ["garbled text"] if garbled * len(suspects) / len(tried) > notable else []
    if faults:
        logger.warning(
            "%s: comments look like %s, and are read as they are. In audit, score, choose and "
            "classify, %s converts them.",
            name,
            " and ".join(faults),
            option("clean_text", True),
        )
    return bool(faults)
