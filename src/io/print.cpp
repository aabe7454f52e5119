// A tensor as nested brackets: which elements are shown, and where the lines break.

#include "numcore/print.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <ostream>

#include "core/format.hpp"
#include "core/scalar.hpp"
#include "core/tensor.hpp"
#include "io/element_text.hpp"
#include "numcore/shape.hpp"

namespace numcore {
namespace {

bool is_shortened(const Tensor& x, int axis, const PrintOptions& options) {
  return x.size() > options.threshold && x.shape()[axis] - options.edge_items > options.edge_items;
}

/// `part` of `whole`, without the middle of each shortened axis from `axis` on. Only the corners are ever copied.
Tensor corners(const Tensor& whole, const Tensor& part, int axis, const PrintOptions& options) {
  if (axis == whole.rank()) return part;
  if (!is_shortened(whole, axis, options)) return corners(whole, part, axis + 1, options);
  const auto edge_from = [&](std::int64_t start) {
    return corners(whole, narrow(part, axis, start, options.edge_items), axis + 1, options);
  };
  return concat({edge_from(0), edge_from(whole.shape()[axis] - options.edge_items)}, {.axis = axis});
}

std::vector<Scalar> read_elements(const Tensor& x) {
  const Tensor dense = contiguous(x);
  const std::size_t width = size_of(x.dtype());
  std::vector<std::byte> bytes(static_cast<std::size_t>(dense.size()) * width);
  dense.copy_to(bytes, x.dtype());
  std::vector<Scalar> elements;
  for (std::size_t start = 0; start < bytes.size(); start += width) {
    ElementBits element;
    std::memcpy(element.words.data(), &bytes[start], width);
    elements.push_back(decode(element, x.dtype()));
  }
  return elements;
}

class Layout {
 public:
  Layout(const Tensor& x, const PrintOptions& options, std::vector<std::string> words)
      : x_(x), options_(options), words_(std::move(words)) {}

  std::string text() && {
    write_axis(0);
    return std::move(text_);
  }

 private:
  void write_axis(int axis) {
    const bool shortened = is_shortened(x_, axis, options_);
    const bool innermost = axis == x_.rank() - 1;
    const std::int64_t entries = shortened ? 2 * options_.edge_items + 1 : x_.shape()[axis];
    text_ += '[';
    for (std::int64_t entry = 0; entry < entries; ++entry) {
      const bool gap = shortened && entry == options_.edge_items;
      if (innermost) {
        write_word(gap ? "..." : words_[next_word_++], entry == 0);
        continue;
      }
      if (entry > 0) break_line(x_.rank() - 1 - axis, axis + 1);
      if (gap) {
        text_ += "...";
      } else {
        write_axis(axis + 1);
      }
    }
    text_ += ']';
  }

  void write_word(std::string_view word, bool first) {
    if (!first) {
      text_ += ' ';
      // Every line keeps room for all the closing brackets, so that rows break alike.
      const auto end = std::ssize(text_) - line_start_ + std::ssize(word) + x_.rank();
      if (end > options_.line_width) break_line(1, x_.rank());
    }
    text_ += word;
  }

  void break_line(int newlines, int indent) {
    text_.erase(text_.find_last_not_of(' ') + 1);
    text_.append(static_cast<std::size_t>(newlines), '\n');
    line_start_ = std::ssize(text_);
    text_.append(static_cast<std::size_t>(indent), ' ');
  }

  const Tensor& x_;
  const PrintOptions& options_;
  std::vector<std::string> words_;
  std::size_t next_word_ = 0;
  std::string text_;
  std::ptrdiff_t line_start_ = 0;
};

}  // namespace

std::string to_string(const Tensor& x, const PrintOptions& options) {
  if (options.precision < 0 || options.edge_items < 1) {
    fail(ErrorKind::value, "to_string: precision must be at least 0 and edge_items at least 1, not {} and {}",
         options.precision, options.edge_items);
  }
  if (x.size() == 0) return "[]";
  const std::vector<Scalar> elements = read_elements(corners(x, x, 0, options));
  if (x.rank() == 0) return io::lone_text(elements.front(), x.dtype());
  const auto precision = static_cast<int>(std::min<std::int64_t>(options.precision, std::numeric_limits<int>::max()));
  return Layout(x, options, io::aligned_texts(elements, x.dtype(), precision)).text();
}

std::ostream& operator<<(std::ostream& stream, const Tensor& x) { return stream << to_string(x); }

}  // namespace numcore
