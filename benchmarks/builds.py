"""Whole builds: against their targets, beside every peer, and on awkward shapes."""

from functools import cache

import workflow
from measuring import HERE, OPBOARD, Row, emptied, execute, judged, megabytes, typical
from shapes import SHAPES

PEERS = {"junit2html": "junit2html", "allure2": "Allure 2", "allure3": "Allure 3"}


def build(night, project, *, again=False):
    """The cost of a checked build in a new project, or `again` in the one that is there."""

    def once():
        cost, _ = execute([OPBOARD, "build", night.reports], project if again else emptied(project))
        night.check_site(project / "site")
        return cost

    return typical(once)


@cache
def peer_command(peer, inputs, project):
    command = ["bash", HERE / "peers.sh", peer]
    # The first use installs the peer, which must not be timed.
    execute([*command, inputs.flattened(inputs.synthetic(1_000)), "site"], emptied(project))
    return command


def build_by_peer(peer, night, inputs, project):
    command, flat = peer_command(peer, inputs, project), inputs.flattened(night)
    return typical(lambda: execute([*command, flat, "site"], emptied(project))[0])


def described(name, cost, project):
    return Row(name, f"{cost}; {megabytes(project / 'site'):,.1f} MB written")


def beside_peers(name, night, least, inputs, project):
    """Yield the rows of a build and of the peers in `least`, and return the build's cost."""
    ours = build(night, project / "ours")
    yield described(f"{name}: opboard", ours, project / "ours")
    for peer, target in least.items():
        theirs = build_by_peer(peer, night, inputs, project / "peer")
        yield described(f"{name}: {PEERS[peer]}", theirs, project / "peer")
        ratio = theirs.seconds / ours.seconds
        yield judged(f"{name}: {PEERS[peer]} ÷ opboard", ratio, "×", "at least", target)
    return ours


def targets(inputs, scratch):
    """Whole builds from a cold process and an empty history, side by side with the peers.

    A night of the workflow is `history pull`, `sync` and `build` on a fresh checkout, with a local
    server for GitHub and the cache of the night before. Those nights have 2,700 tests each.
    """
    small, xml = inputs.synthetic(1_000), inputs.real(logs=False)
    large, name, project = (
        inputs.synthetic(inputs.large),
        f"{inputs.large:,} tests",
        scratch / "ours",
    )
    yield from beside_peers("1,000 tests", small, {"allure2": 2.5, "allure3": 1.5}, inputs, scratch)
    yield from beside_peers(
        "Night 1's XML", xml, {"junit2html": 1.5, "allure2": 5}, inputs, scratch
    )
    whole = yield from beside_peers(name, large, {"junit2html": 8, "allure2": 18}, inputs, scratch)
    yield judged(f"{name}: memory", whole.mebibytes, " MiB", "at most", 600)
    yield judged(f"{name}: site", megabytes(project / "site"), " MB", "at most", 60)

    again = build(large, project, again=True)
    yield Row(f"{name}: again, with nothing changed", str(again))
    yield judged(
        "Nothing changed ÷ whole build", again.seconds / whole.seconds, "×", "at most", 0.2
    )

    nights = {}
    for number in (1, inputs.scaled(365, 3)):
        nights[number] = cost = workflow.night_in_workflow(number, inputs, scratch)
        yield described(f"Night {number} in the workflow", cost, scratch / "project")
    yield judged(f"Night {number} ÷ night 1", cost.seconds / nights[1].seconds, "×", "at most", 2)

    yield from shaped("all-failing", whole, inputs, project)


def peers(inputs, scratch):
    """The comparisons that have no target, and night 1 with its logs, which no peer reads."""
    yield from beside_peers(
        "1,000 tests", inputs.synthetic(1_000), {"junit2html": None}, inputs, scratch
    )
    for name, night in (
        ("Night 1's XML", inputs.real(logs=False)),
        (f"{inputs.large:,} tests", inputs.synthetic(inputs.large)),
    ):
        yield from beside_peers(name, night, {"allure3": None}, inputs, scratch)
    yield from beside_peers("Night 1 with its logs", inputs.real(logs=True), {}, inputs, scratch)


def shapes(inputs, scratch):
    """Ten times the tests, as usual and in awkward shapes, against the usual large night."""
    large, name = inputs.synthetic(inputs.large), f"{inputs.large:,} tests"
    usual = yield from beside_peers(name, large, {}, inputs, scratch)
    for shape in SHAPES:
        if shape != "all-failing":  # it is among the targets
            yield from shaped(shape, usual, inputs, scratch / "ours")


def shaped(shape, usual, inputs, project):
    name, cost = f"{inputs.huge:,} tests, {shape}", build(inputs.shaped(shape), project)
    yield described(name, cost, project)
    yield judged(
        f"{name} ÷ {inputs.large:,} tests", cost.seconds / usual.seconds, "×", "at most", 12
    )
    largest = max(page.stat().st_size for page in (project / "site").rglob("*.html"))
    yield judged(f"{name}: largest page", largest / 1000, " KB", "at most", 2000)
