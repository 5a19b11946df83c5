"""`werdict suites`."""

from pathlib import Path
from typing import Any

import click

from werdict.model.formatting import counted
from werdict_cli.command import command, json_option
from werdict_cli.flags import gate_flags, given, reading_flags
from werdict_cli.gate import conclude, gate_options, output_path, read_rules
from werdict_cli.remote.connection import connect, listing_group, timeout_option, url_option
from werdict_cli.remote.jobs import confirm, yes_option
from werdict_cli.remote.labels import label_options, take_labels
from werdict_cli.remote.leaderboards import note_absent, ranking_options
from werdict_cli.remote.waiting import wait_for
from werdict_cli.terminal import err, out, print_fields, print_json, print_table
from werdict_cli.views.figures import percent, span
from werdict_cli.views.files import write_export
from werdict_cli.views.standings import show_suite_ranking
from werdict_cli.views.summary import warn
from werdict_client.arguments import ReportFormat, SystemChoice
from werdict_client.shapes import Suite


@command("", name="list")
@json_option
@url_option
def list_suites(as_json: bool) -> None:
    """List your team's suites and those that are shared."""
    found = list(connect().suites())
    if as_json:
        print_json(found)
    elif not found:
        err("There are no suites. Make one with `werdict suites create NAME DATASET...`.")
    else:
        rows = [[one["id"], one["visibility"], ", ".join(one["datasets"])] for one in found]
        print_table(["Suite", "Visibility", "Datasets"], rows)


@command("release calls read@2 research/accents")
@click.argument("name")
@click.argument("datasets", nargs=-1, required=True, metavar="DATASET...")
@click.option("--description", help="What it is for.")
@json_option
@url_option
def create(name: str, datasets: tuple[str, ...], description: str | None, as_json: bool) -> None:
    """Make a suite. A dataset without a version follows the latest."""
    _show(connect().create_suite(name, datasets, description=description), as_json)


@command("release")
@click.argument("suite")
@json_option
@url_option
def show(suite: str, as_json: bool) -> None:
    """Show a suite and its datasets."""
    _show(connect().suite(suite), as_json)


@command("release calls@3 read@2")
@click.argument("suite")
@click.argument("datasets", nargs=-1, metavar="[DATASET...]")
@click.option("--description", help="What it is for.")
@json_option
@url_option
def edit(suite: str, datasets: tuple[str, ...], description: str | None, as_json: bool) -> None:
    """Replace a suite's datasets or its description."""
    changes: dict[str, Any] = {"datasets": datasets} if datasets else {}
    changes |= {} if description is None else {"description": description or None}
    if not changes:
        raise click.UsageError("Give its datasets, or --description.")
    _show(connect().update_suite(suite, **changes), as_json)


@command("release", "release --undo")
@click.argument("suite")
@click.option("--undo", is_flag=True, help="Make it private again.")
@json_option
@url_option
def share(suite: str, undo: bool, as_json: bool) -> None:
    """Let every team read a suite. No dataset or job is shared with it."""
    _show(connect().update_suite(suite, visibility="team" if undo else "organization"), as_json)


@command("release --yes")
@click.argument("suite")
@yes_option
@url_option
def delete(suite: str, yes: bool) -> None:
    """Delete a suite. Its datasets and their jobs stay."""
    client = connect()
    confirm(yes, f"Delete the suite {suite!r} for good?")
    client.delete_suite(suite)
    err(f"Deleted {suite}.")


@command("release outputs/ --system asr --checkpoint 9000", late={"Reading": reading_flags})
@click.argument("suite")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@label_options
@click.option("--partial", is_flag=True, help="Go on if the folder lacks some datasets.")
@click.option("--wait/--no-wait", default=True, help="With --no-wait, print the ids and leave.")
@click.option("--idempotency-key", metavar="TEXT", help="Run again with the same one, it makes no new jobs.")
@timeout_option
@json_option
@url_option
def submit(suite: str, folder: Path, wait: bool, timeout: float | None, as_json: bool, **values: Any) -> None:
    """Score a system on every dataset of a suite, each under its own rules.

    FOLDER has a file or a folder named for each dataset, such as calls.txt.
    """
    client, labels = connect(), take_labels(values)
    jobs = client.submit_suite(suite, folder, **labels, **values, **given("settings"))
    if wait:
        jobs = {name: wait_for(client, job["id"], timeout) for name, job in jobs.items()}
    if as_json:
        print_json(jobs)
        return
    rows = []
    for name, job in jobs.items():
        result = job["result"]
        rate = percent(result["metrics"]["error_rate"]) if result else ""
        rows.append([name, rate, span(result["interval"], result["sampling"]) if result else "", job["id"]])
    print_table(["Dataset", ">Error rate", "95% interval", "Job"], rows)
    warn(
        f"{name}: {note}" for name, job in jobs.items() if job["result"] for note in job["result"]["warnings"]
    )


