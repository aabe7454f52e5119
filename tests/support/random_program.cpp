// Every number is whole, and small enough that no order of a sum and no fused multiply-add can change a result.

#include "support/random_program.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <sstream>

#include "numcore/numcore.hpp"

namespace numcore::test {
namespace {

void require(bool condition) {
  if (!condition) throw Undecided();
}

bool is_exact(DType dtype) { return dtype == bool_ || is_integer(dtype); }
Exact truth(bool condition) { return {condition ? 1 : 0}; }
Whole magnitude(const Exact& x) { return std::max(x.re, -x.re) + std::max(x.im, -x.im); }

/// An operand of arithmetic in `dtype`, which must hold it.
Exact operand(const Exact& x, DType dtype) {
  require(in_dtype(x, dtype) == x && (is_exact(dtype) || magnitude(x) < 4096));
  return x;
}

Exact total(const std::vector<Exact>& terms, DType dtype) {
  Whole bound = 0;
  if (!is_exact(dtype)) {
    for (const Exact& term : terms) bound += magnitude(term);
  }
  require(bound < 1 << 24);
  return std::accumulate(terms.begin(), terms.end(), Exact{});
}

DType dtype_of_sum(DType dtype) { return is_unsigned_integer(dtype) ? u64 : is_exact(dtype) ? i64 : dtype; }

Coordinates with(Coordinates list, int axis, std::int64_t value) {
  list[axis] = value;
  return list;
}

/// The elements along an axis through `at`.
std::vector<Exact> line_of(const PlainTensor& x, const Coordinates& at, int axis) {
  std::vector<Exact> line;
  for (std::int64_t i = 0; i < x.shape()[axis]; ++i) line.push_back(x[with(at, axis, i)]);
  return line;
}

struct Binary {
  enum class Takes : std::uint8_t { any, numbers, ordered, integers };

  const char* name;
  Tensor (*call)(const Operand&, const Operand&);
  Exact (*plain)(const Exact&, const Exact&);
  Takes takes;
  bool compares = false;
};

Exact floored_quotient(const Exact& a, const Exact& b) {
  if (b.re == 0) return {};
  return {a.re / b.re - (a.re % b.re != 0 && (a.re < 0) != (b.re < 0) ? 1 : 0)};
}

using Number = const Exact&;
constexpr std::array binaries{
    Binary{"add", add, [](Number a, Number b) { return a + b; }, Binary::Takes::numbers},
    Binary{"subtract", subtract, [](Number a, Number b) { return a - b; }, Binary::Takes::numbers},
    Binary{"multiply", multiply, [](Number a, Number b) { return a * b; }, Binary::Takes::numbers},
    Binary{"maximum", maximum, [](Number a, Number b) { return a.re < b.re ? b : a; }, Binary::Takes::ordered},
    Binary{"less", less, [](Number a, Number b) { return truth(a.re < b.re); }, Binary::Takes::ordered, true},
    Binary{"equal", equal, [](Number a, Number b) { return truth(a == b); }, Binary::Takes::any, true},
    Binary{"bitwise_xor", bitwise_xor, [](Number a, Number b) { return Exact{a.re ^ b.re}; }, Binary::Takes::integers},
    Binary{"floor_divide", floor_divide, floored_quotient, Binary::Takes::integers},
};

class Writer {
 public:
  Writer(RandomProgram& program, std::uint64_t seed, const std::vector<DType>& dtypes)
      : program_(program), dice_(seed), dtypes_(dtypes) {}

  void add_inputs() {
    constexpr std::array extents{1, 2, 3, 3, 4, 5, 8, 17, 33, 64, 300, 0};
    const Coordinates sides{pick(extents), pick(extents), 1 + below(4)};
    const DType favourite = pick(dtypes_);
    while (program_.inputs.size() < 3) {
      Coordinates shape(below(4));
      for (std::int64_t& extent : shape) extent = pick(sides);
      const DType dtype = below(2) == 0 ? favourite : pick(dtypes_);
      const std::int64_t least = is_unsigned_integer(dtype) || dtype == bool_ ? 0 : -9;
      try {
        program_.inputs.emplace_back(dtype, shape, [&](const Coordinates&) {
          return Exact{least + below(dtype == bool_ ? 2 : 19), is_complex(dtype) ? below(7) - 3 : 0};
        });
        note(program_.inputs.back().clone(), "input");
      } catch (const Undecided&) {
        // It was too large.
      }
    }
  }

