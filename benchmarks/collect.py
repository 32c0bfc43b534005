"""Time the collection of a large run from a slow local server that answers as GitHub does."""

import argparse
import sys
import tempfile
import time
from bisect import bisect_left
from pathlib import Path
from unittest.mock import patch

from opboard import api
from opboard.collect import downloads
from opboard.collect.choice import Choice
from opboard.collect.services.github import GitHub
from opboard.collect.services.http import Api
from opboard.publish.sync import Fetcher
from opboard.settings import Settings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.services import TOKEN, FakeGitHub, report

BACKENDS = ("cpu", "cuda", "rocm", "xpu")


def measure(artifacts, tests, latency, threads):
    with FakeGitHub(latency) as server, tempfile.TemporaryDirectory() as out:
        server.add_run(1)
        for number in range(artifacts):
            shard, backend = number // len(BACKENDS) + 1, BACKENDS[number % len(BACKENDS)]
            data = report([f"test_{shard}_{n}" for n in range(1, tests)], [f"test_{shard}_0"])
            uploads = {f"reports-{backend}-{shard}": data}
            server.add_job(1, f"test ({backend}, {shard})", "failure", uploads)
        github = GitHub(
            Api(server.url, {"authorization": f"Bearer {TOKEN}"}, note=print), "acme/ops"
        )
        start = time.perf_counter()
        with patch.object(downloads, "THREADS", threads):
            (folder,) = Fetcher(github, "", print).collect(Choice(run_id="1"), Path(out))
        seconds = time.perf_counter() - start

        run = api.read_run([str(folder)], Settings())
        assert (run.complete, run.counts.tests) == (True, artifacts * tests)
        times = sorted(request.time for request in server.api.requests)
        busiest = max(bisect_left(times, at + 60) - index for index, at in enumerate(times))
        print(
            f"{threads:>2} at a time: {seconds:6.1f} s, {len(times)} API requests (limit 1,000 an "
            f"hour), {busiest} in the busiest minute (900), {server.api.most_at_once} at once (100)"
        )
        return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--artifacts", type=int, default=600)
    parser.add_argument("--tests", type=int, default=450, help="in each artifact")
    parser.add_argument("--latency", type=float, default=0.1, help="seconds for each request")
    given = parser.parse_args()
    parallel, serial = (
        measure(given.artifacts, given.tests, given.latency, threads)
        for threads in (downloads.THREADS, 1)
    )
    print(f"Parallel ÷ serial: {parallel / serial:.1%}")


if __name__ == "__main__":
    main()
