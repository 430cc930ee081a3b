import pytest

import fairhearing


@pytest.fixture
def audit(tmp_path, monkeypatch):
    """Audit recorded scores. Charts are left blank: they take most of a small audit's time."""
    monkeypatch.setattr("vl_convert.vegalite_to_svg", lambda *_, **__: '<svg width="1"/>')

    def run(source, moderators=("column:a", "column:b", "column:c"), out="run", **options):
        options = {"recalls": False} | options
        return fairhearing.audit(source, out=tmp_path / out, moderators=moderators, **options)

    return run


@pytest.fixture
def findings():
    """An audit's opening sentences, as one text."""
    from fairhearing.report.pages.audit import audit_document

    return lambda result: "\n".join(claim.text for claim in audit_document(result).findings)
