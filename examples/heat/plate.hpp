// The plate, and the scheme that advances it.
#pragma once

#include <numcore/numcore.hpp>

namespace heat {

namespace nc = numcore;

inline constexpr int points = 129;  // Along each side, both edges included.
inline constexpr int steps = 250;
inline constexpr double spacing = 1.0 / (points - 1);
inline constexpr double step_ratio = 0.2;  // The time step over spacing^2. The scheme is stable up to 0.25.
inline constexpr double duration = steps * step_ratio * spacing * spacing;

/// The temperature at `time` of a plate that starts as two hot spots.
[[nodiscard]] nc::Tensor analytic_solution(double time);

/// Advances all but the edges of `u` by one time step, in place.
void advance(const nc::Tensor& u);

/// From black through red and yellow to white.
void draw(const nc::Tensor& u, const char* path);

}  // namespace heat
