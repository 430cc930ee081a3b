"""The list that `moderators` prints."""

from fairhearing.moderators.catalogue import Catalogue
from fairhearing.report.document import Cell, Document, Grid, Note, Section
from fairhearing.report.wording import coefficient


def catalogue_document(catalogue: Catalogue) -> Document:
    """The kinds, then the panel."""
    kinds = [[kind.usage, kind.description] for kind in catalogue.kinds]
    members: list[list[Cell]] = [
        [f"panel:{each.name}", each.flags, f"{each.threshold:.2f}", coefficient(each.macro_f1)]
        for each in catalogue.panel
    ]
    return Document(
        "Moderators",
        sections=[
            Section(
                "Kinds",
                [
                    Grid("Give one or more with -m", ["SPEC", "What it is"], kinds),
                    Note("Every kind also takes ,name=NAME ,threshold=N and ,spare=recalls."),
                ],
            ),
            Section(
                "The built-in panel",
                [
                    Grid("Members", ["SPEC", "Trained to flag", "Threshold", "Macro F1"], members),
                    Note(
                        "Each figure is from its own corpus's test split; other text will differ."
                    ),
                ],
            ),
        ],
    )
