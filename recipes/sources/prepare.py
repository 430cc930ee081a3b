"""Make the recipes' data files from their sources, and check each against the manifest.

python recipes/sources/prepare.py FOLDER [FILE ...] [--check]
"""

import argparse
import gzip
import hashlib
import subprocess
import tempfile
import tomllib
from pathlib import Path

import polars as pl
from steps import STEPS

from fairhearing.storage import whole_file

MANIFEST = tomllib.loads(Path(__file__).with_name("manifest.toml").read_text(encoding="utf-8"))
SAME = "same"


def check_out(source: dict[str, str], folder: Path) -> None:
    """A source repository at its recorded commit, with line ends as they were committed."""
    url = f"https://github.com/{source['repository']}.git"
    options = ["--quiet", "--filter=blob:none", "--no-checkout", "--config=core.autocrlf=false"]
    subprocess.run(["git", "clone", *options, url, folder], check=True)
    subprocess.run(["git", "-C", folder, "checkout", "--quiet", source["commit"]], check=True)


def make(name: str, path: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        check_out(MANIFEST[name]["sources"][0], Path(folder))
        content = STEPS[name](Path(folder)).write_csv().encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as partial:
        partial.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def compare(name: str, path: Path) -> str:
    """How a file stands to the one that the shipped weights were trained with."""
    entry = MANIFEST[name]
    if not path.exists():
        return f"absent. {entry.get('no_step', 'Run this without --check to make it.')}"
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        content = file.read()
    if hashlib.sha256(content).hexdigest() == entry["sha256"]:
        return SAME
    rows = pl.read_csv(content, infer_schema=False).height
    return (
        f"differs: {rows:,} rows, where {entry['rows']:,} are recorded. {entry.get('differs', '')}"
    )


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="the folder that FAIRHEARING_DATA will name")
    parser.add_argument("files", nargs="*", help="such as corpora/ahsd.csv; all by default")
    parser.add_argument("--check", action="store_true", help="only compare; make nothing")
    given = parser.parse_intermixed_args(arguments)
    if unknown := set(given.files) - set(MANIFEST):
        parser.error(f"the manifest has no {min(unknown)}. It has {', '.join(MANIFEST)}.")

    outcomes = []
    for name in given.files or MANIFEST:
        path = given.folder / name
        try:
            if name in STEPS and not (given.check or path.exists()):
                make(name, path)
            outcomes.append(compare(name, path))
        except Exception as error:  # A source may have gone or changed. The others are still made.
            outcomes.append(f"failed: {type(error).__name__}: {error}")
        print(f"{name}: {outcomes[-1].strip()}", flush=True)
    print(f"{outcomes.count(SAME)} of {len(outcomes)} files have their recorded hash.")
    return int(set(outcomes) != {SAME})


if __name__ == "__main__":
    raise SystemExit(main())
