#!/usr/bin/env python3
"""Runs real coding agents through squeeze, against a scripted model on loopback."""

import argparse
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import task
from agents import AGENTS
from clouds import SCENARIOS as CLOUD_SCENARIOS
from guarded import SCENARIOS as GUARD_SCENARIOS
from lasting import SCENARIOS as SETUP_SCENARIOS
from model import Model, serve
from sandbox import Failure, Sandbox
from scenarios import SCENARIOS as PROXY_SCENARIOS
from scenarios import Inapplicable, Stage
from wrapped import SCENARIOS as WRAP_SCENARIOS

SCENARIOS = PROXY_SCENARIOS | GUARD_SCENARIOS | WRAP_SCENARIOS | SETUP_SCENARIOS | CLOUD_SCENARIOS

# Where programs are, under the folder of agents. `env` is an optional conda environment.
PROGRAM_FOLDERS = ("node_modules/.bin", "env/bin", "aider/bin")
ISOLATE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squeeze", type=Path, help="the binary to test")
    parser.add_argument("installed", type=Path, help="the folder that install.sh filled")
    parser.add_argument("--agent", action="append", choices=AGENTS, help="default: all")
    parser.add_argument("--scenario", action="append", choices=SCENARIOS, help="default: all")
    parser.add_argument("--keep", action="store_true", help="keep the files of passing runs too")
    parser.add_argument(
        "--no-isolation", action="store_true", help="do not enter a network namespace"
    )
    arguments = parser.parse_args()
    if not arguments.squeeze.is_file():
        parser.error(f"{arguments.squeeze} is not a file")
    return arguments


def restart_offline() -> None:
    """Runs this script again in a network namespace that has only loopback."""
    if not shutil.which(ISOLATE[0]) or subprocess.call([*ISOLATE, "true"]) != 0:
        sys.exit("cannot make a network namespace; --no-isolation runs without one")
    os.execvp(ISOLATE[0], [*ISOLATE, sys.executable, *sys.argv, "--no-isolation"])


def play(scenario: str, agent_name: str, sandbox: Sandbox) -> str:
    task.prepare(sandbox)
    agent = AGENTS[agent_name](sandbox)
    agent.prepare()
    script = functools.partial(task.next_command, sandbox)
    model = Model(script, task.ANSWER, sandbox.root / "requests.jsonl")
    with serve(model) as url:
        # The mock refuses to tunnel, which ends any other traffic that heeds these variables.
        sandbox.environment.update(HTTPS_PROXY=url, NO_PROXY="127.0.0.1,localhost")
        return SCENARIOS[scenario](Stage(sandbox, agent, model, url))


def main() -> int:
    arguments = parse_arguments()
    if not arguments.no_isolation:
        restart_offline()
    sys.path.append(str(arguments.installed.resolve() / "python"))
    programs = [arguments.installed.resolve() / it for it in PROGRAM_FOLDERS]
    failures = 0
    for scenario in arguments.scenario or SCENARIOS:
        for agent in arguments.agent or AGENTS:
            root = Path(tempfile.mkdtemp(prefix=f"squeeze-e2e-{agent}-"))
            try:
                note = play(scenario, agent, Sandbox(root, arguments.squeeze.resolve(), programs))
            except Inapplicable:
                shutil.rmtree(root)
                continue
            except Failure as failure:
                failures += 1
                print(f"FAIL  {scenario} {agent}: {failure}\n      files: {root}", flush=True)
                continue
            print(f"ok    {scenario} {agent}: {note}", flush=True)
            if arguments.keep:
                print(f"      files: {root}")
            else:
                shutil.rmtree(root)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
