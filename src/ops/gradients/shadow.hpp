// A gradient or a tangent for every element of a frame.
//
// Views apply no primitive, and a primitive may write just a part of a tensor. So derivatives belong to memory rather
// than to tensors, and no view, concatenation or write in place needs a rule of its own.
#pragma once

#include <cstdint>

#include "core/tensor.hpp"

namespace numcore {

/// Where a tensor lies in its frame. It keeps no memory alive.
struct Window {
  explicit Window(const Tensor& x);

  /// What a rule returned, in this shape and dtype.
  [[nodiscard]] Tensor fitted(const Tensor& gradient) const;
  [[nodiscard]] Tensor zeros() const;

  Shape shape;
  Strides strides;
  std::int64_t offset;       ///< In bytes,
  std::int64_t frame_bytes;  ///< as is this.
  DType dtype;
  Device device;
};

/// It starts as zeros, and changes only through operations, which outer levels see.
class Shadow {
 public:
  [[nodiscard]] bool is_zero() const noexcept { return !values_.defined(); }

  /// The values at the window, which nothing will overwrite. It must not be zero.
  [[nodiscard]] Tensor read(const Window& window);
  /// Adds what a rule returned. Where the window repeats an element, that gets the sum.
  void add(const Window& window, const Tensor& gradient);
  void clear(const Window& window);

 private:
  [[nodiscard]] Tensor view(const Window& window) const;
  void own(const Window& window);
  void add_overlapping(const Window& window, const Tensor& gradient);

  /// In row-major order these are the frame's elements. The shape is any, and so are the strides unless it is owned.
  Tensor values_;
  /// Whether nothing else refers to them, so that they can be changed in place.
  bool is_owned_ = false;
};

}  // namespace numcore
