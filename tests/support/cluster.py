"""A standalone Spark master and its workers, on loopback."""
import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

from support.program import BUILD

LOOPBACK = "127.0.0.1"
SPARK_CLASS = Path(pyspark.__file__).parent / "bin/spark-class"


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)


def free_port():
    with socket.create_server((LOOPBACK, 0)) as server:
        return server.getsockname()[1]


def kill(daemon):
    """With its executors, as if its machine had failed."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(daemon.pid, signal.SIGKILL)
    daemon.wait()


class Cluster:
    def __init__(self, folder):
        self.folder, self.daemons = folder, []
        os.environ.update(SPARK_LOCAL_IP=LOOPBACK, SPARK_LOCAL_DIRS=str(folder), PYSPARK_PYTHON=sys.executable,
                          PYTHONPATH=str(BUILD / "python"), SPARK_HOME=str(SPARK_CLASS.parents[1]))

    def start_daemon(self, kind, *arguments, ready):
        log = self.folder / f"daemon-{len(self.daemons)}.log"
        with log.open("w") as output:
            self.daemons.append(subprocess.Popen(
                [SPARK_CLASS, f"org.apache.spark.deploy.{kind}", "--host", LOOPBACK, "--webui-port", str(free_port()),
                 *arguments], stdout=output, stderr=output, start_new_session=True))
        wait_until(lambda: ready in log.read_text())
        return self.daemons[-1]

    def start(self, worker_count):
        port = free_port()
        url = f"spark://{LOOPBACK}:{port}"
        self.start_daemon("master.Master", "--port", str(port), ready="New state: ALIVE")
        self.workers = [self.start_daemon("worker.Worker", "--cores", "1", "--memory", "2g", "--work-dir",
                                          self.folder / f"work-{index}", url, ready="Successfully registered")
                        for index in range(worker_count)]
        self.spark = SparkSession.builder.master(url).config(map={
            "spark.driver.host": LOOPBACK, "spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "2", "spark.sql.warehouse.dir": str(self.folder / "warehouse"),
        }).getOrCreate()

    def stop(self):
        if hasattr(self, "spark"):
            self.spark.stop()
        for daemon in self.daemons:
            kill(daemon)
