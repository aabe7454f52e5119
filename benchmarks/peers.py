"""Times PyTorch, NumPy and SciPy as `numcore bench` times numcore."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy as sp
import torch
from inputs import Sparse
from workloads import Workload

ROUND_SECONDS = 0.05
ROUNDS = 7

# numcore's f32 is exact, and it chooses its kernels by measured times.
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def conjugate_gradients(a: torch.Tensor, b: torch.Tensor, iterations: int) -> torch.Tensor:
    """PyTorch has none. This one never waits for the device."""
    x, residual, direction = torch.zeros_like(b), b.clone(), b.clone()
    energy = residual @ residual
    for _ in range(iterations):
        image = a @ direction
        step = energy / (direction @ image)
        x.addcmul_(direction, step)
        residual.addcmul_(image, step, value=-1)
        earlier, energy = energy, residual @ residual
        direction = residual.addcmul(direction, energy / earlier)
    return x


def function_of(source: str, names: dict[str, Any]) -> Callable[[], object]:
    *statements, result = source.split("; ")
    exec("def timed():" + "; ".join([*statements, f"return {result}"]), names)
    function: Callable[[], object] = names["timed"]
    return function


def median_seconds(function: Callable[[], object], device: str) -> float:
    def seconds_each(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            function()
        if device != "cpu":
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    seconds_each(4)
    calls = 1
    for _ in range(2):
        calls = max(1, round(ROUND_SECONDS / seconds_each(calls)))
    return statistics.median(seconds_each(calls) for _ in range(ROUNDS))


def fastest_seconds(work: Workload, device: str) -> float:
    """On "cpu" or "cuda"."""
    names: dict[str, Any] = {name: getattr(torch, name) for name in ("abs", "exp", "sum", "tanh")}
    names |= {"torch": torch, "F": torch.nn.functional, "conjugate_gradients": conjugate_gradients, "device": device}
    names |= {name: operand.tensor(device) for name, operand in work.inputs.items()}
    exec(work.torch_setup, names)
    peers = [function_of(work.torch, names)]
    if work.compiled:
        torch.compiler.reset()
        modes = ["default"] if device == "cpu" else ["default", "reduce-overhead"]  # That one replays a graph.
        peers += [torch.compile(peers[0], mode=mode) for mode in modes]
    if work.numpy and device == "cpu":
        arrays = {name: x.matrix() if isinstance(x, Sparse) else names[name].numpy() for name, x in work.inputs.items()}
        peers.append(function_of(work.numpy, {"np": np, "sp": sp, **arrays}))
    seconds = min(median_seconds(peer, device) for peer in peers)
    for name in work.inputs:
        del names[name]  # The peers refer to these names, and would keep the tensors until a collection.
    torch.cuda.empty_cache()
    return seconds
