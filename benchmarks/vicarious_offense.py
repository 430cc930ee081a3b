"""Write docs/reproductions/vicarious-offense.md by running `align` on the public ratings.

FAIRHEARING_DATA names the folder of public data sets.
"""

import argparse
import os
from pathlib import Path

import polars as pl

from fairhearing import align
from fairhearing.report.document import Figure
from fairhearing.report.pages.align.people import bias_cells, group_pairs
from fairhearing.report.wording import coefficient, listing, rate

PAGE = Path(__file__).parent.parent / "docs" / "reproductions" / "vicarious-offense.md"
PARTIES = {"groups": "DEM,REP,IND", "vicarious": "{by}_{about}"}
SAP = {"rater": "annId", "label": "toyou", "positive": ">=3"}
SAP_CREDIT = "Sap et al. 2022, *Annotators with Attitudes*"
STUDIES = {
    "POPQUORN, by race": (
        "Pei and Jurgens 2023, *When Do Annotator Demographics Matter?*",
        "popquorn_offensiveness.csv.gz",
        {"item": "instance_id", "rater": "user_id", "group": "race", "label": "offensiveness"}
        | {"positive": ">=3"},
    ),
    "Annotators with Attitudes, many posts, by politics (-1 left, 1 right)": (
        SAP_CREDIT,
        "sap2022_attitudes_large.csv",
        {"item": "postId", "group": "annotatorPolitics"} | SAP,
    ),
    "Annotators with Attitudes, many raters, by gender": (
        SAP_CREDIT,
        "sap2022_attitudes_small.csv",
        {"item": "postCategory,postId", "group": "annotatorGender"} | SAP,
    ),
}


def table(header, rows):
    def spelt(cell):
        if isinstance(cell, Figure):
            return f"{cell.value} ({cell.detail})" if cell.detail else cell.value
        return f"{cell:,}" if isinstance(cell, int) else cell

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(spelt, line))} |" for line in lines)


def command(file, options):
    def quoted(value):
        return f"'{value}'" if set(value) & set("{>") else value

    flags = " ".join(f"--{name} {quoted(str(value))}" for name, value in options.items())
    return f"```sh\nfairhearing align {file} {flags}\n```"


def voiced(path):
    result = align(path, **PARTIES, moderators="column:ml", by="topic")
    topics = {topic.value: topic for topic in result.topics}
    parts = {name: topics[name] for name in ("general", "gun", "abortion")} | {"all": result}

    def kappas(part):
        yield from ((f"{pair.a} and {pair.b}", pair.cohen_kappa) for pair in part.pairs)
        yield from ((f"{p.by} predicting {p.about}", p.cohen_kappa) for p in part.vicarious)

    columns = [dict(kappas(part)) for part in parts.values()]
    yield "## VOICED"
    yield (
        "Weerasooriya et al. 2023, *Vicarious Offense and Noise Audit of Offensive Speech "
        "Classifiers*, asked Democrats, Republicans and Independents about YouTube comments. The "
        "file holds each party's majority, and `ml`, the joint verdict of the paper's nine "
        "moderators. The comments were sampled by that verdict, so no share here is a rate on "
        "YouTube. The test suite holds these 48 kappas to reference values, to within 0.0001."
    )
    yield command(path.name, PARTIES | {"moderator": "column:ml", "by": "topic"})
    yield table(
        ["Cohen's kappa", *(f"{name} ({part.items:,})" for name, part in parts.items())],
        [
            [
                name,
                *(
                    Figure(coefficient(c[name], 4).value, coefficient(c[name]).detail)
                    for c in columns
                ),
            ]
            for name in columns[0]
        ],
    )
    same = [p.agreement.value for t in ("gun", "abortion") for p in group_pairs(topics[t])]
    yield (
        "On guns and abortion nearly every verdict is “offensive”. The parties give the same "
        f"verdict on {min(same):.0%} to {max(same):.0%} of those comments, so the kappas near zero "
        "rest on few items."
    )
    yield "### Consistency traps"
    yield (
        "The [rule](../guides/align.md#consistency-traps) is this project's. The file has no "
        "single ratings, so it cannot tell a shared error from a party's noisier verdicts."
    )
    yield table(
        ["Items", "Who", "With each other", "With the third", "Gap", "Trap"],
        [
            [
                name,
                f"{listing(check.by)} about {check.about}",
                coefficient(check.consensus),
                " and ".join(coefficient(accuracy).value for accuracy in check.accuracy),
                coefficient(check.gap),
                "**yes**" if check.found else "no",
            ]
            for name, part in parts.items()
            for check in part.trap_checks
        ],
    )


