"""numcore, PyTorch and the CUDA runtime in one process, on one GPU. Usage: torch_test.py LIBNUMCORE"""

import sys
import unittest
from ctypes import c_void_p
from pathlib import Path

import torch
from binding import Library

nc = Library(sys.argv[1])
SKIPPED = 77


def stall() -> None:
    """Holds up PyTorch's current stream for some tens of milliseconds, so that a missing wait shows."""
    torch.cuda._sleep(100_000_000)


class WithPyTorch(unittest.TestCase):
    def setUp(self) -> None:
        nc.run("use_device", b"cuda")

    def test_every_dtype_is_shared_both_ways(self) -> None:
        names = "bool int8 int16 int32 int64 uint8 float16 bfloat16 float32 float64 complex64 complex128"
        for name in [*names.split(), "float8_e4m3fn", "float8_e5m2"]:
            for versioned in (True, False):
                with self.subTest(dtype=name, versioned=versioned):
                    view = torch.arange(12, device="cuda").reshape(3, 4).to(getattr(torch, name))[1:].T
                    shared = nc.from_dlpack(view, versioned)
                    back = torch.from_dlpack(shared)
                    self.assertEqual(
                        (back.data_ptr(), back.dtype, back.stride()), (view.data_ptr(), view.dtype, view.stride())
                    )
                    expected = view.to(torch.complex64 if view.is_complex() else torch.float32)
                    converted = nc.call("astype", shared, "c64" if view.is_complex() else "f32")
                    self.assertTrue(torch.equal(torch.from_dlpack(converted), expected))

    def test_numcore_waits_for_a_producers_stream(self) -> None:
        for value in (1, 2):  # The first round also loads the kernels, which hides a race.
            with torch.cuda.stream(torch.cuda.Stream()):
                x = torch.zeros(1 << 20, device="cuda")
                stall()
                x += value
                total = nc.call("sum", x)
            self.assertEqual(torch.from_dlpack(total).item(), value << 20)

    def test_a_consumers_stream_waits_for_numcore(self) -> None:
        for value in (1.0, 2.0):
            with torch.cuda.stream(torch.cuda.Stream()):
                x = torch.zeros(1 << 20, device="cuda")
                stall()
                result = nc.call("add", x, value)
            with torch.cuda.stream(torch.cuda.Stream()):
                self.assertEqual(torch.from_dlpack(result).sum().item(), value * (1 << 20))

    def test_memory_is_not_reused_under_a_consumer(self) -> None:
        for value in (1.0, 2.0):
            with torch.cuda.stream(torch.cuda.Stream()):
                x = torch.from_dlpack(nc.call("full", [1 << 20], value))
                stall()
                total = x.sum()
                del x
                nc.call("full", [1 << 20], -1.0)
                self.assertEqual(total.item(), value * (1 << 20))

    def test_numcore_runs_on_pytorchs_stream(self) -> None:
        stream = torch.cuda.Stream()
        nc.run("use_cuda_stream", b"cuda", c_void_p(stream.cuda_stream))
        self.assertEqual(nc.pointer_from("get_cuda_stream", b"cuda").value, stream.cuda_stream)
        with torch.cuda.stream(stream):
            x = torch.zeros(1 << 20, device="cuda")
            shared = nc.from_dlpack(x)
            for value in (1, 2):
                stall()
                x += 1  # With no hand-over, only the shared stream orders this before the sum.
                self.assertEqual(torch.from_dlpack(nc.call("sum", shared)).item(), value << 20)

    def test_both_multiply_with_one_copy_of_cublas(self) -> None:
        for dtype, tolerance in ((torch.float32, 1e-3), (torch.bfloat16, 0.51)):
            a = torch.randn(1024, 1024, device="cuda").to(dtype)
            b = torch.randn(1024, 1024, device="cuda").to(dtype)
            exact = a.double() @ b.double().T
            for product in (a @ b.T, torch.from_dlpack(nc.call("matmul", a, b.T))):
                self.assertLess((product - exact).abs().max().item(), tolerance)
        mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
        self.assertEqual(len([path for path in mapped if "libcublasLt" in path]), 1)


if __name__ == "__main__":
    if not torch.cuda.is_available():
        print("skipped: PyTorch sees no GPU")
        sys.exit(SKIPPED)
    unittest.main(argv=sys.argv[:1])