@command("release", "release --checkpoints all --export html > board.html")
@click.argument("suite")
@ranking_options
def leaderboard(suite: str, export: ReportFormat | None, as_json: bool, **ranking: Any) -> None:
    """Rank systems by their plain mean over a suite's datasets."""
    if export:
        write_export(connect().export_suite_leaderboard(suite, export, **ranking), None)
        return
    board = connect().suite_leaderboard(suite, **ranking)
    if as_json:
        print_json(board)
        return
    if board["items"]:
        show_suite_ranking(board)
    else:
        err(f"No system has been scored on {board['suite']}. See `werdict suites submit --help`.")
    note_absent(board)
    warn(board["warnings"])


@command(
    "release --system asr --baseline vendor",
    "release --system asr --checkpoint 9000 \\\n    --baseline-checkpoint 8000 --rules gate.toml",
    late={"Rules": gate_flags},
)
@click.argument("suite")
@click.option("--system", required=True, help="The candidate.")
@click.option("--checkpoint", help="The candidate's checkpoint. Its highest unless given.")
@click.option("--team", help="The candidate's team, if that is not yours.")
@click.option("--baseline", metavar="SYSTEM", help="The system to compare with.")
@click.option("--baseline-checkpoint", help="Its checkpoint. Alone, it is one of the candidate's system.")
@click.option("--baseline-team", help="Its team, if that is not yours.")
@gate_options
def gate(suite: str, rules_file: Path | None, timeout: float | None, **values: Any) -> None:
    """Pass a system only if it passes on every dataset, for CI.

    Exits with 0 for a pass, 1 for a fail, and 2 if it could not judge.
    """
    names = ("system", "checkpoint", "team", "baseline", "baseline_checkpoint", "baseline_team")
    system, checkpoint, team, old_system, old_checkpoint, old_team = chosen = [
        values.pop(name) for name in names
    ]
    if "" in chosen:
        raise click.UsageError("A name is empty. Is a variable unset?")
    baseline: SystemChoice | None = None
    if old_system or old_checkpoint or old_team:
        own_team = None if old_system else team
        baseline = {
            "system": old_system or system,
            "checkpoint": old_checkpoint,
            "team": old_team or own_team,
        }
    rules = read_rules(rules_file, baseline is not None).model_dump(exclude_defaults=True)
    candidate: SystemChoice = {"system": system, "checkpoint": checkpoint, "team": team}
    judgement = connect().gate_suite(suite, candidate, baseline=baseline, timeout=timeout, **rules)
    sides = filter(None, (judgement["candidate"], judgement["baseline"]))
    title = " against ".join(f"{side['system']} {side['checkpoint'] or ''}".strip() for side in sides)
    err(f"Judging {title} on {judgement['suite']}.")
    if values["html"]:
        from werdict_service.web.reports import judgement_report

        write_export(judgement_report(judgement).chunks, output_path(values["html"]))
    conclude(judgement, f"{title} on {judgement['suite']}", **values)


suites = listing_group(
    "suites",
    "Submit to, rank on and gate on several datasets at once.\n\n"
    "With no command, it lists the suites. A suite is named as [TEAM/]NAME.",
    list_suites,
    create,
    show,
    edit,
    submit,
    leaderboard,
    gate,
    share,
    delete,
)


def _show(suite: Suite, as_json: bool) -> None:
    if as_json:
        print_json(suite)
        return
    print_fields(
        [("Suite", suite["id"]), ("Visibility", suite["visibility"]), ("Description", suite["description"])]
    )
    out()
    print_table(
        ["Name", "Dataset", ">Utterances", "Visibility"],
        [
            [one["name"], one["dataset"], f"{one['utterances']:,}", one["visibility"]]
            for one in suite["members"]
        ],
    )
    if suite["unavailable"]:
        warn([f"You cannot read {counted(suite['unavailable'], 'more dataset')}: private, or deleted."])
    if suite["visibility"] == "organization" and any(one["visibility"] == "team" for one in suite["members"]):
        warn(["Other teams get no ranking while any of its datasets is private."])
