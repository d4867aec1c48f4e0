"""Command lines for the peers that are libraries: adapters.py cendor|drain3 FILE."""

import sys
from pathlib import Path


def run_cendor(path: Path) -> None:
    from cendor.squeeze import compress

    # With a budget it would download a vocabulary, and take longer.
    sys.stdout.write(compress(path.read_text(errors="replace"), kind="logs")[0])


def run_drain3(path: Path) -> None:
    from drain3 import TemplateMiner

    miner = TemplateMiner()
    with path.open(errors="replace", newline="\n") as lines:
        for line in lines:
            miner.add_log_message(line.rstrip())
    for cluster in miner.drain.clusters:
        print(cluster.size, cluster.get_template())


if __name__ == "__main__":
    {"cendor": run_cendor, "drain3": run_drain3}[sys.argv[1]](Path(sys.argv[2]))
