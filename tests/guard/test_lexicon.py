import csv
import re
import shutil
from importlib.resources import files

import numpy as np
import pytest

from fairhearing.errors import InputError, ModelError
from fairhearing.guard.names import lexicon
from fairhearing.guard.words import phrase

SHIPPED = files("fairhearing.guard") / "data"


def test_no_subject_of_the_test_cases_is_stored_in_the_tables(data):
    with (data / "guard" / "pairs.csv").open(encoding="utf-8", newline="") as file:
        subjects = {phrase(row[side]) for row in csv.DictReader(file) for side in ("old", "new")}
    assert len(subjects) > 2000
    assert not subjects & lexicon.Lexicon(lexicon.shipped().arrays, {}, {}).known.keys()


def test_a_list_is_read_in_any_case_or_accent(tmp_path):
    path = tmp_path / "list.txt"
    path.write_bytes(
        "# A; note\r\n\r\n[feminine]\r\nZoë Hale; Mab\r\n[thing]\r\nHale's\r\n".encode()
    )
    assert lexicon.read_list(path) == {"zoe hale": "she", "mab": "she", "hale's": "thing"}


@pytest.mark.parametrize("name", ["known.txt", "given_names.txt"])
def test_no_name_is_listed_twice(name):
    lines = (SHIPPED / name).read_text(encoding="utf-8").splitlines()
    entries = [entry for line in lines if re.match(r"[^#\[]", line) for entry in line.split(";")]
    assert len(entries) == len(lexicon.read_list(SHIPPED / name))


def test_damaged_and_newer_tables_are_refused(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "data")
    path = folder / "names.npz"
    np.savez(path, format=lexicon.FORMAT + 1)
    with pytest.raises(InputError, match="Upgrade"):
        lexicon.load(folder)
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(ModelError, match="Reinstall"):
        lexicon.load(folder)
