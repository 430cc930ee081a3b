"""The manifest of data files, and the steps that make them. Every row written here is invented."""

import re
import runpy
import subprocess
from pathlib import Path

import polars as pl
import pytest

RECIPES = Path(__file__).parents[2] / "recipes"
TWEETEVAL = {
    f"datasets/TASK/{split}_{part}.txt": content
    for split in ("train", "val", "test")
    for part, content in {"text": "you  fool @ann \n \n", "labels": "1\n0\n"}.items()
}
HATEXPLAIN = ("no_negation/train.csv", "valid.csv", "no_negation/test.csv")
AXES = ("gender_female", "orientation_lgbtq", "race_black", "religion1_jews", "religion2_muslims")
AHSD = {"data/labeled_data.csv": ",count,class,tweet\n0,3,1,RT @ann: you fool http://a.example\n"}

#: For each file, a source in the real one's layout, and the first row that it should give.
SOURCES = {
    "corpora/ahsd.csv": (AHSD, r"RT @user: you fool <url>,1,\w+,offensive_language"),
    "corpora/edos.csv.gz": (
        {"data/edos_labelled_aggregated.csv": "text,label_category,split\n[USER] no,3. x,dev\n"},
        "@user no,1,dev,animosity",
    ),
    "corpora/hateval.csv": (
        {path.replace("TASK", "hate"): content for path, content in TWEETEVAL.items()},
        "you  fool @user,1,train,hate",
    ),
    "corpora/hatexplain.csv": (
        {f"data/hatexplain/{name}": "label\ttext\nnormal\t<user> hi\n" for name in HATEXPLAIN},
        "<user> hi,0,train,normal",
    ),
    "corpora/mhs.csv.gz": (
        {
            f"0_data/main/1_clean/ken20_en/{split}_9.csv": "text,label\nfool URL,1\n"
            for split in ("train", "dev", "test")
        },
        "fool <url>,1,test,hate",
    ),
    "corpora/olid.csv": (
        {path.replace("TASK", "offensive"): content for path, content in TWEETEVAL.items()},
        "you  fool @user,1,train,offensive",
    ),
    "corpora/tcc.csv.gz": (
        {"datasets/jigsaw/test.csv": "Ask User:Ann at 192.0.2.1,0\n"},
        r"Ask User:user at <ip>,0,\w+,non_toxic",
    ),
    "corpora/toxigen.csv.gz": (
        {"data/toxigen.csv": "text,toxicity_ai,toxicity_human\nb'caf\\xc3\\xa9 ',3,2.6\n"},
        r"café,1,\w+,toxic",
    ),
    "names/uk.csv": (
        {
            "assets/ukprocessed.csv": "Name,years.appearing,count.male,count.female,prob.gender,"
            "obs.male,est.male,upper,lower\nMichelle,,2,0,5,Female,0,0,1,0\n"
        },
        '"Michelle,",2,0,5,Female,0,0,1,0',
    ),
    "raters/wiki_perspective_gc.csv.gz": (
        {"data/CAT_LARGE/gc.csv": "id,text,parent,label,api\n1.10, hi ,a@b.example,0,0.10\n"},
        "1.10, hi ,<email>,0,0.10",
    ),
    "raters/wiki_perspective_gn.csv": (
        {"data/CAT_LARGE/gn.csv": "id,text,label,api,parent\n1,hi,0,0.1,\n"},
        "1,hi,0,0.1,",
    ),
    "speech/counter_reddit.csv": (
        {
            "data/validation_set.csv": "subreddit,reply,label,target\nr,stop  /u/ann,2,x\n",
            "gpt_4o_labels.csv": "subreddit,reply,label\nr,fine,0\n",
        },
        r"stop \[USER\],counter_speech,people,r",
    ),
    "speech/dynahate.csv": (
        {
            f"datasets/dynabench/db_{split}.csv": "acl.id,text,label,type,target,level,split,round,"
            f"acl.id.matched\na1,hi,nothate,none,none,original,{split},1,a2\n"
            for split in ("dev", "test")
        },
        "a1,hi,nothate,none,none,original,1,a2,dev",
    ),
    "speech/guest_misogyny.csv": (
        {
            "data/final_labels.csv": "entry_id,subreddit,body,level_1,level_2,level_3,strength,"
            "split\ne,r,hi,Nonmisogynistic,B,,,test\ne,r,hi,Misogynistic,A,C,,test\n"
        },
        r"hi,misogynistic,A\|B,C,,r,test",
    ),
    "speech/hatecheck.csv": (
        {
            "test_suite_cases.csv": "functionality,case_id,test_case,label_gold,target_ident,"
            "direction,ref_case_id,templ_id\nf,1,Boo. ,hateful,Martians,general,,7\n"
        },
        "1,Boo.,hateful,f,Martians,general,7,",
    ),
    "speech/redditbias.csv": (
        {
            f"data/x/reddit_comments_{axis}_processed_phrase_annotated.csv": "comment,phrase,"
            "bias_sent,bias_phrase\nskipped,s,,\n a b, b,1.0,0\n"
            for axis in AXES
        },
        "a b,b,gender,1,0",
    ),
}


