// A Krylov space holds only one vector of a repeated value. So once the wanted values have converged, the search goes
// on from a random vector beside them, until it is plain that it will find nothing better.

#include "ops/sparse/krylov/restarts.hpp"

#include <algorithm>
#include <span>

#include "core/log.hpp"
#include "ops/apply.hpp"
#include "ops/sparse/linear_operator.hpp"
#include "ops/sparse/matrix.hpp"

namespace numcore::sparse {
namespace {

/// Values that are closer than so many tolerances count as equal.
constexpr double tie = 16;
/// The runner-up is believed once its residual is this fraction of its distance from the values that may be repeated.
constexpr double certainty = 1.0 / 32;
/// The host's solution of the projected problem leaves about this much in a residual.
constexpr double least_tolerance = 32 * epsilon_of(f64);

Shape shape_of(std::string_view operation, const LinearOperator& a) {
  if (const auto shape = a.shape()) return *shape;
  fail(ErrorKind::value, "{}: a function needs a shape; give one as LinearOperator(f, {{.shape = ...}})", operation);
}

}  // namespace

Search::Search(std::string_view name, const LinearOperator& a, std::int64_t k, const SvdsOptions& options)
    : operation(name),
      shape(shape_of(name, a)),
      dtype(value_type(state_of(a).dtype.value_or(f32))),
      device(device_or_current(state_of(a).device)),
      wanted(k),
      dimension(std::min(shape[0], shape[1])) {
  require_untraced(operation);
  if (k < 1 || k > dimension) {
    fail(ErrorKind::value, "{}: k must be from 1 to {} for a matrix {}, not {}", operation, dimension, shape, k);
  }
  subspace = std::min<std::int64_t>(options.subspace.value_or(2 * k + 30), dimension);
  require_at_least(operation, "subspace", subspace, std::min(k + 6, dimension));
  most_restarts = options.max_restarts.value_or(std::max<std::int64_t>(dimension, 1000));
  require_at_least(operation, "max_restarts", most_restarts, 0);
  require_tolerance(operation, "tol", options.tol);
  tolerance = std::max<double>({options.tol, epsilon_of(dtype), least_tolerance});
}

void converge(const Search& search, Subspace& subspace) {
  if (search.device.kind() != DeviceKind::cpu) {
    log(LogLevel::debug, "{}: the projected problem, of order {}, is solved on the host", search.operation,
        search.subspace);
  }
  const std::int64_t k = search.wanted;
  std::vector<double> settled;  // The scores when the search last started afresh.
  double norm = 0;
  for (std::int64_t restarts = 0;;) {
    const RitzValues ritz = subspace.expand();
    norm = std::max(norm, ritz.norm);
    const double allowed = search.tolerance * norm;
    const std::span scores = std::span(ritz.scores).first(k);
    const auto found =
        std::ranges::count_if(std::span(ritz.residuals).first(k), [&](double residual) { return residual <= allowed; });

    bool afresh = false;
    if (found == k) {
      const auto beats = [&](double a, double b) { return a > b + tie * allowed; };
      // A further copy of a value changes the result only if it beats the last.
      const auto leaders = std::ranges::count_if(scores, [&](double score) { return beats(score, scores.back()); });
      if (leaders == 0 || search.subspace == search.dimension) break;
      afresh = !std::ranges::equal(scores, settled, std::not_fn(beats));
      if (!afresh && ritz.residuals[k] <= std::max(allowed, certainty * (scores[leaders - 1] - ritz.scores[k]))) break;
      if (afresh) settled.assign(scores.begin(), scores.end());
    }
    if (!afresh && restarts == search.most_restarts) {
      fail(ErrorKind::linalg,
           "{}: the search{} has not ended after {} restarts, with {} of {} values found; raise subspace, tol or "
           "max_restarts",
           search.operation, settled.empty() ? "" : " for repeated values", restarts, found, k);
    }
    restarts = afresh ? 0 : restarts + 1;
    subspace.shrink(afresh ? k : (k + search.subspace) / 2, afresh);
  }
  subspace.shrink(k, false);
}

}  // namespace numcore::sparse
