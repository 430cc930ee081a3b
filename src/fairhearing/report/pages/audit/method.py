"""How the figures were made, and what they do not show: as a section, and for a paper."""

from collections.abc import Iterator

from fairhearing.analysis.audit.gathering import MOST_RANKED
from fairhearing.analysis.audit.logged import logged_revisions
from fairhearing.analysis.audit.noise import Audit
from fairhearing.errors import option
from fairhearing.moderators.spec import parse_spec
from fairhearing.report.document import Block, Bullets, Grid, Section, Text
from fairhearing.report.wording import count, listing, tally
from fairhearing.runs import StoredModerator


def method(audit: Audit) -> Section:
    """The method and its limits."""
    independence = (
        "They treat comments as independent, so they are too narrow where a few threads or "
        f"authors dominate; {option('cluster')} allows for that."
    )
    if audit.cluster:
        independence = f"They allow for the likeness of comments with the same “{audit.cluster}”."
    kappa = (
        "Cohen's kappa compares two moderators on the comments that both scored, and Fleiss' kappa "
        "compares them all. Up to 0.2 is called very weak here, then weak, moderate, strong, and "
        "from 0.8 very strong: the bands of Landis and Koch, in plainer words."
    )
    points = [
        *[kappa] * bool(audit.pairs),
        "Intervals show how much a figure could move with other comments from the same source. "
        + independence,
        "Agreement is not accuracy. Only your own labels can say which moderator is right.",
        "Empty, removed and deleted comments are skipped. An export made after moderation lacks "
        "the worst comments, so its flag rates are lower than those of what people wrote.",
    ]
    if audit.comments > MOST_RANKED:
        points.append(
            "Agreement at equal rates, and any figures against your labels, come from a random "
            f"{MOST_RANKED:,} comments."
        )
    blocks: list[Block] = [
        Text(
            "Every moderator scored the same comments, and their verdicts were compared. This is "
            "the noise audit of Weerasooriya et al. (2023), whose nine classifiers reached a "
            "Fleiss' kappa of 0.22 to 0.27 on YouTube news comments. Acts and recalls follow "
            "Gunturi et al."
        ),
        Bullets(points),
        Grid(
            "The moderators' revisions",
            ["Moderator", "Revision"],
            [[each.name, _revision(each)] for each in audit.run.moderators],
        ),
    ]
    return Section("Method", blocks, in_terminal=False)


def methods_paragraph(audit: Audit) -> str:
    """What a paper must say for another to repeat the audit."""
    return " ".join(_sentences(audit))


def _revision(moderator: StoredModerator) -> str:
    # A SPEC may name a path or a server, which a page that is shared should not.
    spec = moderator.traits.spec
    revision = parse_spec(spec).options.get("revision") if spec else None
    keys = listing(logged_revisions(moderator) or [moderator.key])
    return f"revision {revision}, fingerprint {keys}" if revision else f"fingerprint {keys}"


def _sentences(audit: Audit) -> Iterator[str]:
    manifest = audit.run.manifest
    drawn = f", drawn at random with seed {manifest.selection.seed}," if audit.sample else ""
    yield (
        f"We audited {count(len(audit.moderators), 'moderator')} on "
        f"{count(audit.comments, 'comment')}{drawn} from {manifest.input} (skipped: "
        f"{tally(audit.skipped)}), following the noise audit of Weerasooriya et al. (2023). "
        "A score at or above the threshold counted as a flag, and a missing score as no verdict."
    )
    for each in audit.run.moderators:
        yield (
            f"Moderator {each.name} (threshold {each.threshold:.4g}, {_revision(each)}): "
            f"{each.traits.description}"
        )
    yield "Shares have 95% Wilson intervals."
    if audit.pairs:
        yield (
            "Agreement is Cohen's kappa for pairs and Fleiss' kappa for the panel, beside raw "
            "agreement and Gwet's AC1, with 95% intervals from 2,000 Bayesian bootstrap draws."
        )
    if audit.weight:
        yield f"Figures are weighted by the column “{audit.weight}”, at Kish's effective size."
    if audit.cluster:
        yield f"Intervals allow for clusters of “{audit.cluster}” by a delete-a-group jackknife."
    if audit.differences_tested or audit.changes:
        yield (
            "Gaps between flag rates were tested by the likelihood ratio with Yates's correction, "
            "and p-values adjusted by Holm's method."
        )
    if audit.best:
        yield "Moderators' F1 against our labels was compared in pairs, on the same comments."
    if audit.speech:
        yield (
            f"The model {audit.speech.model} (fingerprint {audit.speech.revision}) labelled "
            f"{count(audit.speech.sampled, 'comment')} as acts of microaggression, recalls of one, "
            "or neither."
        )
    versions = manifest.versions
    yield (
        f"Scoring began under fairhearing {versions['fairhearing']} and ONNX Runtime "
        f"{versions['onnxruntime']}."
    )
