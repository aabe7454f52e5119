"""Files that NumPy and SciPy write go through numcore, and they read what it writes."""

import os
import sys
import tempfile
import unittest
import zipfile

import numpy as np
import scipy.io
import scipy.sparse
from command import evaluate


class Files(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        rng = np.random.default_rng(0)
        self.x = rng.standard_normal((9, 9)) * 10.0 ** rng.integers(-200, 200, (9, 9))

    def test_npz(self) -> None:
        flags = self.x > 0
        for save in (np.savez, np.savez_compressed):
            save("in.npz", x=self.x.astype(">f8").T, flags=flags, other=np.array([None]))
            evaluate("x, f", "x=in.npz:x", "f=in.npz:flags", "-o", "out.npz:é", "-o", "out.npz")
            with zipfile.ZipFile("out.npz") as archive, np.load("out.npz") as arrays:
                self.assertIsNone(archive.testzip())
                np.testing.assert_array_equal(arrays["é"], self.x.T)
                np.testing.assert_array_equal(arrays["arr_1"], flags)

    def test_matrix_market(self) -> None:
        x, z = self.x, self.x + 1j * self.x[::-1]
        for matrix in (x[:4], x + x.T, x - x.T, z + z.conj().T, np.arange(6).reshape(2, 3)):
            scipy.io.mmwrite("in.mtx", matrix, precision=17)
            evaluate("a, a", "a=in.mtx", "-o", "out.mtx", "-o", "out.npy")
            np.testing.assert_array_equal(np.load("out.npy"), matrix)
            np.testing.assert_array_equal(scipy.io.mmread("out.mtx"), matrix)

    def test_matrix_market_coordinates(self) -> None:
        x = np.where(self.x > 0, self.x, 0)
        z = x + 1j * x[::-1]
        for matrix in (x[:4], x + x.T, x - x.T, z + z.conj().T):
            scipy.io.mmwrite("in.mtx", scipy.sparse.coo_matrix(matrix), precision=17)
            evaluate("a, sparse.to_dense(a)", "a=in.mtx", "-o", "out.mtx", "-o", "out.npy")
            np.testing.assert_array_equal(np.load("out.npy"), matrix)
            np.testing.assert_array_equal(scipy.io.mmread("out.mtx").toarray(), matrix)

    def test_delimited_text(self) -> None:
        np.savetxt("in.csv", self.x, header="by savetxt")
        evaluate("x, x", "x=in.csv", "-o", "out.csv", "-o", "out.tsv")
        np.testing.assert_array_equal(np.loadtxt("out.csv", delimiter=","), self.x)
        np.testing.assert_array_equal(np.loadtxt("out.tsv", delimiter="\t"), self.x)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
