// What most tests need: a tensor's content in comparable form, the error of a call, and scratch files.
#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "numcore/numcore.hpp"

namespace numcore::test {

/// The dtype, shape and elements of a real tensor. NaN equals NaN.
struct Content {
  DType dtype;
  Shape shape;
  std::vector<double> values;
};

bool operator==(const Content& a, const Content& b);
std::ostream& operator<<(std::ostream& stream, const Content& content);

[[nodiscard]] Content content(const Tensor& x);

/// 0, 1, 2 ... in this shape.
[[nodiscard]] Tensor counting(const Shape& shape, DType dtype = f32);

/// The dtypes that the current device has.
[[nodiscard]] std::vector<DType> supported_dtypes();

/// The error that `call` throws, at once or when the device has finished, as "kind: message"; else "no error".
[[nodiscard]] std::string error_of(const std::function<void()>& call);

[[nodiscard]] bool contains(std::string_view text, std::string_view part);

/// A file that is committed under tests/.
[[nodiscard]] std::filesystem::path fixture(std::string_view relative);
[[nodiscard]] std::string read_bytes(const std::filesystem::path& path);

/// A new, empty folder, which is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] std::string path(std::string_view name = "") const { return folder_ / name; }
  /// Makes a file, and returns its path.
  [[nodiscard]] std::string write(std::string_view name, std::string_view bytes) const;
  [[nodiscard]] std::ptrdiff_t entries() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace numcore::test

/// Checks that an expression gives an error of this kind, whose message holds `words`.
#define CHECK_ERROR(kind, words, ...)                                                                                  \
  do {                                                                                                                 \
    const std::string thrown = ::numcore::test::error_of([&] { static_cast<void>(__VA_ARGS__); });                     \
    CHECK_MESSAGE((thrown.starts_with(#kind ": ") && ::numcore::test::contains(thrown, words)), #__VA_ARGS__ " gave ", \
                  thrown);                                                                                             \
  } while (false)
