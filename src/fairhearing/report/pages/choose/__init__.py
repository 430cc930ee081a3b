"""The answer of `choose`, as one page that can be forwarded."""

from fairhearing.analysis.choose.asking import QuestionSheet
from fairhearing.analysis.choose.choice import Choice
from fairhearing.report.document import Bullets, Command, Document, Section
from fairhearing.report.pages.choose import sections
from fairhearing.report.pages.choose.findings import constraint, findings
from fairhearing.report.wording import count


def choice_document(choice: Choice) -> Document:
    """The pick first, then each candidate's costs, then a closer look at the pick."""
    parts = (
        sections.caveats,
        sections.next_step,
        sections.candidates,
        sections.more_budget,
        sections.weaknesses,
        sections.method,
    )
    return Document(
        "Which moderator to run",
        f"{choice.run.manifest.input}: {count(choice.comments, 'comment')}, "
        f"{count(choice.labels, 'label')}, {constraint(choice)}",
        list(findings(choice)),
        [section for part in parts if (section := part(choice))],
        written=[choice.report],
    )


def sheet_document(sheet: QuestionSheet) -> Document:
    """How to fill the sheet in, and what to do with it."""
    steps = [
        "Should a moderator act on the comment? Write yes or no under label, or skip.",
        "You may sort the rows, and stop at any point. Leave item and text as they are.",
        "Then give the sheet back:",
    ]
    command = Command.of("choose", sheet.folder, "--labels", sheet.out)
    return Document(
        f"{count(sheet.asked, 'comment')} to label",
        f"They add to the {count(sheet.labels, 'label')} that the run has." if sheet.labels else "",
        sections=[Section("What to do", [Bullets(steps), command])],
        written=[sheet.out],
    )
