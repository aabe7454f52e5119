"""The numcore command, which lies beside the library that a test is given."""

import subprocess
import sys
from pathlib import Path


def evaluate(expression: str, *words: object) -> None:
    command = [Path(sys.argv[1]).with_name("numcore"), "eval", "--device", "cpu", expression, *words]
    subprocess.run([str(word) for word in command], check=True)
