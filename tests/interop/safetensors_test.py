"""A file that the safetensors package writes goes through numcore, and the package reads what it writes."""

import os
import sys
import tempfile
import unittest

import numpy as np
import safetensors.numpy
from command import evaluate


class Files(unittest.TestCase):
    def test_both_ways(self) -> None:
        names = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "half", "single"]
        arrays = {name: np.arange(105).reshape(3, 5, 7).astype(name) for name in names}
        arrays |= {"mapped": np.arange(3e5), "scalar": np.array(2.5), "empty": np.zeros((0, 3))}
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            safetensors.numpy.save_file(arrays, "in.safetensors", {"format": "np"})
            inputs = [f"{name}=in.safetensors:{name}" for name in arrays]
            evaluate(", ".join(arrays), *inputs, *(f"--output=out.safetensors:{name}" for name in arrays))
            for name, got in safetensors.numpy.load_file("out.safetensors").items():
                np.testing.assert_array_equal(got, arrays.pop(name), strict=True)
        self.assertFalse(arrays)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
