"""The section that says how the figures were made, and what they do not show."""

from collections.abc import Mapping
from typing import Any

from fairhearing.analysis.audit.gathering import MOST_RANKED
from fairhearing.analysis.audit.noise import Audit
from fairhearing.report.document import Block, Bullets, Grid, Section, Text

_KINDS = {
    "panel": "built-in classifier",
    "acts": "built-in classifier of microaggressions",
    "toxicity": "built-in toxicity model",
    "column": "scores or labels recorded in the input",
    "words": "word list",
    "python": "Python function",
    "model": "model trained with fairhearing",
    "hf": "Hugging Face classifier",
    "perspective": "Perspective API",
    "openai": "OpenAI moderation API",
    "chat": "chat model",
}
_PANEL = {
    "ahsd": "hateful or offensive tweets (Davidson et al. 2017)",
    "hatexplain": "hateful or offensive posts on Twitter and Gab (Mathew et al. 2021)",
    "tcc": "toxic comments on Wikipedia's talk pages (Jigsaw 2018)",
    "civil": "toxic comments on news sites (Borkan et al. 2019)",
    "cad": "abuse on Reddit (Vidgen et al. 2021)",
    "mhs": "hate speech on YouTube, Reddit and Twitter (Kennedy et al. 2020)",
    "edos": "sexism on Reddit and Gab (Kirk et al. 2023)",
}


def method(audit: Audit) -> Section:
    """The method and its limits."""
    points = [
        "Cohen's kappa compares two moderators on the comments that both scored, and Fleiss' kappa "
        "compares them all. Words such as fair and moderate follow the customary bands of Landis "
        "and Koch.",
        "Intervals show how much a figure could move with other comments from the same source. "
        "They treat comments as independent, so they are too narrow where a few threads or "
        "authors dominate.",
        "Agreement is not accuracy. To learn which moderator is right for your community, label "
        "some comments and pass them with --truth, or ask raters with fairhearing study.",
        "Empty, removed and deleted comments are skipped. An export made after moderation lacks "
        "the worst comments, so its flag rates are lower than those of what people wrote.",
    ]
    if audit.comments > MOST_RANKED:
        points.append(
            "Agreement at equal rates, and any figures against your labels, come from a random "
            f"{MOST_RANKED:,} comments."
        )
    rows = [[each.name, _describe(each.identity)] for each in audit.run.moderators]
    blocks: list[Block] = [
        Text(
            "Every moderator scored the same comments, and their verdicts were compared. This is "
            "the noise audit of Weerasooriya et al. (2023), whose nine classifiers reached a "
            "Fleiss' kappa of 0.22 to 0.27 on YouTube news comments. Acts and recalls follow "
            "Gunturi et al."
        ),
        Grid("The moderators", ["Name", "What it is"], rows),
        Bullets(points),
    ]
    return Section("Method", blocks, in_terminal=False)


def _describe(identity: Mapping[str, Any]) -> str:
    kind = str(identity.get("kind", "a moderator of your own"))
    description = _KINDS.get(kind, kind)
    if identity.get("member") in _PANEL:
        description += f" of {_PANEL[identity['member']]}"
    return f"{description}, sparing recalls" if "spare" in identity else description
