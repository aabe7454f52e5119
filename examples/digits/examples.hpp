// The pictures of digits, and the schedule on which the network learns them.
#pragma once

#include <cstdint>
#include <numcore/numcore.hpp>

namespace digits {

namespace nc = numcore;

inline constexpr int epochs = 12;
inline constexpr std::int64_t batch = 64;
inline constexpr double wanted_accuracy = 0.97;

struct Examples {
  nc::Tensor images;  ///< [count, 1, 8, 8]
  nc::Tensor labels;

  [[nodiscard]] std::int64_t size() const { return labels.size(); }
  [[nodiscard]] Examples part(std::int64_t begin, std::int64_t end) const;
  [[nodiscard]] Examples shuffled(const nc::random::Generator& generator) const;
};

/// From an .npz file that holds `x`, rows of 8 x 8 pixels from 0 to 16, and `y`, their digits.
[[nodiscard]] Examples load(const char* path);

/// The learning rate, for epochs from 1.
[[nodiscard]] nc::Tensor rate_in(int epoch);

/// The fraction of the examples that the network gets right.
[[nodiscard]] double accuracy_of(const nc::Tensors& weights, const Examples& examples);

}  // namespace digits
