"""Two web processes and two workers share only Postgres and a local S3 server. One of each is killed under load.

python -m benchmarks.stress.scale_out [--seconds 60]
"""

import argparse
import random
import sys
import time
from collections import Counter

import httpx2

from benchmarks.product import Server
from benchmarks.shared import print_header, print_row
from benchmarks.stress.cluster import Cluster, Worker, cluster
from benchmarks.stress.faults import QUIET, Trial
from benchmarks.stress.processes import PATIENCE_SECONDS, wait_for
from benchmarks.stress.traffic import STATIONS, Api, Library, edition, repeating


class Balancer(httpx2.HTTPTransport):
    """Gives each request to any web process. Like a proxy, it stops choosing one that refuses connections."""

    def __init__(self, webs: list[Server]) -> None:
        super().__init__()
        self._ports = {web.port for web in webs}
        self.served: Counter[int] = Counter()
        self.cut_off = 0

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        port = random.choice(list(self._ports))
        request.url = request.url.copy_with(port=port)
        try:
            response = super().handle_request(request)
        except httpx2.ConnectError:
            self._ports.discard(port)
            return self.handle_request(request)
        except httpx2.TransportError:
            self.cut_off += 1
            raise
        self.served[port] += 1
        return response


class Run:
    def __init__(self, machines: Cluster) -> None:
        self.machines, self.balancer = machines, Balancer(machines.webs)
        trial = Trial(machines.webs[0])
        self.calm, self.api = trial.calm, _behind(self.balancer, trial.api)
        self.library, self.settled = Library(self.api), Library(self.api)
        self.settled.upload("asked about", 0)
        self.settled.settle()

    def ask(self) -> None:
        """One process writes the answer, and any gives it back."""
        station = random.randrange(STATIONS)
        question = f"What did the inspection at mark E0S{station} find?"
        answer = self.api.post("/ask", question=question, collections=[self.settled.id])
        if not answer["citations"] or self.api.get(f"/answers/{answer['id']}") != answer:
            self.library.faults.append(f"An answer is unfounded, or changed: {answer['answer']}")
        self.library.counts["answers"] += 1

    def under_load(self, seconds: float) -> None:
        with repeating(self.library.change, self.library.search, self.ask):
            time.sleep(seconds / 2)
            wait_for(lambda: self.library.counts["searches"], "a search that finds its document")
            _kill_while_reading(self.machines.workers[0])
            self.machines.webs[0].process.kill()
            before = self.library.counts.copy()
            time.sleep(seconds / 2)
            wait_for(
                lambda: {"uploads", "searches", "answers"} <= set(self.library.counts - before), "more work"
            )

    def faults(self) -> list[str]:
        faults = self.library.audit(self.calm)
        for document_id, number in self.library.documents.values():
            if self.api.call("GET", f"/documents/{document_id}/file").content != edition(number).content:
                faults.append(f"The original of {document_id} is not what was uploaded.")
        findings = self.api.get("/doctor")["items"]
        faults += [f"doctor: {finding['message']}" for finding in findings if finding["state"] == "fault"]
        faults += [f"{count} requests got {code}." for code, count in self.api.errors.items()]
        folders = [machine.data_dir for machine in (*self.machines.webs, *self.machines.workers)]
        return faults + [f"{one} has originals." for one in folders if (one / "originals").exists()]


def _behind(balancer: Balancer, api: Api) -> Api:
    direct = api.client
    api.client = httpx2.Client(
        base_url=direct.base_url, headers=direct.headers, timeout=PATIENCE_SECONDS, transport=balancer
    )
    return api


def _kill_while_reading(worker: Worker) -> None:
    """It has a copy of an original only while it reads one."""

    def is_reading() -> bool:
        return any(path.is_file() for path in (worker.data_dir / "footnote-tmp").glob("tmp*"))

    wait_for(is_reading, "the worker to read a file")
    worker.process.kill()


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of load, half before the kills")
    seconds = parser.parse_args().seconds
    with cluster(webs=2, workers=2, settings=QUIET) as machines:
        run = Run(machines)
        run.under_load(seconds)
        faults = run.faults()
    killed, survivor = (run.balancer.served[web.port] for web in machines.webs)
    print_header("Figure", "Count")
    for name, count in sorted(run.library.counts.items()):
        print_row([name.capitalize(), count])
    print_row(
        ["Requests served by the web process that was killed, and by the other", f"{killed}, {survivor}"]
    )
    print_row(["Requests cut off by the kill, and sent again", run.balancer.cut_off])
    print_row(["Documents compared with a calm run", len(run.library.documents)])
    print_row(["Faults", len(faults)])
    for fault in faults:
        print(fault, file=sys.stderr)
    return not faults


if __name__ == "__main__":
    sys.exit(not main())
