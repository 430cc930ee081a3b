import contextlib
from importlib import resources

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairhearing.errors import InputError
from fairhearing.study.design import parse_design

TEMPLATES = resources.files("fairhearing.study") / "templates"
VICARIOUS = (TEMPLATES / "vicarious.toml").read_text(encoding="utf-8")
SPEECH = (TEMPLATES / "speech.toml").read_text(encoding="utf-8")


def test_a_rater_answers_for_themselves_and_for_each_other_group():
    asks = parse_design(VICARIOUS, "study.toml").asks("Republican")
    assert [ask.column for ask in asks] == [
        "offensive",
        "offensive_Democrat",
        "offensive_Independent",
    ]
    assert asks[1].prompt == "How offensive would Democrats find it?"


def test_the_speech_template_practises_each_class_and_makes_the_reason_optional():
    design = parse_design(SPEECH, "study.toml")
    speech, reason = design.questions
    assert [speech.labels[item.expect] for item in design.practice] == ["act", "recall", "neither"]
    assert not reason.required


@pytest.mark.parametrize("template", [VICARIOUS, SPEECH], ids=["vicarious", "speech"])
def test_the_settings_that_a_template_comments_out_work(template):
    for start in ("allowed_", "completion_", "screened_", "[groups]", "by =", "names ="):
        template = template.replace(f"\n# {start}", f"\n{start}")
    design = parse_design(template, "study.toml")
    assert design.groups
    assert design.allowed_failed_checks == 0
    assert design.recruiting.completion_code
    assert design.recruiting.screened_out_code


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("quota = 5", "quota = 0", "quota: Input should be greater"),
        ("quota = 5", "qouta = 5", "qouta: there is no such setting"),
        ("quota = 5", "quota = ", "not valid TOML.*line"),
        pytest.param("quota = 5", "quota = " + "9" * 5000, "not valid TOML", id="endless number"),
        ("format = 1", "", "no valid format"),
        ('by = "party"', 'by = "religion"', "no rater question has that name"),
        ("{ Democrat =", "{ Democrats =", "'Democrats' is not an option of 'party'"),
        ('expect = "Very"', 'expect = "very"', "'very' is not an option of 'offensive'"),
        ("checks_per_batch = 1", "checks_per_batch = 3", "there are 2"),
        ('name = "age"', 'name = "Rater"', "'rater' names more than one column"),
        ('name = "age"', 'name = "^a.*$"', "rater_questions.3.name"),
        ('"Woman", "Man"', '"Man", "Man"', "'Man' names more than one option"),
        ('"Woman"', '{ text = "Woman", label = 1 }', "'gender' cannot have labels"),
        ("would {group} find", "would they find", "lacks {group}"),
        ("[recruiting]", '[recruiting]\nreturn_url = "javascript:x"', "return_url"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    assert old in VICARIOUS
    with pytest.raises(InputError, match=message):
        parse_design(VICARIOUS.replace(old, new), "study.toml")


SETTINGS = [line for line in VICARIOUS.splitlines() if " = " in line and line[0] != "#"]
VALUES = ["0", "-1", "nan", "1e99", "true", '""', '"x"', "[]", "[[]]", "[{}]", "{}", "2020-01-01"]


@settings(max_examples=200)
@given(st.sampled_from(SETTINGS), st.sampled_from(VALUES))
def test_a_value_of_any_type_is_read_or_refused_with_a_message(line, value):
    edited = VICARIOUS.replace(line, f"{line.partition(' = ')[0]} = {value}")
    with contextlib.suppress(InputError):
        assert parse_design(edited, "study.toml").asks()
