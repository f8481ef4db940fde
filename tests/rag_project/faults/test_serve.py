"""The life cycle of `serve`, with real processes."""

import signal

import psutil

from benchmarks.product import serving
from benchmarks.stress.processes import Processes, send, wait_until_gone
from benchmarks.stress.traffic import Api, Library


def test_a_start_after_a_power_cut_recovers_and_ctrl_c_stops_everything(tmp_path):
    with serving(tmp_path) as server:
        library = Library(Api(server))
        library.upload("before", 0)
        library.settle()
        send(signal.SIGKILL, processes := Processes(server).all())
        wait_until_gone(processes)

    with serving(tmp_path) as server:
        library.api = Api(server)
        library.upload("after", 0)
        library.settle()
        [before, after] = [library.chunks(id) for id, _ in library.documents.values()]
        assert before == after != []
        assert library.audit({0: before}) == []

        running = Processes(server)
        assert running.web() and running.workers() and running.readers() and running.postgres()
        assert (
            psutil.Process(server.process.pid).memory_info().rss < 70e6
        )  # With the apps, it is over 120 MB.
        processes = running.all()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0
        wait_until_gone(processes)
