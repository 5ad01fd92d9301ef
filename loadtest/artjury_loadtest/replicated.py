"""Three Kafka brokers, and a MongoDB replica set of three, as processes on loopback."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from pymongo import MongoClient

from artjury_contracts.failures import ServiceDown
from artjury_loadtest.services import servers
from artjury_loadtest.services.servers import Server

NODES = 3
REPLICA_SET = "artjury"


@contextmanager
def brokers(folder: Path) -> Iterator[list[Server]]:
    controllers = [servers.free_port() for _ in range(NODES)]
    nodes = [servers.kafka(folder / str(node), quorum=(node, controllers)) for node in range(NODES)]
    with _running(nodes):
        yield nodes


@contextmanager
def replica_set(folder: Path) -> Iterator[list[Server]]:
    nodes = [servers.mongo(folder / str(node), replica_set=REPLICA_SET) for node in range(NODES)]
    with _running(nodes):
        members = [{"_id": number, "host": node.address} for number, node in enumerate(nodes)]
        _command(nodes[0], "replSetInitiate", {"_id": REPLICA_SET, "members": members})
        primary(nodes)
        yield nodes


def primary(nodes: list[Server]) -> Server:
    """Blocks until one is elected."""
    for _ in range(300):
        for node in nodes:
            if _command(node, "hello")["isWritablePrimary"]:
                return node
        time.sleep(0.2)
    raise ServiceDown("The replica set has elected no primary.")


def _command(node: Server, *command: Any) -> dict[str, Any]:
    client: MongoClient[dict[str, Any]] = MongoClient(node.address, directConnection=True)
    with client:
        return dict(client.admin.command(*command))


@contextmanager
def _running(nodes: list[Server]) -> Iterator[None]:
    """They start together, as a broker is not ready until a majority of them runs."""
    with ExitStack() as stack:
        with ThreadPoolExecutor(len(nodes)) as pool:
            list(pool.map(stack.enter_context, nodes))
        yield
