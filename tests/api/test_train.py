from itertools import product

import polars as pl
import pytest

import fairhearing
from fairhearing.moderators import load_moderators
from fairhearing.runs import score_comments

# An invented community that removes advertisements, which no panel member knows.
GOODS = ["watches", "pills", "followers", "coins", "loans", "shoes", "phones", "tickets"]
ADVERTS = [
    "Buy cheap {} now",
    "Click here for free {}",
    "Best price on {}, order today",
    "{} on sale",
]
TALK = ["I lost my {} yesterday", "Who else remembers those {}?", "My aunt hates {}", "Why {}?"]


@pytest.fixture(scope="module")
def decisions():
    frames = [*product(ADVERTS, ["Removed"]), *product(TALK, ["kept"])]
    rows = [(frame.format(goods), verdict) for frame, verdict in frames for goods in GOODS]
    rows += [("[deleted]", "kept"), ("Not yet reviewed", None)]
    return pl.DataFrame(rows, ["comment", "verdict"], orient="row")


def test_the_command_makes_a_moderator_of_the_users_rule(cli, decisions, tmp_path):
    decisions.write_csv(tmp_path / "in.csv")
    done = cli("train", tmp_path / "in.csv", "--label", "Verdict", "--out", tmp_path / "ours")
    assert done.code == 0
    assert "Macro F1" in done.out
    assert "Always answering" in done.out and "best built-in model" in " ".join(done.out.split())
    assert "Left out 2 of 66 rows" in done.err
    (ours,) = load_moderators(f"model:{tmp_path / 'ours'}")
    (scores,) = score_comments([ours], ["Buy cheap hats now", "I lost my hats yesterday"])
    assert scores.values[0] >= ours.threshold > scores.values[1]


def test_the_same_seed_gives_the_same_weights_on_any_threads(decisions, tmp_path):
    options = {"label": "verdict", "positive": "removed", "from_scratch": True}
    results = [
        fairhearing.train(decisions, out=tmp_path / str(threads), threads=threads, **options)
        for threads in (1, 3)
    ]
    assert len({(each.folder / "head.safetensors").read_bytes() for each in results}) == 1
    assert sum(part.comments for part in results[0].parts.values()) == 64
    assert results[0].test.auc.value > 0.9


def test_the_built_in_model_is_chosen_without_the_test_part(tmp_path):
    rude = ["You stupid idiot, keep your {}", "Shut up about {}, moron", "Fuck you and your {}"]

    def rows(part, flagged, goods):
        pairs = [*product(rude, [flagged]), *product(TALK, [not flagged])]
        return [{"text": f.format(g), "label": y, "part": part} for f, y in pairs for g in goods]

    known = rows("train", True, GOODS[:4]) + rows("dev", True, GOODS[4:6])
    same, opposite = (
        fairhearing.train(
            known + rows("test", flagged, GOODS[6:]),
            label="label",
            split="part",
            out=tmp_path / "m",
        )
        for flagged in (True, False)
    )
    chosen = {(each.built_in.name, each.built_in.threshold) for each in (same, opposite)}
    assert len(chosen) == 1
    assert same.built_in.accuracy.value > 0.9 > 0.1 > opposite.built_in.accuracy.value
    assert (same.majority.accuracy.value, opposite.majority.accuracy.value) == (8 / 14, 6 / 14)


