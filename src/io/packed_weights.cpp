// Quantised and pruned weights as three named tensors each. docs/lowbit.md has the format.

#include "backend/lowbit_primitives.hpp"
#include "core/format.hpp"
#include "numcore/create.hpp"
#include "numcore/io.hpp"
#include "numcore/lowbit.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"

namespace numcore::io {
namespace {

constexpr std::int64_t version = 1;

struct Parts {
  Packing packing;
  std::int64_t inputs;
  Tensor codes;
  Tensor numbers;
};

void put_parts(NamedTensors& tensors, std::string_view name, const Parts& parts) {
  const std::array layout{version, static_cast<std::int64_t>(parts.packing), parts.inputs};
  tensors.insert_or_assign(format("{}.layout", name), tensor(layout, {-1}, {.device = Device()}));
  tensors.insert_or_assign(format("{}.codes", name), parts.codes);
  tensors.insert_or_assign(format("{}.numbers", name), parts.numbers);
}

/// `make` checks the parts, and whatever it finds wrong with them is the file's fault.
template <class Make>
auto load_parts(const Archive& archive, std::string_view name, const LoadOptions& options, bool is_pruned,
                const Make& make) {
  const std::string_view operation = is_pruned ? "load_pruned" : "load_quantized";
  const Tensor stored = archive.load(format("{}.layout", name), {.device = Device()});
  const auto layout = stored.dtype() == i64 ? stored.to_vector<std::int64_t>() : std::vector<std::int64_t>();
  if (!layout.empty() && layout[0] > version) {
    fail(ErrorKind::io, "{}: the weights '{}' have version {} of their format, and need a later numcore", operation,
         name, layout[0]);
  }
  constexpr auto pruned = static_cast<std::int64_t>(Packing::two_of_four);
  if (layout.size() != 3 || layout[0] != version || layout[1] < 0 || layout[1] > pruned ||
      (layout[1] == pruned) != is_pruned) {
    fail(ErrorKind::io, "{}: '{}' is not a {} matrix", operation, name, is_pruned ? "pruned" : "quantised");
  }
  const Parts parts{static_cast<Packing>(layout[1]), layout[2], archive.load(format("{}.codes", name), options),
                    archive.load(format("{}.numbers", name), options)};
  try {
    return make(parts);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::memory || error.kind() == ErrorKind::device) throw;
    fail(ErrorKind::io, "{}: the weights '{}' are damaged: {}", operation, name, error.what());
  }
}

}  // namespace

void put(NamedTensors& tensors, std::string_view name, const QuantizedMatrix& w) {
  put_parts(tensors, name, {static_cast<Packing>(w.format()), w.shape()[1], w.codes(), w.scales()});
}

void put(NamedTensors& tensors, std::string_view name, const sparse::PrunedMatrix& w) {
  put_parts(tensors, name, {Packing::two_of_four, w.shape()[1], w.codes(), w.values()});
}

QuantizedMatrix load_quantized(const Archive& archive, std::string_view name, const LoadOptions& options) {
  return load_parts(archive, name, options, /*is_pruned=*/false, [](const Parts& parts) {
    return QuantizedMatrix(static_cast<WeightFormat>(parts.packing), parts.inputs, parts.codes, parts.numbers);
  });
}

sparse::PrunedMatrix load_pruned(const Archive& archive, std::string_view name, const LoadOptions& options) {
  return load_parts(archive, name, options, /*is_pruned=*/true, [](const Parts& parts) {
    sparse::PrunedMatrix w(parts.inputs, parts.codes, parts.numbers);
    const auto place = [&](int i) { return right_shift(parts.codes, 2 * i) & 3; };
    if (!all((place(0) < place(1)) & (place(2) < place(3))).item<bool>())
      fail(ErrorKind::value, "two places are out of order");
    const Tensor padding = parts.numbers(slice(), slice(parts.inputs / 2, {}));
    if (any(padding).item<bool>()) fail(ErrorKind::value, "the padding is not zero");
    return w;
  });
}

}  // namespace numcore::io
