"""Servers, each with its data and its log in a folder of its own."""

import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from artjury_contracts.failures import ServiceDown
from artjury_loadtest.services import programs

_CLUSTER_ID = "YXJ0anVyeS1sb2NhbC0wMQ"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Server:
    """It can be stopped and started again, on the same port and data."""

    def __init__(self, command: list[str], folder: Path, port: int, ready: str) -> None:
        self.port = port
        self.address = f"127.0.0.1:{port}"
        self._command = command
        self._log = folder / "log"
        self._ready = ready

    def start(self, *, detached: bool = False) -> None:
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                self._command, stdout=log, stderr=log, start_new_session=detached
            )
        deadline = time.monotonic() + 180
        while self._ready not in (said := self._log.read_text(errors="replace")):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise ServiceDown(f"The server at {self.address} did not start:\n{said[-2000:]}")
            time.sleep(0.1)

    def stop(self, patience: float = 30) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(patience=5)


def kafka(
    folder: Path,
    port: int = 0,
    secure: tuple[int, Mapping[str, str]] | None = None,
    quorum: tuple[int, Sequence[int]] | None = None,
) -> Server:
    """`secure` adds a SASL_SSL listener: its port, and the properties that it needs.

    `quorum` makes it one of a cluster: its place there, and the port of each one's controller.
    """
    node, controllers = quorum or (0, [free_port()])
    folder.mkdir(parents=True, exist_ok=True)
    port = port or free_port()
    listeners = {"PLAINTEXT": port} | ({"SASL_SSL": secure[0]} if secure else {})
    if programs.docker_runs() and not quorum:
        image = f"apache/kafka:{programs.KAFKA_VERSION}"
        java = programs.in_docker(image, "java", folder, *listeners.values())
        host, classpath = "0.0.0.0", "/opt/kafka/libs/*"
        java.append("-Dlog4j2.level=INFO")
    else:
        java, host, classpath = ["java"], "127.0.0.1", programs.kafka_classpath()
    controller = f"127.0.0.1:{controllers[node]}"
    voters = [f"{id}@127.0.0.1:{number}" for id, number in enumerate(controllers, 1)]
    bound = [f"{name}://{host}:{number}" for name, number in listeners.items()]
    properties = {
        "node.id": str(node + 1),
        "process.roles": "broker,controller",
        "log.dirs": str(folder / "data"),
        "listeners": ",".join([*bound, f"CONTROLLER://{controller}"]),
        "advertised.listeners": ",".join(bound).replace(host, "127.0.0.1"),
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": ",".join(voters),
        "listener.security.protocol.map": ",".join(
            ["CONTROLLER:PLAINTEXT", *(f"{name}:{name}" for name in listeners)]
        ),
        "auto.create.topics.enable": "false",
        "offsets.topic.replication.factor": str(len(voters)),
        "min.insync.replicas": str(len(voters) // 2 + 1),
        "offsets.topic.num.partitions": "1",
        "offsets.retention.minutes": str(60 * 24 * 60),
        "transaction.state.log.replication.factor": "1",
        "transaction.state.log.min.isr": "1",
        "group.initial.rebalance.delay.ms": "0",
        "log.cleaner.dedupe.buffer.size": str(2**24),
        **(secure[1] if secure else {}),
    }
    config = folder / "server.properties"
    config.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
    # The optimising compiler would take a core for minutes, on a machine that may have two.
    java += ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classpath]
    if not (folder / "data").exists():
        storage = ["kafka.tools.StorageTool", "format", "-t", _CLUSTER_ID, "-c", str(config)]
        subprocess.run(java + storage, check=True, capture_output=True)
    return Server([*java, "kafka.Kafka", str(config)], folder, port, "Kafka Server started")


def mongo(folder: Path, port: int = 0, replica_set: str | None = None) -> Server:
    (data := folder / "data").mkdir(parents=True, exist_ok=True)
    port = port or free_port()
    if programs.docker_runs() and not replica_set:
        mongod = programs.in_docker(f"mongo:{programs.MONGO_VERSION}", "mongod", folder, port)
        mongod.append("--bind_ip_all")
    else:
        mongod = [programs.program("mongod", f"mongodb={programs.MONGO_VERSION}")]
    options = [
        f"--dbpath={data}",
        f"--port={port}",
        "--wiredTigerCacheSizeGB=0.5",
        "--nounixsocket",
        *([f"--replSet={replica_set}"] if replica_set else []),
    ]
    return Server(mongod + options, folder, port, "Waiting for connections")


def s3(folder: Path) -> Server:
    """SeaweedFS. Its one user is that of the AWS_ variables, and a bucket is made on first use."""
    (data := folder / "data").mkdir(parents=True, exist_ok=True)
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    command = [
        *(programs.program("weed", "seaweedfs"), "server", "-s3", f"-dir={data}"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"),
        *("-master.volumeSizeLimitMB=16", "-volume.max=50", "-master.raftHashicorp"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    return Server(command, folder, ports["s3.port"], "Start Seaweed S3 API Server")