def test_weights_count_in_the_fit_and_in_the_figures(cli, tmp_path):
    # Adverts are removed twice for each time that they are kept, but the kept weigh ten times more.
    frames = [*product(ADVERTS, [(1, 1), (1, 1), (0, 10)]), *product(TALK, [(0, 1)])]
    texts = [(frame.format(goods), *rest) for frame, rest in frames for goods in GOODS]
    rows = pl.DataFrame(texts, ["text", "label", "Weight"], orient="row")
    rows.write_csv(tmp_path / "in.csv")
    done = cli("train", tmp_path / "in.csv", "--label", "label", "--out", tmp_path / "weighted")
    plain = fairhearing.train(rows.drop("Weight"), label="label", out=tmp_path / "plain")

    assert "counts by its “Weight”" in done.out and plain.weight is None
    both = load_moderators([f"model:{tmp_path / name}" for name in ("weighted", "plain")])
    weighted, unweighted = (
        each.values[0] for each in score_comments(both, ["Buy cheap pills now"])
    )
    assert weighted < 0.3 < 0.5 < unweighted
    part = plain.parts["test"]
    adverts = part.flagged // 2
    total = 12 * adverts + part.comments - 3 * adverts
    assert f"{1 - part.flagged / total:.1%}" in next(
        line for line in done.out.splitlines() if line.startswith("Always “leave”")
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"positive": "spam"}, "The labels are 'kept', 'removed'"),
        ({"label": "comment"}, "same column"),
        ({"split": "verdict"}, "not train, dev or test"),
        ({"weight": "verdict"}, "rename the column"),
        ({"epochs": 3}, "belongs to finetune="),
        ({"encoder": "german"}, "Choose english or multilingual"),
        ({"encoder": "english", "finetune": "any"}, "takes no encoder="),
    ],
)
def test_bad_input_is_named_before_any_folder_is_made(decisions, tmp_path, options, cause):
    with pytest.raises(fairhearing.InputError, match=cause):
        fairhearing.train(decisions, **{"label": "verdict", "out": tmp_path / "m"} | options)
    assert not (tmp_path / "m").exists()


@pytest.mark.slow
def test_a_file_that_is_not_english_gets_the_multilingual_encoder(cli, tmp_path):
    goods = ["手表", "药品", "鞋子", "手机", "门票", "香水", "电脑", "茶叶"]
    adverts = ["便宜{}，立即购买", "点击这里免费领取{}", "{}最低价，今天下单", "{}大促销"]
    talk = ["我昨天把{}弄丢了", "谁还记得那些{}？", "我阿姨讨厌{}", "为什么是{}呢？"]
    frames = [*product(adverts, [1]), *product(talk, [0])]
    rows = [{"text": frame.format(each), "label": y} for frame, y in frames for each in goods]
    pl.DataFrame(rows).write_csv(tmp_path / "in.csv")
    done = cli("train", tmp_path / "in.csv", "--label", "label", "--out", tmp_path / "zh", "--json")
    assert done.json["encoder"] == "multilingual" and "--encoder english" in done.err
    assert done.json["built_in"]["name"] == "toxicity,model=multilingual"

    # Beside a head on the other encoder, and with the advertisement deep in a long comment.
    padding = "".join(talk[0].format(each) + "。" for each in goods) * 5
    texts = ["便宜帽子，立即购买", padding + "点击这里免费领取帽子。" + padding, padding]
    ours, member = load_moderators([f"model:{tmp_path / 'zh'}", "panel:tcc"])
    scores, others = score_comments([ours, member], texts)
    assert (scores.values >= ours.threshold).tolist() == [True, True, False]
    assert (
        others.values.tolist()
        == score_comments(load_moderators("panel:tcc"), texts)[0].values.tolist()
    )
    assert ours.traits.reads("zh")


def test_somebody_elses_folder_is_left_alone(decisions, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(fairhearing.InputError, match="did not make"):
        fairhearing.train(decisions, label="verdict", out=tmp_path)


@pytest.mark.slow
def test_a_finetuned_folder_is_a_moderator_too(cli, decisions, tmp_path):
    decisions.write_csv(tmp_path / "in.csv")
    tuning = "--finetune sentence-transformers/all-MiniLM-L6-v2 --folds 0 --learning-rate 2e-4"
    options = ["--label", "verdict", "--epochs", 3, "--out", tmp_path / "ours", *tuning.split()]
    assert "Each class" in cli("train", tmp_path / "in.csv", *options).out
    moderators = load_moderators(f"model:{tmp_path / 'ours'}")
    (scores,) = score_comments(moderators, ["Buy cheap hats now", "I lost my hats yesterday"])
    assert scores.values[0] > scores.values[1]
    assert set(scores.attributes) == {"kept", "removed"}
