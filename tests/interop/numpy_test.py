"""numcore and NumPy in one process, through the C API and DLPack. Usage: numpy_test.py LIBNUMCORE"""

import sys
import unittest
import weakref

import numpy as np
from binding import Library, NumcoreError

nc = Library(sys.argv[1])
nc.run("use_device", b"cpu")
HAS_DLPACK_1 = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


class WithNumPy(unittest.TestCase):
    def test_every_dtype_and_layout_is_shared_both_ways(self) -> None:
        for dtype in "bhiqBHIQefdFD" + ("?" if HAS_DLPACK_1 else ""):
            whole = np.arange(24).reshape(4, 6).astype(dtype)
            for view in (whole, whole.T, whole[1:, ::2], whole[::-1, 3], whole[2, 2, ...]):
                for versioned in (True, False):
                    with self.subTest(dtype=dtype, strides=view.strides, versioned=versioned):
                        back = np.from_dlpack(nc.from_dlpack(view, versioned))
                        self.assertEqual(back.__array_interface__["data"][0], view.__array_interface__["data"][0])
                        self.assertEqual((back.dtype, back.strides), (view.dtype, view.strides))
                        np.testing.assert_array_equal(back, view)

    def test_operations_agree_with_numpy(self) -> None:
        a = np.random.default_rng(0).normal(size=(5, 8))
        np.testing.assert_allclose(np.from_dlpack(nc.call("matmul", a, a[::-1].T)), a @ a[::-1].T, atol=1e-14)
        total = nc.call("sum", a, axis=[1], keepdims=True)
        np.testing.assert_allclose(np.from_dlpack(total), a.sum(axis=1, keepdims=True), atol=1e-14)
        for got, expected in zip(nc.call("split", a, 2, axis=1), np.split(a, 2, axis=1), strict=True):
            np.testing.assert_array_equal(np.from_dlpack(got), expected)
        self.assertEqual(np.from_dlpack(nc.call("exp", np.empty((0, 3)))).shape, (0, 3))

    def test_a_write_shows_on_the_other_side(self) -> None:
        a = np.zeros(4)
        shared = nc.from_dlpack(a)
        a[2] = 5
        self.assertEqual(np.from_dlpack(nc.call("sum", shared)), 5)

    def test_an_array_lives_as_long_as_its_views(self) -> None:
        a = np.ones(4)
        alive = weakref.ref(a)
        back = np.from_dlpack(nc.call("flip", a))
        del a
        self.assertIsNotNone(alive())
        del back
        self.assertIsNone(alive())

    @unittest.skipUnless(HAS_DLPACK_1, "NumPy has read-only DLPack tensors from 2.1 on")
    def test_read_only_arrays_stay_so(self) -> None:
        a = np.arange(4.0)
        a.flags.writeable = False
        self.assertFalse(np.shares_memory(np.from_dlpack(nc.from_dlpack(a)), a))
        self.assertFalse(np.from_dlpack(nc.call("broadcast_to", a, [2, 4])).flags.writeable)

    def test_an_error_has_a_kind_and_a_message(self) -> None:
        with self.assertRaisesRegex(NumcoreError, r"'shape', 'add: .*\[2\] and \[3\]"):
            nc.call("add", np.ones(2), np.ones(3))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
