"""`fairhearing serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fairhearing.cli import options


def serve(
    moderators: options.Moderators = None,
    settings: Annotated[
        Path | None, Option(metavar="FILE", help="Moderators and forums, in TOML; see choose.")
    ] = None,
    host: options.Host = "127.0.0.1",
    port: options.Port = 8000,
    calibration: Annotated[
        Path | None, Option(metavar="FILE", help="Put scores on the old scale; see transfer.")
    ] = None,
    log: Annotated[
        Path | None, Option(metavar="DIR", help="Keep each comment here, with every -m's score.")
    ] = None,
    log_days: Annotated[
        int | None, Option(min=1, metavar="N", help="The days that the log keeps; 30 by default.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Score the forums' posts, and flag none.")
    ] = False,
    drop_unknown_attributes: Annotated[
        bool,
        Option("--drop-unknown-attributes", help="Leave out SPAM and the like; score the rest."),
    ] = False,
    recall_model: options.RecallModel = "acts:small",
    public_url: Annotated[
        str | None, Option(metavar="URL", help="The address that callers use, behind a proxy.")
    ] = None,
    no_auth: Annotated[
        bool, Option("--no-auth", help="Let other machines call without a key.")
    ] = False,
    max_queue: Annotated[
        int, Option(min=1, metavar="N", help="Requests that may wait; further ones get a 429.")
    ] = 256,
    max_body: Annotated[
        int, Option(min=1, metavar="BYTES", help="The largest request; larger ones get a 413.")
    ] = 2_097_152,
    timeout: Annotated[
        float, Option(min=0.1, metavar="SECONDS", help="How long a request may wait for a score.")
    ] = 10.0,
    threads: options.Threads = None,
) -> None:
    """Serve a moderator to a forum, or in place of Perspective or OpenAI moderation.

    The first -m goes behind TOXICITY; without one, the built-in model does. Keys, if any, are read
    from FAIRHEARING_API_KEYS, separated by commas.
    """
    from fairhearing.web import moderation

    moderation.serve(
        moderators=moderators,
        settings=settings,
        host=host,
        port=port,
        calibration=calibration,
        log=log,
        log_days=log_days,
        dry_run=dry_run,
        drop_unknown_attributes=drop_unknown_attributes,
        recall_model=recall_model,
        public_url=public_url,
        no_auth=no_auth,
        max_queue=max_queue,
        max_body=max_body,
        timeout=timeout,
        threads=threads,
    )
