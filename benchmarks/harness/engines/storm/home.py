"""Lays out a Storm installation, and gives the commands that run in it."""

import json
import shlex
from pathlib import Path

from harness.engines import maven
from harness.paths import PEERS

# No part of the cluster may take another for dead because the harness paused it.
_PATIENCE_SECS = 7200
_TIMEOUTS_IN_SECS = [
    "nimbus.supervisor.timeout.secs",
    "nimbus.task.launch.secs",
    "nimbus.task.timeout.secs",
    "supervisor.worker.start.timeout.secs",
    "supervisor.worker.timeout.secs",
    "topology.message.timeout.secs",
    "worker.max.timeout.secs",
]
_TIMEOUTS_IN_MS = ["storm.zookeeper.connection.timeout", "storm.zookeeper.session.timeout"]

_NIMBUS_PORT = 6627
_ZOOKEEPER_PORT = 2181
# Each topology keeps its worker, paused, until the cluster ends.
_WORKER_PORTS = list(range(6700, 6800))


def create(home: Path) -> None:
    """Makes the folder, with its jars and its settings."""
    (home / "conf").mkdir(parents=True)
    (home / "logs").mkdir()
    (home / "lib").symlink_to(maven.jars("storm-daemons"))
    (home / "lib-worker").symlink_to(maven.jars("storm-worker"))
    settings = {
        "storm.local.dir": str(home / "state"),
        "storm.local.hostname": "localhost",
        "storm.log4j2.conf.dir": str(PEERS / "storm-worker" / "log4j2"),
        "storm.zookeeper.port": _ZOOKEEPER_PORT,
        "nimbus.thrift.port": _NIMBUS_PORT,
        "supervisor.slots.ports": _WORKER_PORTS,
        **dict.fromkeys(_TIMEOUTS_IN_SECS, _PATIENCE_SECS),
        **dict.fromkeys(_TIMEOUTS_IN_MS, _PATIENCE_SECS * 1000),
    }
    # JSON is also YAML.
    (home / "conf" / "storm.yaml").write_text(json.dumps(settings, indent=2))
    (home / "conf" / "zoo.cfg").write_text(
        f"dataDir={home / 'zookeeper'}\n"
        f"clientPort={_ZOOKEEPER_PORT}\n"
        "clientPortAddress=127.0.0.1\n"
        f"maxSessionTimeout={_PATIENCE_SECS * 1000}\n"
        "admin.enableServer=false\n"
    )


def java(home: Path, jars: str) -> list[str]:
    """The start of a command that runs a class from one of the installation's folders of jars."""
    properties = [f"-Dstorm.home={home}", f"-Dstorm.log.dir={home}/logs"]
    return ["java", *properties, "-cp", f"{home}/{jars}/*:{home}/conf"]


def start_script(home: Path) -> str:
    """Bash that starts the daemons, prints a line once they are up, and ends when stdin does."""
    zookeeper = [
        *("java", "-cp", f"{maven.jars('zookeeper')}/*"),
        *("org.apache.zookeeper.server.ZooKeeperServerMain", f"{home}/conf/zoo.cfg"),
    ]
    nimbus = [*java(home, "lib"), "org.apache.storm.daemon.nimbus.Nimbus"]
    supervisor = [*java(home, "lib"), "org.apache.storm.daemon.supervisor.Supervisor"]
    return f"""
        set -e
        await() {{
            until (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; do kill -0 $!; sleep 0.2; done
        }}
        cd {shlex.quote(str(home))}
        ip link set lo up
        {shlex.join(zookeeper)} >logs/zookeeper.log 2>&1 &
        await {_ZOOKEEPER_PORT}
        {shlex.join(nimbus)} >logs/nimbus.log 2>&1 &
        await {_NIMBUS_PORT}
        {shlex.join(supervisor)} >logs/supervisor.log 2>&1 &
        echo up
        read -r
    """
