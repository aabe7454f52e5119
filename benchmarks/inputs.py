"""The operands of a workload, each as numcore's statement and as PyTorch's tensor."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import scipy.sparse
import torch

DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "c64": torch.complex64,
    "c128": torch.complex128,
}


class Input(Protocol):
    def statement(self, name: str, folder: Path) -> str:
        """Defines `name`, from the generator `g` or from files that it writes into `folder`."""

    def tensor(self, device: str) -> torch.Tensor: ...


class Normal:
    def __init__(self, dtype: str, *shape: int) -> None:
        self.dtype = dtype
        self.shape = list(shape)

    def statement(self, name: str, folder: Path) -> str:
        part = {"c64": "f32", "c128": "f64"}.get(self.dtype)
        draw = f"random.normal(g, {self.shape}, dtype='{part or self.dtype}')"
        return f"{name} = complex({draw}, {draw})" if part else f"{name} = {draw}"

    def tensor(self, device: str) -> torch.Tensor:
        return torch.randn(self.shape, dtype=DTYPES[self.dtype], device=device)


@dataclass
class Indices:
    count: int
    bound: int

    def statement(self, name: str, folder: Path) -> str:
        return f"{name} = random.integers(g, [{self.count}], 0, {self.bound})"

    def tensor(self, device: str) -> torch.Tensor:
        return torch.randint(self.bound, [self.count], device=device)


@dataclass
class Definite:
    """A symmetric matrix whose eigenvalues lie between 1 and 5."""

    dtype: str
    order: int

    def statement(self, name: str, folder: Path) -> str:
        root = Normal(self.dtype, self.order, self.order).statement(name, folder)
        return f"{root}; {name} = {name} @ transpose({name}) / {self.order} + eye({self.order})"

    def tensor(self, device: str) -> torch.Tensor:
        root = Normal(self.dtype, self.order, self.order).tensor(device)
        return root @ root.T / self.order + torch.eye(self.order, device=device)


class Sparse:
    def matrix(self) -> scipy.sparse.csr_array:
        raise NotImplementedError

    def parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        matrix = self.matrix()
        return matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32), matrix.data

    def statement(self, name: str, folder: Path) -> str:
        parts = self.parts()
        paths = [folder / f"{name}{number}.npy" for number in range(len(parts))]
        for path, part in zip(paths, parts, strict=True):
            np.save(path, part)
        order = len(parts[0]) - 1
        loads = "".join(f"io.load('{path}'), " for path in paths)
        return f"{name} = sparse.from_csr({loads}[{order}, {order}])"

    def tensor(self, device: str) -> torch.Tensor:
        pointers, columns, values = (torch.from_numpy(part).to(device) for part in self.parts())
        return torch.sparse_csr_tensor(pointers, columns, values, [len(pointers) - 1] * 2)


@dataclass
class Poisson(Sparse):
    """The five-point matrix of a square grid."""

    side: int

    def matrix(self) -> scipy.sparse.csr_array:
        second_difference = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(self.side, self.side))
        return scipy.sparse.csr_array(scipy.sparse.kronsum(second_difference, second_difference))


@dataclass
class Skewed(Sparse):
    """Entries in random columns, in rows whose lengths follow Zipf's law."""

    order: int

    def matrix(self) -> scipy.sparse.csr_array:
        dice = np.random.default_rng(0)
        rows = np.arange(self.order).repeat(dice.zipf(1.9, self.order).clip(max=self.order // 8))
        places = (rows, dice.integers(self.order, size=len(rows)))
        return scipy.sparse.csr_array((dice.random(len(rows)), places), shape=(self.order, self.order))