  void add_step() {
    constexpr std::array kinds{&Writer::add_slice,   &Writer::add_swap,   &Writer::add_broadcast, &Writer::add_reshape,
                               &Writer::add_cast,    &Writer::add_binary, &Writer::add_binary,    &Writer::add_binary,
                               &Writer::add_scaling, &Writer::add_where,  &Writer::add_sum,       &Writer::add_argmax,
                               &Writer::add_cumsum,  &Writer::add_sort,   &Writer::add_concat,    &Writer::add_product,
                               &Writer::add_write};
    for (;;) {
      try {
        return (this->*pick(kinds))();
      } catch (const Undecided&) {
        // Another draw will do.
      }
    }
  }

  std::int64_t below(std::size_t bound) { return static_cast<std::int64_t>(dice_() % bound); }

 private:
  struct Value {
    std::size_t number;
    PlainTensor plain;

    friend std::ostream& operator<<(std::ostream& stream, const Value& x) { return stream << 'v' << x.number; }
  };

  template <class Range>
  typename Range::value_type pick(const Range& choices) {
    return choices[below(choices.size())];
  }

  /// Often the last one, which makes chains that can be fused.
  Value any_value() {
    const std::size_t count = program_.values.size();
    const std::size_t number = below(2) == 0 ? count - 1 : below(count);
    return {number, program_.values[number]};
  }

  int any_axis(const Value& x) {
    require(x.plain.rank() > 0);
    return static_cast<int>(below(x.plain.rank()));
  }

  DType common_dtype(const Value& a, const Value& b) const {
    const DType dtype = promoted(a.plain.dtype(), b.plain.dtype());
    require(std::ranges::count(dtypes_, dtype) > 0);
    return dtype;
  }

  template <class... Words>
  void note(const PlainTensor& result, const Words&... words) {
    std::ostringstream line;
    line << 'v' << program_.values.size() << ' ' << result.dtype() << Shape(result.shape()) << " =";
    ((line << ' ' << words), ...);
    program_.text += line.str() + '\n';
    program_.values.push_back(result);
  }

  template <class... Words>
  void emit(const PlainTensor& result, const RandomProgram::Step& step, const Words&... words) {
    note(result, words...);
    program_.steps.push_back(step);
  }

  void add_slice() {
    const Value x = any_value();
    const int axis = any_axis(x);
    const std::int64_t extent = x.plain.shape()[axis];
    require(extent > 0);
    const std::int64_t step = pick(std::array{1, -1, 2, -3});
    const std::int64_t skipped = below(std::min<std::int64_t>(extent, 3));
    const std::int64_t start = step > 0 ? skipped : extent - 1 - skipped;
    const std::int64_t count = (extent - skipped - 1) / std::abs(step) + 1;
    std::vector<Subscript> subscripts(axis, slice());
    subscripts.emplace_back(slice(start, {}, step));
    const auto source = [&](const Coordinates& at) { return with(at, axis, start + at[axis] * step); };
    emit(
        x.plain.view(with(x.plain.shape(), axis, count), source),
        [=](const Tensors& v) { return v[x.number].view(subscripts); }, x, "on axis", axis, "from", start, "by", step);
  }

  void add_swap() {
    const Value x = any_value();
    const int first = any_axis(x);
    const int second = any_axis(x);
    const auto swapped = [&](Coordinates at) {
      std::swap(at[first], at[second]);
      return at;
    };
    emit(
        x.plain.view(swapped(x.plain.shape()), swapped),
        [=](const Tensors& v) { return swapaxes(v[x.number], first, second); }, "swapaxes", x, first, second);
  }

  void add_broadcast() {
    const Value x = any_value();
    const Coordinates shape = broadcast_shape(x.plain.shape(), any_value().plain.shape());
    require(shape != x.plain.shape() && std::ranges::count(shape, 0) == 0);
    emit(
        x.plain.view(shape, std::identity()), [=](const Tensors& v) { return broadcast_to(v[x.number], shape); },
        "broadcast_to", x);
  }