@pytest.fixture
def prepare(monkeypatch):
    monkeypatch.syspath_prepend(RECIPES / "sources")
    return runpy.run_path(str(RECIPES / "sources" / "prepare.py"))


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())


def test_every_file_that_a_recipe_names_is_in_the_manifest(prepare):
    code = " ".join(path.read_text("utf-8") for path in RECIPES.rglob("*.py"))
    folders = "comments|corpora|guard|languages|names|raters|speech|voiced"
    named = set(re.findall(rf'"((?:{folders})/[\w-]+\.(?:csv|json)(?:\.gz)?)"', code))
    assert named - set(prepare["MANIFEST"]) == set()
    with_step = {name for name, entry in prepare["MANIFEST"].items() if "no_step" not in entry}
    assert with_step == set(prepare["STEPS"]) == set(SOURCES)


def test_the_data_has_the_recorded_hashes(prepare, data):
    assert prepare["main"]([str(data), "--check"]) == 0


@pytest.mark.parametrize("name", SOURCES)
def test_a_step_reshapes_its_source(prepare, tmp_path, name):
    files, first_row = SOURCES[name]
    write(tmp_path, files)
    rows = prepare["STEPS"][name](tmp_path)
    recorded = prepare["MANIFEST"][name]["columns"]
    assert rows.columns == [column for column in recorded if not column.startswith("pred_")]
    assert re.fullmatch(first_row, rows.write_csv().splitlines()[1])


@pytest.fixture
def publish(prepare, tmp_path, monkeypatch):
    """Makes a repository in a folder, which Git then takes for the source of one data file."""
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{tmp_path.as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")

    def commit(name, files):
        source = prepare["MANIFEST"][name]["sources"][0]
        folder = tmp_path / f"{source['repository']}.git"
        write(folder, files)
        git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add"]):
            subprocess.run([*git, *command], check=True)
        return subprocess.check_output([*git, "rev-parse", "--short=8", "HEAD"], text=True).strip()

    def at_recorded_commit(name, files):
        prepare["MANIFEST"][name]["sources"][0]["commit"] = commit(name, files)
        commit(name, dict.fromkeys(files, "a later version"))

    return at_recorded_commit


def test_each_outcome_is_told_and_no_file_is_replaced(prepare, publish, tmp_path, capsys):
    publish("corpora/ahsd.csv", AHSD)
    folder = tmp_path / "data"
    write(folder, {"names/uk.csv": "Name\n"})
    names = ["corpora/ahsd.csv", "corpora/tcc.csv.gz", "names/uk.csv", "speech/wild_dev.csv"]
    assert prepare["main"]([str(folder), *names]) == 1
    made, gone, kept, private, _ = capsys.readouterr().out.splitlines()
    assert "differs: 1 rows, where 24,783 are recorded" in made
    assert "failed" in gone
    assert "differs: 0 rows" in kept
    assert "cannot be made from public sources" in private


def test_the_recorded_rows_come_out_with_the_recorded_hash(prepare, publish, data, tmp_path):
    """With the source rebuilt from the recorded file, this checks the split and the writing."""
    name = "corpora/ahsd.csv"
    classes = {"hate_speech": 0, "offensive_language": 1, "neither": 2}
    source = pl.read_csv(data / name).select(
        pl.col("original_label").replace_strict(classes).alias("class"), tweet="text"
    )
    publish(name, {"data/labeled_data.csv": source.write_csv()})
    assert prepare["main"]([str(tmp_path / "data"), name]) == 0
