"""Times the training step of examples/digits in PyTorch: peer.py DEVICE."""

import statistics
import sys
import time

import torch
from torch import nn


def microseconds_a_step(device: str) -> float:
    """The median over rounds of eager steps, with the fused Adam and a batch of 64."""
    network = nn.Sequential(
        nn.Conv2d(1, 16, 3, padding=1),
        nn.ReLU(),
        nn.Conv2d(16, 32, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(32 * 4 * 4, 10),
    ).to(device)
    adam = torch.optim.Adam(network.parameters(), fused=True)
    images = torch.rand(64, 1, 8, 8, device=device)
    labels = torch.randint(10, (64,), device=device)
    rounds, steps = [], 50
    for _ in range(9):
        start = time.perf_counter()
        for _ in range(steps):
            adam.zero_grad()
            loss = nn.functional.cross_entropy(network(images), labels)
            loss.backward()
            adam.step()
        loss.item()
        rounds.append((time.perf_counter() - start) / steps * 1e6)
    return statistics.median(rounds)


if __name__ == "__main__":
    print(f"PyTorch {torch.__version__}: {microseconds_a_step(sys.argv[1]):.0f} us a step on {sys.argv[1]}")