  /// It is cloned, since whether it is a view depends on strides.
  void add_reshape() {
    const Value x = any_value();
    const Coordinates shape(x.plain.shape().rbegin(), x.plain.shape().rend());
    const std::vector<Exact> elements = x.plain.elements();
    auto next = elements.begin();
    emit(
        {x.plain.dtype(), shape, [&](const Coordinates&) { return *next++; }},
        [=](const Tensors& v) { return reshape(v[x.number], shape).clone(); }, "reshape", x);
  }

  /// Floats saturate where integers wrap, so only those that fit are taken.
  static PlainTensor converted(const PlainTensor& x, DType dtype) {
    require(!is_complex(x.dtype()) || is_complex(dtype) || dtype == bool_);
    const bool saturates = !is_exact(x.dtype()) && is_integer(dtype);
    return {dtype, x.shape(), [&](const Coordinates& at) { return saturates ? operand(x[at], dtype) : x[at]; }};
  }

  void add_cast() {
    const Value x = any_value();
    const DType dtype = pick(dtypes_);
    emit(
        converted(x.plain, dtype), [=](const Tensors& v) { return astype(v[x.number], dtype); }, "astype", x);
  }

  void add_binary() {
    using enum Binary::Takes;
    const Value a = any_value();
    const Value b = any_value();
    const Binary binary = pick(binaries);
    const DType dtype = common_dtype(a, b);
    require(binary.takes == numbers   ? dtype != bool_
            : binary.takes == ordered ? !is_complex(dtype)
                                      : binary.takes == any || is_integer(dtype));
    const auto element = [&](const Coordinates& at) {
      return binary.plain(operand(a.plain[at], dtype), operand(b.plain[at], dtype));
    };
    emit(
        {binary.compares ? bool_ : dtype, broadcast_shape(a.plain.shape(), b.plain.shape()), element},
        [=](const Tensors& v) { return binary.call(v[a.number], v[b.number]); }, binary.name, a, b);
  }

  void add_scaling() {
    const Value x = any_value();
    const std::int64_t factor = pick(std::array{2, 3, 7, 112});
    const DType dtype = x.plain.dtype() == bool_ ? i64 : x.plain.dtype();
    emit(
        {dtype, x.plain.shape(), [&](const Coordinates& at) { return x.plain[at] * Exact{factor}; }},
        [=](const Tensors& v) { return v[x.number] * factor; }, x, '*', factor);
  }

  void add_where() {
    const Value condition = any_value();
    const Value a = any_value();
    const Value b = any_value();
    const DType dtype = common_dtype(a, b);
    const auto element = [&](const Coordinates& at) {
      return operand(condition.plain[at] == Exact{} ? b.plain[at] : a.plain[at], dtype);
    };
    emit(
        {dtype, broadcast_shape(condition.plain.shape(), broadcast_shape(a.plain.shape(), b.plain.shape())), element},
        [=](const Tensors& v) { return where(v[condition.number], v[a.number], v[b.number]); }, "where", condition, a,
        b);
  }

  void add_sum() {
    const Value x = any_value();
    const int axis = any_axis(x);
    const DType dtype = dtype_of_sum(x.plain.dtype());
    const auto element = [&](const Coordinates& at) { return total(line_of(x.plain, at, axis), dtype); };
    emit(
        {dtype, with(x.plain.shape(), axis, 1), element},
        [=](const Tensors& v) { return sum(v[x.number], {.axis = axis, .keepdims = true}); }, "sum", x, axis);
  }

  void add_argmax() {
    const Value x = any_value();
    const int axis = any_axis(x);
    require(!is_complex(x.plain.dtype()) && x.plain.shape()[axis] > 0);
    const auto element = [&](const Coordinates& at) {
      const std::vector<Exact> line = line_of(x.plain, at, axis);
      return Exact{std::ranges::max_element(line, {}, &Exact::re) - line.begin()};
    };
    emit(
        {i64, with(x.plain.shape(), axis, 1), element},
        [=](const Tensors& v) { return argmax(v[x.number], {.axis = axis, .keepdims = true}); }, "argmax", x, axis);
  }

