"""`werdict serve`, `worker` and `migrate`. Each imports what it needs, so that `--help` stays quick."""

from pathlib import Path

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one."
)
@click.option("--workers", type=click.IntRange(1), help="Scoring processes, unless a broker is set.")
@click.option("--processes", type=click.IntRange(1), help="API processes, in a cluster. [default: 1]")
def serve(host: str, port: int, workers: int | None, processes: int | None) -> None:
    """Run the API and the web app.

    Without WERDICT_BROKER_URL it also scores, in child processes.
    """
    from werdict_cli.server.opening import opened, service_settings
    from werdict_cli.server.serving import run_server
    from werdict_store.logs import configure_logging

    settings = service_settings(workers=workers, api_processes=processes)
    configure_logging(settings)
    with opened(settings) as database:
        run_server(settings, database, host, port)


@click.command()
@click.option(
    "--concurrency", type=click.IntRange(1), help="Scoring processes. [default: the cores, up to 4]"
)
@click.option(
    "--heartbeat-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Touched every 10 seconds while the worker is connected, for a health check.",
)
def worker(concurrency: int | None, heartbeat_file: Path | None) -> None:
    """Score the jobs of a cluster.

    Give it the server's WERDICT_DATABASE_URL and WERDICT_BROKER_URL.
    """
    from werdict_cli.server.opening import opened, service_settings
    from werdict_store.logs import configure_logging

    settings = service_settings(workers=concurrency)
    if not settings.broker_url:
        raise click.ClickException(
            "A worker needs WERDICT_BROKER_URL, such as redis://localhost:6379/0. "
            "Without a broker, `werdict serve` scores by itself."
        )
    configure_logging(settings)
    with opened(settings) as database:
        from werdict_worker.celery_worker import run_worker

        raise SystemExit(run_worker(settings, database, settings.broker_url, heartbeat_file))


@click.command()
def migrate() -> None:
    """Bring the database to this release's schema."""
    from werdict_cli.server.opening import opened, service_settings

    with opened(service_settings()):
        click.echo("The database is up to date.")