def panel(path):
    general = pl.read_csv(path, infer_schema=False).filter(topic="general")
    result = align(general, groups=PARTIES["groups"], moderators="panel")
    parties = [group.name for group in result.groups]

    def follows(moderator):
        found = [lean for lean in moderator.leanings if lean.follows]
        others = [lean.b if lean.follows == lean.a else lean.a for lean in found]
        return ", ".join(f"{x.follows} over {y}" for x, y in zip(found, others, strict=True))

    yield "### The built-in panel and each party"
    yield (
        f"`-m panel`, on the {result.items:,} `general` comments. No member was trained on VOICED. "
        "The last column names the differences between parties that are beyond noise."
    )
    yield table(
        ["Moderator", "Flags", *(f"Kappa with {party}" for party in parties), "Follows"],
        [
            [m.name, rate(m.flag_rate).value]
            + [coefficient(fit.cohen_kappa) for fit in m.groups]
            + [follows(m) or "none"]
            for m in result.moderators
        ],
    )
    yield table(
        ["The panel's majority and", "Offensive, and flagged", "Inoffensive, and passed"],
        [
            [fit.group, rate(fit.offensive_flagged), rate(fit.inoffensive_passed)]
            for fit in result.moderators[-1].groups
        ],
    )


def groups_table(result):
    return table(
        ["Group", "Raters", "Rated offensive", "Alpha within", "XRR with the rest", "p of XRR"],
        [
            [
                group.name,
                group.raters,
                rate(group.within.prevalence),
                coefficient(cohesion.irr),
                coefficient(cohesion.xrr),
                f"{cohesion.tests['xrr'].p_adjusted:.3f}",
            ]
            for group, cohesion in zip(result.groups, result.cohesion, strict=True)
        ],
    )


def left_out(result):
    reasons = "; ".join(f"{reason}, {number:,}" for reason, number in result.left_out.items())
    return f"Left out: {reasons}." if reasons else ""


def other_studies(folder):
    yield "## Other ratings"
    yield (
        "These runs show the command on other layouts, and repeat none of the papers' own "
        "analyses. Cutting the scales of 1 to 5 at 3 is this project's choice. Each p is from "
        "1,000 shuffles, adjusted for the number of groups."
    )
    for title, (credit, name, options) in STUDIES.items():
        result = align(folder / name, **options)
        yield f"### {title}"
        sizes = f"{result.items:,} items and {result.raters:,} raters"
        yield f"{credit}: {sizes}. {left_out(result)}".strip()
        yield command(name, options)
        yield groups_table(result)


def duan(folder):
    options = {"item": "comment", "rater": "workerId", "group": "gender", "label": "answer"}
    options["vicarious"] = "answer_{about}"
    joined = {"predictions": "duan2025_formal_annotations.csv", "items": "duan2025_comments.csv"}
    name = "duan2025_pilot_annotations.csv"
    result = align(folder / name, **options, **{role: folder / f for role, f in joined.items()})
    yield "### Predicted rates, by gender"
    yield (
        "Duan et al. 2025, *Exploring the Cost-Effectiveness of Perspective Taking in "
        f"Crowdsourcing Subjective Assessment*: {result.raters} raters judged {result.items} "
        "comments, and other raters estimated the share of women or of men who would call each "
        f"one toxic. {left_out(result)}"
    )
    yield command(name, options | joined)
    yield table(
        ["Who", "Predicted", "Observed", "Error in points", "Correlation"],
        [
            [
                f"{p.by} about {p.about}",
                rate(p.rates.predicted).value,
                rate(p.rates.observed).value,
                bias_cells(p.bias, p.direction)[0],
                coefficient(p.rates.correlation),
            ]
            for p in result.vicarious
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=PAGE)
    out = parser.parse_args().out
    data = Path(os.environ["FAIRHEARING_DATA"])
    items = data / "voiced" / "voiced_items.csv"
    paragraphs = [
        "# Vicarious offense",
        "[`align`](../guides/align.md) on public ratings, which this repository does not hold. "
        "`python benchmarks/vicarious_offense.py` writes this page from the folder that "
        "`FAIRHEARING_DATA` names. Brackets hold 95% intervals over items.",
        *voiced(items),
        *panel(items),
        *other_studies(data / "raters"),
        *duan(data / "raters"),
    ]
    out.write_text("\n\n".join(paragraphs) + "\n", "utf-8")


if __name__ == "__main__":
    main()
