"""What is timed, family by family. docs/performance.md explains the sizes."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from inputs import Definite, Indices, Input, Normal, Poisson, Skewed


@dataclass
class Workload:
    label: str  # In Markdown, where {} stands for numcore's expression.
    inputs: Mapping[str, Input]
    numcore: str
    torch: str
    numpy: str = ""  # A second peer, on the CPU.
    numcore_setup: str = ""
    torch_setup: str = ""
    compiled: bool = False

    @property
    def title(self) -> str:
        return self.label.replace("{}", f"`{self.numcore}`")


class Sizes:
    def __init__(self, is_gpu: bool) -> None:
        self.is_gpu = is_gpu
        self.n = 8192 if is_gpu else 2048
        self.narrow = "bf16" if is_gpu else "f32"
        self.images = 32 if is_gpu else 2
        self.matrix = Normal("f32", self.n, self.n)
        self.vector = Normal("f32", self.n * self.n // 4)
        self.narrow_matrix = Normal(self.narrow, self.n, self.n)
        self.narrow_row = Normal(self.narrow, self.n)


def same(label: str, inputs: Mapping[str, Input], expression: str) -> Workload:
    """For an expression that all of them write alike."""
    return Workload(label, inputs, expression, expression, expression)


def pair(dtype: str, *shape: int) -> dict[str, Input]:
    return {name: Normal(dtype, *shape) for name in "ab"}


def memory_bound(s: Sizes) -> Iterator[Workload]:
    a, both, n = {"a": s.matrix}, pair("f32", s.n, s.n), s.n
    yield same("{}", both, "a + b")
    yield same("{}, narrow", {"a": s.narrow_matrix, "row": s.narrow_row}, "a + row")
    yield Workload("{}", a, "tanh(a)", "a.tanh()", "np.tanh(a)")
    yield Workload("{}", a, "astype(a, 'f16')", "a.half()", "a.astype(np.float16)")
    yield Workload("{}", a, "contiguous(transpose(a))", "a.T.contiguous()", "a.T.copy()")
    yield Workload("{}", both, "concat([a, b], axis=1)", "torch.cat([a, b], 1)", "np.concatenate([a, b], 1)")
    yield Workload("{}", a, "sum(a)", "a.sum()", "a.sum()")
    for name, axis in (("sum", 1), ("sum", 0), ("argmax", 1)):
        yield Workload("{}", a, f"{name}(a, axis={axis})", f"a.{name}({axis})", f"a.{name}({axis})")
    yield Workload("{}", a, "var(a, axis=1)", "a.var(1, correction=0)", "a.var(1)")
    yield Workload("{}", {"v": s.vector}, "cumsum(v)", "v.cumsum(0)", "v.cumsum()")
    for name, peer in (("uniform", "rand"), ("normal", "randn")):
        draw = f"torch.{peer}({n}, {n}, device=device)"
        yield Workload(f"`random.{name}(g, [n, n])`", {}, f"random.{name}(g, [{n}, {n}])", draw)


def tiny(s: Sizes) -> Iterator[Workload]:
    yield same("{}, 64 elements", pair("f32", 64), "a + b")
    yield Workload("{}, 64 elements", pair("f32", 64), "sum(a)", "a.sum()", "a.sum()")
    yield same("{}, 32 by 32", pair("f32", 32, 32), "a @ b")


def products(s: Sizes) -> Iterator[Workload]:
    half, batch = s.n // 2, 4 * s.images
    yield same("{}, side n/2", pair("f32", half, half), "a @ b")
    yield same("{}, side n/2, `f64`", pair("f64", half, half), "a @ b")
    yield same("{}, narrow", pair(s.narrow, s.n, s.n), "a @ b")
    yield Workload("{}, side n/2, narrow", pair(s.narrow, half, half), "a @ transpose(b)", "a @ b.T", "a @ b.T")
    yield same("{}, side 1000, narrow", pair(s.narrow, 1000, 1000), "a @ b")
    stacks = {"a": Normal(s.narrow, batch, 512, 128), "b": Normal(s.narrow, batch, 128, 512)}
    yield same("A batch of [512, 128] by [128, 512], narrow", stacks, "a @ b")
    yield same("{}, narrow", {"a": s.narrow_matrix, "row": s.narrow_row}, "a @ row")
    rows = {"x": Normal(s.narrow, 16, s.n), "a": s.narrow_matrix}
    yield Workload("{}, 16 rows, narrow", rows, "x @ transpose(a)", "x @ a.T", "x @ a.T")


def indexing(s: Sizes) -> Iterator[Workload]:
    v = {"v": s.vector}
    yield Workload("{}", v, "sort(v)", "v.sort()", "np.sort(v)")
    yield Workload("{}, n/4 rows of 4096", {"a": Normal("f32", s.n // 4, 4096)}, "argsort(a)", "a.argsort(stable=True)")
    scores = {"a": Normal("f32", 8 * s.images, 131072)}
    yield Workload("{}, 256 rows of 131,072, or 16 on the CPU", scores, "topk(a, 50)", "a.topk(50)")
    rows: dict[str, Input] = {"a": s.matrix, "i": Indices(s.n, s.n)}
    yield Workload("{}, n rows", rows, "take(a, i, axis=0)", "a.index_select(0, i)", "a[i]")
    bins: dict[str, Input] = {"a": Normal("f32", 100_000), "i": Indices(s.n * s.n // 4, 100_000), **v}
    yield Workload("{}, sums into 100,000", bins, "scatter_reduce(a, i, v, 0)", "a.scatter_add(0, i, v)")
    yield Workload("{}", v, "masked_select(v, v > 0)", "v[v > 0]", "v[v > 0]")


def networks(s: Sizes) -> Iterator[Workload]:
    rows = {"a": s.narrow_matrix, "b": s.narrow_matrix, "w": s.narrow_row}
    yield Workload("{}", rows, "nn.softmax(a)", "a.softmax(-1)")
    yield Workload("{}", rows, "nn.layer_norm(a, w, w)", "F.layer_norm(a, w.shape, w, w)")
    yield Workload("{}", rows, "nn.add_rms_norm(a, b, w)", "F.rms_norm(a + b, w.shape, w)")
    yield Workload("{}", rows, "nn.gated(a, b, 'silu')", "F.silu(a) * b")
    layer = {**pair(s.narrow, s.n // 2, s.n // 2), "c": Normal(s.narrow, s.n // 2)}
    yield Workload("{}, side n/2", layer, "nn.linear(a, b, c, activation='gelu')", "F.gelu(F.linear(a, b, c))")
    for label, dtype, groups in (
        ("`nn.conv2d`, 3 by 3, 128 channels of 56 by 56", s.narrow, 1),
        ("The same, depthwise in `f32`", "f32", 128),
    ):
        images = {"x": Normal(dtype, s.images, 128, 56, 56), "w": Normal(dtype, 128, 128 // groups, 3, 3)}
        call = f"conv2d(x, w, padding=1, groups={groups})"
        yield Workload(label, images, f"nn.{call}", f"F.{call}")
    yield Workload(
        "Causal `nn.attention`, [16, 8, 2048, 64], or [1, 8, 512, 64] on the CPU",
        {name: Normal(s.narrow, s.images // 2, 8, s.n // 4, 64) for name in "qkv"},
        "nn.attention(q, k, v, causal=True)",
        "F.scaled_dot_product_attention(q, k, v, is_causal=True)",
    )


def compiled(s: Sizes) -> Iterator[Workload]:
    both = pair("f32", s.n, s.n)
    stencil = "(a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2]) * 0.25"
    for label, inputs, expression in (
        ("{}", both, "tanh(a * b + 1) * exp(-a * a) - b"),
        ("{}", both, "d = a - b; sum(d * d * abs(a), axis=1)"),
        ("The mean of each element's four neighbours", both, stencil),
        ("`x = tanh(x @ b) + a` 20 times, 64 by 64", pair("f32", 64, 64), f"x = a; {'x = tanh(x @ b) + a; ' * 20}x"),
    ):
        yield Workload(label, inputs, expression, expression, compiled=True)


def science(s: Sizes) -> Iterator[Workload]:
    v, doubles = {"v": s.vector}, {"v": Normal("f64", *s.vector.shape)}
    yield Workload("{}", v, "special.gammaln(v)", "v.lgamma()", "sp.special.gammaln(v)")
    yield Workload("{}, `f64`", doubles, "special.j0(v)", "torch.special.bessel_j0(v)", "sp.special.j0(v)")
    draws = f"random.gamma(g, {s.vector.shape}, 2.5)"
    yield Workload("`random.gamma`, n²/4 draws", v, draws, "torch._standard_gamma(v)", torch_setup="v.fill_(2.5)")
    rows = {"a": Normal("f32", s.n // 4, 4097)}
    yield Workload("{}, n/4 rows of 4097", rows, "median(a, axis=1)", "a.median(1)", "np.median(a, 1)")
    points = {"a": Normal("f32", s.n // 4, 128)}
    call = "distance.cdist(a, a, 'cityblock')"
    yield Workload("{}, n/4 points of 128", points, call, "torch.cdist(a, a, 1)", f"sp.spatial.{call}")


def transforms(s: Sizes) -> Iterator[Workload]:
    for label, name, operand in (
        ("{}, n rows of 4096, `c64`", "fft", Normal("c64", s.n, 4096)),
        ("The same, rows of 1000", "fft", Normal("c64", s.n, 1000)),
        ("The same, n/8 rows of 4099, a prime", "fft", Normal("c64", s.n // 8, 4099)),
        ("{}, `c128`", "fft", Normal("c128", *s.vector.shape)),
        ("{}", "rfft2", s.matrix),
    ):
        x = "v" if len(operand.shape) == 1 else "a"
        call = f"fft.{name}({x}"
        yield Workload(label, {x: operand}, f"{call})", f"torch.{call})", f"sp.{call}, workers=-1)")


def linear_algebra(s: Sizes) -> Iterator[Workload]:
    half, quarter = s.n // 2, s.n // 4
    rows: list[tuple[str, dict[str, Input], str]] = [
        ("{}, order n/2, `f64`", {"a": Normal("f64", half, half), "b": Normal("f64", half, 8)}, "solve(a, b)"),
        ("{}, order n/2", {"a": Definite("f32", half)}, "cholesky(a)"),
        ("{}, order n/4", {"a": Normal("f32", quarter, quarter)}, "qr(a)"),
        ("{}, order n/4, `f64`", {"a": Definite("f64", quarter)}, "eigh(a)"),
        ("{}, order n/4", {"a": Normal("f32", quarter, quarter)}, "svd(a)"),
        ("{}, 2n of order 16", {"a": Normal("f32", 2 * s.n, 16, 16)}, "inv(a)"),
        ("{}, 2n of order 8", {"a": Normal("f32", 2 * s.n, 8, 8)}, "svd(a)"),
    ]
    for label, inputs, call in rows:
        # Like numcore's, these forms do not wait to learn whether the matrix was singular.
        unchecked = re.sub("^(solve|cholesky|inv)", r"\1_ex", call)
        yield Workload(label, inputs, f"linalg.{call}", f"torch.linalg.{unchecked}", f"np.linalg.{call}")


def sparse(s: Sizes) -> Iterator[Workload]:
    side, smaller = s.n // 4, Poisson(s.n // 8)
    yield same("Poisson of side n/4 by a vector", {"a": Poisson(side), "x": Normal("f64", side**2)}, "a @ x")
    skewed: dict[str, Input] = {"a": Skewed(64 * s.n), "x": Normal("f64", 64 * s.n)}
    yield same("64n rows with lengths by Zipf's law, by a vector", skewed, "a @ x")
    yield same("Poisson of side n/8 by 32 columns", {"a": smaller, "x": Normal("f64", smaller.side**2, 32)}, "a @ x")
    yield same("That matrix squared", {"a": smaller}, "a @ a")
    yield Workload(
        "100 iterations of `sparse.cg` on it",
        {"a": smaller, "b": Normal("f64", smaller.side**2)},
        "sparse.cg(a, b, rtol=0, max_iterations=100)",
        "conjugate_gradients(a, b, 100)",
        "sp.sparse.linalg.cg(a, b, rtol=0, maxiter=100)",
    )


def low_bit(s: Sizes) -> Iterator[Workload]:
    if not s.is_gpu:
        return
    yield Workload(
        "{} of `f8e4m3`",
        pair("bf16", s.n, s.n),
        "scaled_matmul(a, b, dtype='bf16')",
        "torch._scaled_mm(a, b, unit, unit, out_dtype=torch.bfloat16)",
        numcore_setup="a = astype(a, 'f8e4m3'); b = transpose(astype(b, 'f8e4m3'))",
        torch_setup="f8 = torch.float8_e4m3fn; a, b, unit = a.to(f8), b.to(f8).T, torch.ones((), device=device)",
    )
    for weights in ("fp6_e3m2", "int4"):
        yield Workload(
            f"{{}}, 8 rows of `f16` by [3n, n] in `{weights}`, against `f16` weights",
            {"x": Normal("f16", 8, s.n), "w": Normal("f16", 3 * s.n, s.n)},
            "quantized_matmul(x, w)",
            "x @ w.T",
            numcore_setup=f"w = quantize(w, '{weights}')",
        )
    adapters = {"down": Normal("f16", 64, 16, 4096), "up": Normal("f16", 64, 4096, 16)}
    yield Workload(
        "Two `gather_matmul`: 256 rows of 4096, each by one of 64 adapters of rank 16",
        {"x": Normal("f16", 256, 4096), "i": Indices(256, 64), **adapters},
        "gather_matmul(gather_matmul(x, down, i), up, i)",
        "up[i] @ (down[i] @ x[..., None])",
    )


FAMILIES: dict[str, Callable[[Sizes], Iterator[Workload]]] = {
    "Memory-bound operations": memory_bound,
    "Tiny tensors": tiny,
    "Matrix products": products,
    "Low-bit weights": low_bit,
    "Indexing and sorting": indexing,
    "Neural networks": networks,
    "Compiled functions": compiled,
    "Scientific functions": science,
    "Fourier transforms": transforms,
    "Dense linear algebra": linear_algebra,
    "Sparse matrices": sparse,
}
