"""What `sample` says about the comments that it drew."""

from fairhearing.analysis.sample.drawing import Sample
from fairhearing.report.document import Block, Cell, Document, Figure, Grid, Note, Section
from fairhearing.report.wording import count, listing

_STRATA = (
    "A stratum says how many moderators flagged a comment: none, few (under a third), about half, "
    "or most (three quarters or more). Strata are drawn evenly, so a rate in the sample is not a "
    "rate in the corpus until it is weighted, as audit, align and train do."
)


def sample_document(sample: Sample) -> Document:
    """The size and weight of each cell of a sample."""
    if sample.where and sample.drawn == sample.comments:
        found = f"All that meet {listing(sample.where)}: {count(sample.drawn, 'comment')}."
        return Document(f"Comments of {sample.source}", findings=[found], written=sample.written)
    blocks: list[Block] = []
    if len(sample.cells) > 1 or not sample.keywords:
        rows: list[list[Cell]] = [
            [
                *(value or "(blank)" for value in cell.values.values()),
                cell.comments,
                cell.drawn,
                Figure(f"{cell.weight:,.1f}"),
            ]
            for cell in sample.cells
        ]
        blocks.append(Grid("Cells", [*sample.cells[0].values, "Comments", "Drawn", "Weight"], rows))
    if sample.keywords:
        blocks.append(Grid("Keywords", ["Keyword", "Posts"], list(sample.keywords.items())))
    else:
        blocks.append(Note(_STRATA))
    pool = count(sample.comments, "matching post" if sample.keywords else "comment")
    pool += f" that meet {listing(sample.where)}" if sample.where else ""
    return Document(
        title=f"A sample of {sample.source}",
        findings=[
            f"Drew {sample.drawn:,} of {pool}, with seed {sample.seed}.",
            *(f"Left out, {reason}: {number:,}." for reason, number in sample.left_out.items()),
        ],
        sections=[Section("The draw", blocks)],
        written=sample.written,
    )
