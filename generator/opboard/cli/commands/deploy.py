"""`opboard deploy`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from opboard.cli.options import options
from opboard.cli.output import note, say
from opboard.cli.services import repository_options

if TYPE_CHECKING:
    from opboard.publish.deploy.pages import Pages

_site_options = options(
    click.argument("site", type=click.Path(exists=True, file_okay=False, path_type=Path)),
    click.option(
        "--wait",
        metavar="SECONDS",
        type=click.IntRange(min=0),
        default=720,  # Pages may cache a file for ten minutes
        show_default=True,
        help="How long Pages may take to deploy the site, and then to serve it.",
    ),
)


@click.group()
def deploy() -> None:
    """Publish a built site, check that GitHub Pages serves it, and print its address."""


@deploy.command()
@_site_options
@click.option(
    "--artifact-id", type=int, required=True, help="What upload-pages-artifact made of SITE."
)
@click.option(
    "--data-branch",
    metavar="NAME",
    default="opboard-history",
    show_default=True,
    help="The branch that gets an empty commit, under which the site is deployed.",
)
@repository_options(required=True)
def pages(
    site: Path, wait: int, artifact_id: int, data_branch: str, repository: str, api_url: str
) -> None:
    """As the repository's whole Pages site, from a GitHub Actions job."""
    from opboard.publish.git import Branch

    say(_pages(site, wait, repository, api_url).deploy(artifact_id, Branch(data_branch)))


@deploy.command()
@_site_options
@click.option("--branch", "name", metavar="NAME", default="gh-pages", show_default=True)
@click.option("--folder", metavar="PATH", default="status", show_default=True)
@repository_options(required=False)
def branch(site: Path, wait: int, name: str, folder: str, repository: str, api_url: str) -> None:
    """As one folder of a branch of origin, leaving the rest of that branch alone."""
    from opboard.publish.deploy.site_folder import SiteFolder, checked_folder
    from opboard.publish.git import Branch

    folder = checked_folder(folder)
    SiteFolder(Branch(name), folder, note).publish(site)
    note(f"The site is in {folder}/ of the branch {name}.")
    if repository:
        say(_pages(site, wait, repository, api_url).serve_folder(name, folder))


def _pages(site: Path, wait: int, repository: str, api_url: str) -> "Pages":
    from opboard.collect.services.github import GitHub, connect
    from opboard.publish.deploy.pages import Pages

    return Pages(GitHub(connect(api_url, note), repository), site, wait, note)
