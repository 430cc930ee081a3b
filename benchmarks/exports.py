"""Memory while reading large exports, and the time to refuse small files that are huge inside.

    python benchmarks/exports.py [MEGABYTES]

The WordPress export has 1,000 MB by default. Every comment is invented. Each input is opened and
read to its last row in a process of its own, at a tenth of its size and then whole.
"""

import json
import sys
import tempfile
from pathlib import Path

import xlsxwriter
from measuring import PROGRAM, measure

READ = """
import sys
from fairhearing.tables import open_table
rows = sum(batch.height for batch in open_table(sys.argv[1]).batches())
assert rows == int(sys.argv[2]), rows
"""
PEER = "import sys, xml.etree.ElementTree as tree; tree.parse(sys.argv[1])"
OPENING = '<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>'
TEXT = "Bark &amp; straw <em>both</em> work, whatever you were told. " * 6
COMMENT = f"""<wp:comment><wp:comment_id>{{0}}</wp:comment_id>
<wp:comment_author><![CDATA[user{{0}}]]></wp:comment_author>
<wp:comment_author_email>user{{0}}@example.org</wp:comment_author_email>
<wp:comment_author_IP>192.0.2.1</wp:comment_author_IP>
<wp:comment_date>2026-03-01 10:05:00</wp:comment_date>
<wp:comment_date_gmt>2026-03-01 09:05:00</wp:comment_date_gmt>
<wp:comment_content><![CDATA[{{0}} {TEXT}]]></wp:comment_content>
<wp:comment_approved>1</wp:comment_approved><wp:comment_type>comment</wp:comment_type>
<wp:comment_parent>0</wp:comment_parent></wp:comment>
"""


def wordpress(path, megabytes):
    rows = 0
    with path.open("w") as file:
        file.write(OPENING)
        while file.tell() < megabytes * 1e6:
            comments = "".join(map(COMMENT.format, range(rows, rows + 100)))
            file.write(
                f"<item><title>Mulch</title><wp:post_id>{rows}</wp:post_id>{comments}</item>"
            )
            rows += 100
        file.write("</channel></rss>")
    return rows


def slack(folder, files):
    for number in range(files):
        day = folder / f"channel{number // 1000}" / f"{number}.json"
        day.parent.mkdir(parents=True, exist_ok=True)
        message = {"type": "message", "user": "U1", "text": f"<@U2> {TEXT}"}
        day.write_text(json.dumps([message | {"ts": f"1772355900.{number}{n}"} for n in range(20)]))
    return files * 20


def laughs(path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    path.write_text(f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]>{OPENING}&e12;</channel></rss>')


def one_string(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, ["text", *["x" * 32_000] * 100_000])


def show(name, *command, exit_code=0):
    seconds, megabytes = measure(*command, exit_code=exit_code)
    print(f"| {name} | {seconds:.1f} s | {megabytes:.0f} MB |", flush=True)


def main(megabytes=1000):
    print("| Input | Time | Peak memory |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        file, folder = Path(scratch, "export"), Path(scratch, "days")
        for size in (megabytes // 10, megabytes):
            rows = wordpress(file, size)
            show(
                f"WordPress, {size:,} MB, {rows:,} comments", sys.executable, "-c", READ, file, rows
            )
            if size < megabytes:
                show(f"ElementTree.parse, {size:,} MB", sys.executable, "-c", PEER, file)
        for files in (megabytes, megabytes * 10):
            rows = slack(folder, files)
            name = f"Slack, {files:,} files, {rows:,} messages"
            show(name, sys.executable, "-c", READ, folder, rows)
        for name, write in [("XML of 10^12 entities", laughs), ("3.2 GB workbook", one_string)]:
            write(file)
            show(f"Refusing: {name}", *PROGRAM, "score", file, "--out", "-", exit_code=2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
