"""A small Python binding of numcore's C API, through ctypes: operations by name, and the DLPack protocol."""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int32, c_int64, c_size_t, c_ssize_t, c_void_p
from typing import Any

DLPACK_CPU, DLPACK_CUDA = 1, 2
KIND_LIST = 7

# A capsule keeps a pointer to its name, so these must never be freed.
VERSIONED, LEGACY = b"dltensor_versioned", b"dltensor"
USED = {VERSIONED: b"used_dltensor_versioned", LEGACY: b"used_dltensor"}


def python_function(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


new_capsule = python_function("PyCapsule_New", ctypes.py_object, c_void_p, c_char_p, c_void_p)
capsule_name = python_function("PyCapsule_GetName", c_char_p, ctypes.py_object)
capsule_pointer = python_function("PyCapsule_GetPointer", c_void_p, ctypes.py_object, c_char_p)
rename_capsule = python_function("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, c_char_p)


class NumcoreError(Exception):
    """Its arguments are the kind and the message."""


class TensorInfo(ctypes.Structure):
    _fields_ = [
        *((name, c_int32) for name in ("dtype", "device_kind", "device_index", "rank")),
        ("size", c_int64),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
    ]


class Library:
    def __init__(self, path: str) -> None:
        self.c = ctypes.CDLL(path)
        self.c.numcore_last_error.restype = self.c.numcore_status_name.restype = c_char_p

    def run(self, function: str, *arguments: Any) -> None:
        if status := getattr(self.c, f"numcore_{function}")(*arguments):
            raise NumcoreError(self.c.numcore_status_name(status).decode(), self.c.numcore_last_error().decode())

    def pointer_from(self, function: str, *arguments: Any) -> c_void_p:
        result = c_void_p()
        self.run(function, *arguments, byref(result))
        return result

    def make(self, function: str, *arguments: Any) -> "Value":
        return Value(self, self.pointer_from(function, *arguments))

    def value(self, item: Any) -> "Value":
        if isinstance(item, Value):
            return item
        if isinstance(item, bool):
            return self.make("make_bool", c_bool(item))
        if isinstance(item, int):
            return self.make("make_int", c_int64(item))
        if isinstance(item, float):
            return self.make("make_real", c_double(item))
        if isinstance(item, str):
            return self.make("make_string", item.encode())
        if isinstance(item, list):
            values = [self.value(each) for each in item]
            return self.make("make_list", handles_of(values), c_size_t(len(values)))
        return self.make("make_none") if item is None else self.from_dlpack(item)

    def call(self, operation: str, *positional: Any, **keywords: Any) -> Any:
        """Returns a Value, or a list of them. An array of another library is taken through DLPack."""
        values = [self.value(each) for each in (*positional, *keywords.values())]
        names = (c_char_p * len(keywords))(*(name.encode() for name in keywords))
        result = self.make(
            "call", operation.encode(), handles_of(values), c_size_t(len(values)), names, c_size_t(len(keywords))
        )
        kind, count = c_int32(), c_size_t()
        self.run("get_kind", result.handle, byref(kind))
        if kind.value != KIND_LIST:
            return result
        self.run("list_size", result.handle, byref(count))
        return [self.make("list_item", result.handle, c_size_t(i)) for i in range(count.value)]

    def from_dlpack(self, array: Any, versioned: bool = True) -> "Value":
        device_type, index = array.__dlpack_device__()
        options: dict[str, Any] = {}
        if device_type == DLPACK_CUDA:
            options["stream"] = self.pointer_from("get_cuda_stream", f"cuda:{index}".encode()).value
        try:
            capsule = array.__dlpack__(**options, **({"max_version": (1, 1)} if versioned else {}))
        except TypeError:  # A producer from before DLPack 1.0.
            capsule = array.__dlpack__(**options)
        name = capsule_name(capsule)
        managed = c_void_p(capsule_pointer(capsule, name))
        rename_capsule(capsule, USED[name])
        if name == VERSIONED:
            return self.make("from_dlpack", managed, c_bool(False))
        return self.make("from_legacy_dlpack", managed)


class Value:
    def __init__(self, library: Library, handle: c_void_p) -> None:
        self.library = library
        self.handle = handle

    def __del__(self) -> None:
        self.library.c.numcore_release(self.handle)

    def __dlpack_device__(self) -> tuple[int, int]:
        info = TensorInfo()
        self.library.run("tensor_describe", self.handle, byref(info))
        return DLPACK_CUDA if info.device_kind else DLPACK_CPU, info.device_index

    def __dlpack__(self, *, stream: int | None = None, max_version: tuple[int, int] | None = None, **_: Any) -> Any:
        """The capsule has no destructor, so it must be consumed."""
        consumer = c_ssize_t(stream or 0)
        if max_version is None or max_version[0] < 1:
            return new_capsule(self.library.pointer_from("to_legacy_dlpack", self.handle, consumer), LEGACY, None)
        return new_capsule(
            self.library.pointer_from("to_dlpack", self.handle, consumer, c_bool(False)), VERSIONED, None
        )


def handles_of(values: list[Value]) -> "ctypes.Array[c_void_p]":
    return (c_void_p * len(values))(*(value.handle for value in values))
