"""Finding or fetching the servers' programs. What is fetched goes under `.services`."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from filelock import FileLock

from artjury_contracts.failures import Misconfigured

HOME = Path(".services").absolute()
KAFKA_VERSION = "4.2.0"
# MongoDB 8 exits at start on Linux 6.19 to 7.0.13 (SERVER-121912).
MONGO_VERSION = "7.0.34"

_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>artjury</groupId><artifactId>kafka</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>"""


@cache
def docker_runs() -> bool:
    info = ["docker", "info"]
    return bool(shutil.which("docker")) and not subprocess.run(info, capture_output=True).returncode


def in_docker(image: str, program: str, folder: Path, *ports: int) -> list[str]:
    published = [f"--publish=127.0.0.1:{port}:{port}" for port in ports]
    run = ["docker", "run", "--rm", "--init", f"--user={os.getuid()}", *published]
    return [*run, f"--volume={folder}:{folder}", f"--entrypoint={program}", image]


def kafka_classpath() -> str:
    libraries = HOME / f"kafka-{KAFKA_VERSION}"
    if not (shutil.which("java") and (libraries.exists() or shutil.which("mvn"))):
        raise Misconfigured("Kafka needs a Docker engine, or Java 17 and Maven.")
    with _one_at_a_time(libraries):
        if not libraries.exists():
            (pom := HOME / "pom.xml").write_text(_POM)
            fetched = HOME / "fetched"
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={fetched}"]
            _fetch("Kafka", ["mvn", "--batch-mode", "--quiet", f"--file={pom}", *goal])
            fetched.rename(libraries)
    return f"{libraries}/*"


def program(name: str, package: str) -> str:
    """From the PATH, or else from conda-forge."""
    prefix = HOME / package.replace("=", "-")
    with _one_at_a_time(HOME / "conda"):
        if found := shutil.which(name) or shutil.which(name, path=prefix / "bin"):
            return found
        conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
        if not conda:
            raise Misconfigured(f"This needs `{name}` on the PATH, or micromamba to fetch it.")
        where = [f"--prefix={prefix}", "--override-channels", "--channel=conda-forge"]
        _fetch(package, [conda, "create", "--yes", "--quiet", *where, package])
    return str(prefix / "bin" / name)


def _one_at_a_time(what: Path) -> FileLock:
    """The tests run in several processes, and none may use what another has half fetched."""
    HOME.mkdir(exist_ok=True)
    return FileLock(f"{what}.lock")


def _fetch(what: str, command: list[str]) -> None:
    print(f"Fetching {what} into {HOME}, once.", flush=True)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise Misconfigured(f"{what} could not be fetched:\n{done.stdout[-2000:]}")
