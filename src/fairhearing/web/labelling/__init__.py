"""The page on which `choose` asks its questions."""

from fairhearing.web.labelling.app import label_in_browser, labelling_app

__all__ = ["label_in_browser", "labelling_app"]
