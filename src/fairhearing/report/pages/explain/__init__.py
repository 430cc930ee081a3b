"""The reports of `explain`: one comment, a file, or guidelines drawn from a file."""

from fairhearing.analysis.explain.comment import CommentExplanation
from fairhearing.analysis.explain.corpus import FileExplanation
from fairhearing.report.document import Document
from fairhearing.report.pages.explain.comment import comment_document
from fairhearing.report.pages.explain.file import file_document
from fairhearing.report.pages.explain.guidelines import guidelines_document


def explanation_document(
    result: CommentExplanation | FileExplanation, *, guidelines: bool
) -> Document:
    """The report that suits a result."""
    if isinstance(result, CommentExplanation):
        return comment_document(result)
    return guidelines_document(result) if guidelines else file_document(result)
