#include "ops/fft/tables.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <list>
#include <mutex>
#include <numbers>
#include <vector>

#include "backend/fourier_primitives.hpp"
#include "core/fork_safe_mutex.hpp"
#include "core/immortal.hpp"
#include "ops/apply.hpp"

namespace numcore::fft {
namespace {

using Exact = std::complex<long double>;

/// The powers of exp(-2 pi i / n). Each is reflected from the first octant, so they have the circle's symmetries
/// exactly, and is there a product of two from short lists, so a long table takes few sines.
class Circle {
 public:
  explicit Circle(std::int64_t n) : n_(n), fine_bits_(Fourier::fine_bits(n)) {
    const auto point = [n](std::int64_t steps) {
      return std::polar(1.0L, std::numbers::pi_v<long double> / 4 * static_cast<long double>(steps) / n);
    };
    for (std::int64_t steps = 0; steps >> fine_bits_ == 0; ++steps) fine_.push_back(point(steps));
    for (std::int64_t steps = 0; steps <= n; steps += std::ssize(fine_)) coarse_.push_back(point(steps));
  }

  /// `k` is from 0 to n - 1.
  [[nodiscard]] Exact operator()(std::int64_t k) const {
    const std::int64_t octant = 8 * k / n_;
    const std::int64_t steps = octant % 2 == 0 ? 8 * k % n_ : n_ - 8 * k % n_;
    const Exact z = coarse_[steps >> fine_bits_] * fine_[steps & (std::ssize(fine_) - 1)];
    const bool is_steep = (octant + 1) % 4 >= 2;
    const long double cosine = is_steep ? z.imag() : z.real();
    const long double sine = is_steep ? z.real() : z.imag();
    return {(octant + 2) % 8 >= 4 ? -cosine : cosine, octant >= 4 ? sine : -sine};
  }

 private:
  std::int64_t n_;
  int fine_bits_;
  std::vector<Exact> fine_;
  std::vector<Exact> coarse_;
};

enum class Table : std::uint8_t { roots, twiddles, folds, chirp, filter };

struct Key {
  Table table;
  std::int64_t n;
  DType dtype;
  Device device;

  friend bool operator==(const Key&, const Key&) = default;
};

/// Drops the tables that have gone unused the longest. Work that is queued or compiled holds its own references.
class Cache {
 public:
  [[nodiscard]] Tensor get(const Key& key, FunctionRef<Tensor()> make) {
    if (Tensor found = find(key); found.defined()) return found;
    // Made with no lock held, since one table is made from others. Two threads may both make it.
    const Untraced untraced;
    Tensor table = make();
    if (bytes_of(table) <= most_bytes) keep(key, table);
    return table;
  }

 private:
  static constexpr std::size_t most_tables = 128;
  static constexpr std::int64_t most_bytes = std::int64_t{512} << 20;

  struct Entry {
    Key key;
    Tensor table;
  };

  static std::int64_t bytes_of(const Tensor& table) { return table.size() * element_bytes(table.dtype()); }

  Tensor find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end()) return {};
    entries_.splice(entries_.begin(), entries_, found);
    return found->table;
  }

  void keep(const Key& key, const Tensor& table) {
    std::list<Entry> dropped;  // Freed after the lock is, since the allocator has its own.
    const std::scoped_lock lock(mutex_);
    entries_.push_front({key, table});
    bytes_ += bytes_of(table);
    while (entries_.size() > most_tables || bytes_ > most_bytes) {
      bytes_ -= bytes_of(entries_.back().table);
      dropped.splice(dropped.end(), entries_, std::prev(entries_.end()));
    }
  }

  ForkSafeMutex mutex_;
  std::list<Entry> entries_;  ///< The last used first.
  std::int64_t bytes_ = 0;
};

template <class Real>
Tensor tabulate(const Key& key, std::int64_t count, FunctionRef<Exact(std::int64_t)> entry) {
  // On the host first as a tensor, so that too long a table is a `memory` error.
  const Tensor table = new_tensor("fft", {count}, key.dtype, Device());
  auto* entries = reinterpret_cast<std::complex<Real>*>(host_bytes(table).data());
  for (std::int64_t k = 0; k < count; ++k) entries[k] = static_cast<std::complex<Real>>(entry(k));
  return table.to(key.device);
}

/// The table of `entry(circle, k)` for `k < count`, where the circle has `parts` equal parts.
template <class Entry>
Tensor cached(const Key& key, std::int64_t count, std::int64_t parts, const Entry& entry) {
  return immortal<Cache>().get(key, [&] {
    const Circle circle(parts);
    const auto at = [&](std::int64_t k) { return entry(circle, k); };
    return key.dtype == c64 ? tabulate<float>(key, count, at) : tabulate<double>(key, count, at);
  });
}

}  // namespace

Tensor Tables::roots(std::int64_t n) const {
  return cached({Table::roots, n, dtype_, device_}, n, n,
                [](const Circle& circle, std::int64_t k) { return circle(k); });
}

Tensor Tables::twiddles(std::int64_t length) const {
  const std::int64_t fine = std::int64_t{1} << Fourier::fine_bits(length);
  return cached(
      {Table::twiddles, length, dtype_, device_}, fine + (length - 1) / fine + 1, length,
      [fine](const Circle& circle, std::int64_t k) { return k < fine ? circle(k) - 1.0L : circle((k - fine) * fine); });
}

Tensor Tables::folds(std::int64_t n) const {
  return cached({Table::folds, n, dtype_, device_}, n + 1, 4 * n,
                [n](const Circle& circle, std::int64_t k) { return circle(n + 2 * k); });
}

Tensor Tables::chirp(std::int64_t n) const {
  return cached({Table::chirp, n, dtype_, device_}, n, 2 * n,
                [n](const Circle& circle, std::int64_t k) { return circle(k * k % (2 * n)); });
}

Tensor Tables::filter(std::int64_t n, FunctionRef<Tensor()> make) const {
  return immortal<Cache>().get({Table::filter, n, dtype_, device_}, make);
}

}  // namespace numcore::fft
