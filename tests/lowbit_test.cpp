// Quantised, pruned and gathered weights as C++ uses them: their layouts, files and gradients, and what is refused.
// The smoke tester checks their products over sizes and dtypes.

#include <cmath>
#include <limits>

#include "support/support.hpp"

namespace numcore::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::array formats{WeightFormat::fp6_e3m2, WeightFormat::int8, WeightFormat::int4};

/// The first codes of a row that has `values` at these places, and zeros elsewhere.
std::vector<int> codes_of(WeightFormat format, const std::vector<int>& places, const std::vector<double>& values) {
  const Tensor row = index_put(zeros({40}), {tensor(places)}, tensor(values, {-1}, {.dtype = f32}));
  return quantize(expand_dims(row, 0), format).codes().to_vector<int>();
}

}  // namespace

TEST_CASE("codes are laid out as the manual says") {
  const std::vector<int> eights = codes_of(WeightFormat::int8, {0, 1, 2}, {127, -2.5, 3.5});
  CHECK(eights.size() == 128);
  CHECK(std::vector(eights.begin(), eights.begin() + 4) == std::vector{255, 126, 132, 128});
  const std::vector<int> fours = codes_of(WeightFormat::int4, {0, 16, 33}, {-7, 3, 1});
  CHECK(std::array{fours[0], fours[1], fours[17]} == std::array{0xB1, 0x88, 0x89});
  // 28 is 0 111 11, -0.0625 is 1 000 01, and -3 is 1 100 10.
  const std::vector<int> sixes = codes_of(WeightFormat::fp6_e3m2, {0, 1, 25}, {28, -0.0625, -3});
  CHECK(std::array{sixes[0], sixes[1], sixes[9], sixes[17]} == std::array{0x1F, 0xC1, 0x00, 0x60});

  const sparse::PrunedMatrix pruned = sparse::prune_24(tensor({{1.0, -5, 2, 3, 4, 4, 4, 0}}));
  CHECK(pruned.codes()(0, 0).item<int>() == 0b01'00'11'01);
  CHECK(content(pruned.values()(0, slice(0, 5))) == Content{f32, {5}, {-5, 3, 4, 4, 0}});
}

TEST_CASE("quantising moves a weight by at most half a step") {
  random::Generator generator(3);
  const Tensor w = random::normal(generator, {9, 200});
  const Tensor largest = max(abs(w), {.axis = 1, .keepdims = true});
  const auto error_of_format = [&](WeightFormat format) { return abs(dequantize(quantize(w, format)) - w) / 1.0001; };
  CHECK(all(error_of_format(WeightFormat::int8) <= largest / 254).item<bool>());
  CHECK(all(error_of_format(WeightFormat::int4) <= largest / 14).item<bool>());
  CHECK(all(error_of_format(WeightFormat::fp6_e3m2) <= maximum(abs(w) / 8, largest / (28 * 32))).item<bool>());
}

TEST_CASE("a row of weights that is not finite spoils its own output alone") {
  for (const WeightFormat format : formats) {
    const QuantizedMatrix w = quantize(tensor({{1, infinity}, {0, 0}, {std::nan(""), 1}}), format);
    CHECK(content(quantized_matmul(ones({2}), w)) == Content{f32, {3}, {std::nan(""), 0, std::nan("")}});
    CHECK(content(quantized_matmul(ones({2, 0}), quantize(ones({1, 0}), format))) == Content{f32, {2, 1}, {0, 0}});
    CHECK(dequantize(quantize(ones({0, 5}), format)).shape() == Shape{0, 5});
  }
}

TEST_CASE("packed weights come back from a file whole") {
  const ScratchFolder folder;
  const Tensor w = counting({3, 8}) - 9;
  for (const char* name : {"w.safetensors", "w.npz"}) {
    io::NamedTensors tensors;
    io::put(tensors, "q", quantize(w, WeightFormat::int4));
    io::put(tensors, "p", sparse::prune_24(w));
    io::save_all(folder.path(name), tensors);
    const io::Archive archive = io::open(folder.path(name));
    CHECK(content(archive.load("q.layout")) == Content{i64, {3}, {1, 2, 8}});
    CHECK(content(dequantize(io::load_quantized(archive, "q"))(2)) == Content{f32, {8}, {8, 8, 8, 10, 12, 12, 12, 14}});
    CHECK(content(sparse::to_dense(io::load_pruned(archive, "p"))(0)) ==
          Content{f32, {8}, {-9, -8, 0, 0, -5, -4, 0, 0}});
    CHECK_ERROR(io, "not a pruned matrix", io::load_pruned(archive, "q"));
  }
}

TEST_CASE("damaged weights are refused") {
  const ScratchFolder folder;
  const auto load_with = [&](const char* part, const Tensor& replacement) {
    io::NamedTensors tensors;
    io::put(tensors, "p", sparse::prune_24(ones({3, 8})));
    tensors.at(part) = replacement;
    io::save_all(folder.path("w.npz"), tensors);
    return io::load_pruned(io::open(folder.path("w.npz")), "p");
  };
  CHECK_ERROR(io, "need a later numcore", load_with("p.layout", tensor({2, 3, 8})));
  CHECK_ERROR(io, "need rows of 32 codes", load_with("p.layout", tensor({1, 3, 132})));
  CHECK_ERROR(io, "out of order", load_with("p.codes", zeros({3, 16}, {.dtype = u8})));
  CHECK_ERROR(io, "padding is not zero", load_with("p.numbers", ones({3, 64})));
  CHECK_ERROR(io, "go with numbers of [3, 64]", load_with("p.numbers", zeros({3, 4})));
}

TEST_CASE("scales may be tensors, and factors batches") {
  const Tensor a = astype(counting({2, 2, 2}), f8e4m3);
  const ScaledMatmulOptions options{.scale_a = tensor({{1}, {10}}), .scale_b = 0.5, .dtype = f16};
  CHECK(content(scaled_matmul(a, astype(eye(2), f8e5m2), options)) ==
        Content{f16, {2, 2, 2}, {0, 0.5, 10, 15, 2, 2.5, 30, 35}});
  CHECK_ERROR(dtype, "takes f8e4m3 or f8e5m2", scaled_matmul(eye(2), a));
  CHECK_ERROR(shape, "does not broadcast", scaled_matmul(a(0), a(0), {.scale_a = ones({3, 1, 1})}));
  CHECK_ERROR(shape, "scale_a of [2] does not broadcast to [2, 1]", scaled_matmul(a(0), a(0), {.scale_a = ones({2})}));
  const Tensor tiny = full({1, 1}, 0x1p-10, {.dtype = f8e5m2});
  CHECK(scaled_matmul(tiny, tiny, {.scale_a = 0x1p70, .scale_b = 0x1p70}).item<double>() == 0x1p120);
}

TEST_CASE("min-plus products find shortest paths") {
  const Tensor steps = tensor({{0, 1, 9}, {infinity, 0, 2}, {4, infinity, 0}});
  const Tensor paths = semiring_matmul(stack({steps, transpose(steps)}), steps, Semiring::min_plus);
  CHECK(content(paths(0)) == Content{f32, {3, 3}, {0, 1, 3, 6, 0, 2, 4, 5, 0}});
  CHECK(content(paths(1, 0)) == Content{f32, {3}, {0, 1, 4}});
  CHECK(content(semiring_matmul(eye(3)(slice(0, 1)), steps > 5, Semiring::or_and)) ==
        Content{bool_, {1, 3}, {0, 0, 1}});
  const Tensor none = ones({1, 0}, {.dtype = i8});
  CHECK(content(semiring_matmul(none, transpose(none), Semiring::max_plus)) == Content{i8, {1, 1}, {-128}});
}

TEST_CASE("each sum of a semiring wraps in its dtype") {
  const auto squared = [](double first, double second, DType dtype, Semiring semiring) {
    const Tensor a = astype(tensor({{std::int64_t(first), std::int64_t(second)}}), dtype);
    return semiring_matmul(a, transpose(a), semiring).item<double>();
  };
  CHECK(squared(128, 100, u8, Semiring::max_plus) == 200);
  CHECK(squared(100, 1, i8, Semiring::min_plus) == -56);
  CHECK(squared(0x1p31, 0x1p30, u32, Semiring::max_plus) == 0x1p31);
  CHECK(squared(0x1p31 - 1, 1, i32, Semiring::min_plus) == -2);
}

TEST_CASE("a scale is the rounded quotient on every backend, and keeps the weights finite") {
  random::Generator generator(5);
  const Tensor w = random::uniform(generator, {500, 1});
  for (const auto& [format, level] : {std::pair{formats[0], 28.0F}, {formats[1], 127.0F}, {formats[2], 7.0F}}) {
    std::vector<float> want = w.to_vector<float>();
    for (float& value : want) value /= level;
    CHECK(quantize(w, format).scales().to_vector<float>() == want);
    CHECK(std::isfinite(dequantize(quantize(full({1, 1}, std::numeric_limits<float>::max()), format)).item<float>()));
  }
}

TEST_CASE("packed weights may be made in a compiled function, be its arguments, and start anywhere") {
  const Tensor w = tensor({{7.0, -2, 0, 0}, {0, 14, 0, 4}});
  const auto pack = compile([](const Tensor& x) { return quantize(x, WeightFormat::int4); });
  const auto multiply = compile([](const QuantizedMatrix& q, const sparse::PrunedMatrix& p) {
    return quantized_matmul(ones({4}), q) + sparse::matmul_24(ones({4}), p);
  });
  for (const double factor : {1, 2, 4}) {
    CHECK(content(multiply(pack(w * factor), sparse::prune_24(w))) ==
          Content{f32, {2}, {5 * factor + 5, 18 * factor + 18}});
  }
  const QuantizedMatrix q = pack(w);
  const Tensor moved = reshape(pad(reshape(q.codes(), {-1}), {{1, 0}})(slice(1, {})), q.codes().shape());
  const QuantizedMatrix odd(q.format(), 4, moved, q.scales());
  CHECK(content(quantized_matmul(ones({4}, {.dtype = f16}), odd)) == Content{f16, {2}, {5, 18}});
  CHECK(content(dequantize(odd)) == content(w));
}

TEST_CASE("segments choose matrices, and their offsets are checked") {
  const Tensor w = counting({3, 1, 1}) + 1;
  CHECK(content(segment_matmul(ones({3, 1}), w, tensor({0, 2, 2, 3}))) == Content{f32, {3, 1}, {1, 1, 3}});
  for (const Tensor& offsets : {tensor({1, 2, 2, 3}), tensor({0, 2, 1, 3}), tensor({0, 1, 2, 4})}) {
    CHECK_ERROR(index, "offsets do not rise", segment_matmul(ones({3, 1}), w, offsets));
  }
  CHECK_ERROR(index, "gather_matmul", gather_matmul(ones({1, 1}), w, tensor({3})));
  const DeviceScope on_host{Device()};
  CHECK_ERROR(index, "rows, 3: offsets[2] is 1", segment_matmul(ones({3, 1}), ones({3, 1, 1}), tensor({0, 2, 1, 3})));
}

TEST_CASE("gathered and packed products have gradients") {
  const Tensors inputs{counting({3, 2}), counting({2, 1, 2}) + 1};
  const auto total = [](const Tensors& x) { return sum(gather_matmul(x[0], x[1], tensor({1, 0, -1}))); };
  const Tensors gradients = grad(total)(inputs);
  CHECK(content(gradients[0]) == Content{f32, {3, 2}, {3, 4, 1, 2, 3, 4}});
  CHECK(content(gradients[1]) == Content{f32, {2, 1, 2}, {2, 3, 4, 6}});

  const Tensor w = tensor({{7.0, -2, 0, 0}, {0, 14, 0, 4}});
  const auto through_quantized = [&](const Tensor& x) {
    return sum(quantized_matmul(x, quantize(w, WeightFormat::int4)));
  };
  const auto through_pruned = [&](const Tensor& x) { return sum(sparse::matmul_24(x, sparse::prune_24(w))); };
  CHECK(content(grad(through_quantized)(ones({4}))) == Content{f32, {4}, {7, 12, 0, 4}});
  CHECK(content(grad(through_pruned)(ones({4}))) == Content{f32, {4}, {7, 12, 0, 4}});

  const QuantizedMatrix beyond_f16 = quantize(w * 0x1p16, WeightFormat::int4);
  const auto product =
      vjp([&](const Tensor& x) { return quantized_matmul(x, beyond_f16); }, zeros({4}, {.dtype = f16}));
  const Tensor seed = full({2}, 0x1p-12, {.dtype = f16});
  CHECK(content(product.pullback(seed)) == Content{f16, {4}, {112, 192, 0, 64}});
  beyond_f16.scales() *= 2;
  CHECK_ERROR(value, "overwritten", product.pullback(seed));
}

}  // namespace numcore::test
