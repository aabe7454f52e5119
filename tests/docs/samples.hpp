// What the tests of the manual's samples share.
#pragma once

#include <iostream>
#include <sstream>

#include "support/support.hpp"

namespace nc = numcore;

namespace numcore::test {

/// Runs a sample in a scratch folder, and keeps what it prints.
class Sample : public ScratchFolder {
 public:
  Sample() { std::filesystem::current_path(path()); }
  ~Sample() {
    std::cout.rdbuf(console_);
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
  }

  [[nodiscard]] std::string printed() const {
    std::cout.rdbuf(console_);
    return text_.str();
  }
  void capture() { std::cout.rdbuf(text_.rdbuf()); }

  [[nodiscard]] Tensor any(const Shape& shape) const { return random::normal(generator_, shape); }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::ostringstream text_;
  std::streambuf* console_ = std::cout.rdbuf();
  random::Generator generator_{0};
};

inline bool near(const Operand& got, const Operand& wanted) {
  return all(isclose(got, wanted, {.rtol = 1e-3, .atol = 1e-3})).item<bool>();
}

/// For a sample that names CUDA.
inline bool is_on_cuda() {
  if (current_device().kind() == DeviceKind::cuda) return true;
  MESSAGE("compiled, and skipped: it runs on CUDA");
  return false;
}

}  // namespace numcore::test