  /// For a step that takes a whole line to find each element.
  static void require_short_lines(const PlainTensor& x, int axis) {
    require(std::ssize(x.elements()) * x.shape()[axis] < 100'000);
  }

  void add_cumsum() {
    const Value x = any_value();
    const int axis = any_axis(x);
    require_short_lines(x.plain, axis);
    const DType dtype = dtype_of_sum(x.plain.dtype());
    const auto element = [&](const Coordinates& at) {
      std::vector<Exact> line = line_of(x.plain, at, axis);
      line.resize(at[axis] + 1);
      return total(line, dtype);
    };
    emit(
        {dtype, x.plain.shape(), element}, [=](const Tensors& v) { return cumsum(v[x.number], {.axis = axis}); },
        "cumsum", x, axis);
  }

  void add_sort() {
    const Value x = any_value();
    const int axis = any_axis(x);
    require(!is_complex(x.plain.dtype()));
    require_short_lines(x.plain, axis);
    const auto element = [&](const Coordinates& at) {
      std::vector<Exact> line = line_of(x.plain, at, axis);
      std::ranges::nth_element(line, line.begin() + at[axis], {}, &Exact::re);
      return line[at[axis]];
    };
    emit(
        {x.plain.dtype(), x.plain.shape(), element},
        [=](const Tensors& v) { return sort(v[x.number], {.axis = axis}); }, "sort", x, axis);
  }

  void add_concat() {
    const Value a = any_value();
    const Value b = any_value();
    const int axis = any_axis(a);
    require(a.plain.rank() == b.plain.rank() && with(a.plain.shape(), axis, 0) == with(b.plain.shape(), axis, 0));
    const DType dtype = common_dtype(a, b);
    const std::int64_t seam = a.plain.shape()[axis];
    const auto element = [&](const Coordinates& at) {
      return operand(at[axis] < seam ? a.plain[at] : b.plain[with(at, axis, at[axis] - seam)], dtype);
    };
    emit(
        {dtype, with(a.plain.shape(), axis, seam + b.plain.shape()[axis]), element},
        [=](const Tensors& v) {
          return concat({v[a.number], v[b.number]}, {.axis = axis});
        },
        "concat", a, b, axis);
  }

  /// Of a matrix, or a batch of them, and the transpose of a matrix.
  void add_product() {
    const Value a = any_value();
    const Value b = any_value();
    require(a.plain.rank() >= 2 && b.plain.rank() == 2 && a.plain.shape().back() == b.plain.shape().back());
    require_short_lines(a.plain, a.plain.rank() - 1);
    const DType common = common_dtype(a, b);
    require(common != bool_ && (common != i8 || a.plain.dtype() == b.plain.dtype()));
    const DType dtype = common == i8 ? i32 : common;
    const int last = a.plain.rank() - 1;
    const auto element = [&](const Coordinates& at) {
      std::vector<Exact> terms = line_of(a.plain, at, last);
      for (std::int64_t k = 0; k < std::ssize(terms); ++k) {
        terms[k] = operand(terms[k], dtype) * operand(b.plain[{at[last], k}], dtype);
      }
      return total(terms, dtype);
    };
    emit(
        {dtype, with(a.plain.shape(), last, b.plain.shape()[0]), element},
        [=](const Tensors& v) { return matmul(v[a.number], transpose(v[b.number])); }, a, "@ transpose", b);
  }

  void add_write() {
    const Value target = any_value();
    const Value source = any_value();
    require(!target.plain.repeats_elements() &&
            broadcast_shape(target.plain.shape(), source.plain.shape()) == target.plain.shape());
    target.plain.assign(converted(source.plain, target.plain.dtype()));
    emit(
        target.plain, [=](const Tensors& v) { return v[target.number].assign(v[source.number]); }, target, "assign",
        source);
  }

  RandomProgram& program_;
  std::mt19937_64 dice_;
  const std::vector<DType>& dtypes_;
};

}  // namespace

RandomProgram::RandomProgram(std::uint64_t seed, const std::vector<DType>& dtypes) {
  Writer writer(*this, seed, dtypes);
  writer.add_inputs();
  for (std::int64_t count = 4 + writer.below(12); count > 0; --count) writer.add_step();
  for (std::size_t number = 0; number < values.size(); ++number) {
    if (number + 1 == values.size() || writer.below(3) == 0) kept.push_back(number);
  }
}

Tensors RandomProgram::operator()(Tensors all) const {
  for (const Step& step : steps) all.push_back(step(all));
  Tensors results;
  for (const std::size_t number : kept) results.push_back(all[number]);
  return results;
}

}  // namespace numcore::test
