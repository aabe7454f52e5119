#!/usr/bin/env python3
"""Times numcore beside PyTorch, and on the CPU beside NumPy and SciPy too. Run nothing else meanwhile."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import peers
import report
import torch
from workloads import FAMILIES, Sizes, Workload


@dataclass
class Mode:
    title: str
    device: str
    vendor: str


MODES = {
    "cuda": Mode("CUDA", "cuda", "off"),
    "vendor": Mode("With vendor libraries", "cuda", "auto"),
    "vulkan": Mode("Vulkan", "vulkan", "auto"),
    "cpu": Mode("CPU", "cpu", "auto"),
}


def job_of(work: Workload, folder: Path) -> str:
    folder.mkdir()
    statements = [operand.statement(name, folder) for name, operand in work.inputs.items()]
    setup = "\n".join(["g = random.generator(0)", *statements, work.numcore_setup])
    return json.dumps({"setup": setup, "expr": work.numcore, "compile": work.compiled}) + "\n"


def numcore_seconds(numcore: Path, mode: Mode, jobs: list[str]) -> list[float]:
    print(f"Timing numcore: {mode.title}", file=sys.stderr)
    finished = subprocess.run(
        [numcore.resolve(), "bench", "--device", mode.device, "--jobs", "-"],
        input="".join(jobs),
        env=os.environ | {"NUMCORE_VENDOR": mode.vendor},
        stdout=subprocess.PIPE,
        text=True,
    )
    replies = [json.loads(line) for line in finished.stdout.splitlines()]
    if finished.returncode != 0:
        sys.exit(next((reply["message"] for reply in replies if not reply["ok"]), "numcore failed"))
    return [reply["seconds"] for reply in replies]


def measure(numcore: Path, modes: list[Mode], peer_device: str, pattern: str) -> list[report.Timing]:
    sizes = Sizes(is_gpu=peer_device != "cpu")
    listed = [(family, work) for family, workloads in FAMILIES.items() for work in workloads(sizes)]
    chosen = [(family, work) for family, work in listed if re.search(pattern, f"{family} {work.title}", re.IGNORECASE)]
    with tempfile.TemporaryDirectory() as folder:
        jobs = [job_of(work, Path(folder, str(number))) for number, (_, work) in enumerate(chosen)]
        own = [numcore_seconds(numcore, mode, jobs) for mode in modes]
    print(f"Timing PyTorch {torch.__version__} on {peer_device}", file=sys.stderr)
    theirs = [peers.fastest_seconds(work, peer_device) for _, work in chosen]
    return [
        report.Timing(family, work.title, mode.title, seconds, peer_seconds)
        for mode, times in zip(modes, own, strict=True)
        for (family, work), seconds, peer_seconds in zip(chosen, times, theirs, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numcore", type=Path, help="the numcore command")
    parser.add_argument("modes", nargs="+", choices=MODES, help="vendor is CUDA with cuBLASLt and cuSOLVER")
    parser.add_argument("--match", default="", help="a regular expression for the family and title of a workload")
    parser.add_argument("--save", type=Path, help="a JSON file for the times, which report.py reads")
    options = parser.parse_args()
    if not options.numcore.is_file():
        parser.error(f"{options.numcore} is not a file")
    if options.modes != ["cpu"] and not torch.cuda.is_available():
        parser.error("on a GPU the peer is PyTorch on CUDA, which is not available")
    warnings.simplefilter("ignore")

    timings = []
    for peer_device in ("cuda", "cpu"):
        modes = [MODES[name] for name in options.modes if (name == "cpu") == (peer_device == "cpu")]
        if modes:
            timings += measure(options.numcore, modes, peer_device, options.match)
    if not timings:
        parser.error(f"no workload matches '{options.match}'")
    if options.save:
        report.save(options.save, timings)
    print(report.markdown_of(timings))


if __name__ == "__main__":
    main()
