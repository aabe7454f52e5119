// Reductions to tridiagonal and bidiagonal form. Each step's update is put off until the next step's pass over the
// matrix, as by Van Zee, van de Geijn, Quintana-Orti and Elizondo (2012). The bandwidth of that pass bounds them.
#pragma once

#include "backend/cpu/simd/panels.hpp"

namespace numcore::cpu::NUMCORE_ISA {

template <class T, class Part>
struct Bands {
  using Loops = Panels<T, Part>;
  using Math = typename Loops::Math;

  /// A part of the matrix that fits a core's cache is quicker to keep there than to hand to another core.
  static constexpr Index share_elements = (1 << 19) / sizeof(T);

  /// The pending update of a Hermitian matrix, `a -= v w^H + w v^H`, and the next reflector.
  struct Vectors {
    T* v;
    T* w;
    T* u;
  };

  /// Updates column `j` of the lower triangle, and adds what it and its mirror image give to `y = a u`.
  static void update_column(T* x, Index j, Index order, const Vectors& vectors, T* y) {
    const auto [v, w, u] = vectors;
    const T own_v = Math::conjugate(v[j]);
    const T own_w = Math::conjugate(w[j]);
    const T own_u = u[j];
    x[j] = Math::from_real(Math::real_part(x[j]) - 2 * Math::real_part(Math::times(v[j], own_w)));
    const T product =
        Loops::template sum_of<T, Loops::lanes>(order - j - 1, [=, v = v, w = w, u = u](Index below, T sum) {
          const Index i = j + 1 + below;
          x[i] = Math::minus_product(Math::minus_product(x[i], v[i], own_w), w[i], own_v);
          y[i] = Math::plus_product(y[i], x[i], own_u);
          return Math::plus_product(sum, Math::conjugate(x[i]), u[i]);
        });
    y[j] = math::nc_add(y[j], Math::plus_product(product, x[j], own_u));
  }

  static void tridiagonalize(const BandReduction& job) {
    const Index order = job.a.columns;
    Part* diagonals = static_cast<Part*>(job.diagonals);
    T* room = static_cast<T*>(job.vectors);
    Vectors vectors{room, room + order, room + 2 * order};
    T* products = room + 3 * order;
    for (Index i = 0; i < 3 * order; ++i) room[i] = T{};

    for (Index k = 0; k < order; ++k) {
      T* x = Loops::column_of(job.a, k);
      const Index next = k + 1;
      const Index count = order - next;
      Loops::subtract_multiple(x + k, Math::conjugate(vectors.w[k]), vectors.v + k, count + 1);
      Loops::subtract_multiple(x + k, Math::conjugate(vectors.v[k]), vectors.w + k, count + 1);
      diagonals[k] = Math::real_part(x[k]);
      if (count == 0) break;
      const auto reflector = Loops::make_reflector(x + next, count);
      diagonals[order + k] = reflector.beta;
      static_cast<T*>(job.taus)[k] = reflector.tau;
      vectors.u = x;

      // The shares depend on the size alone, and so the result does not depend on the threads.
      const Index shares = least(count * count / 2 / share_elements + 1, most_reduction_shares);
      parallel_for(shares, share_elements, [&](Index first, Index last) {
        for (Index share = first; share < last; ++share) {
          T* y = products + share * order;
          for (Index i = next; i < order; ++i) y[i] = T{};
          for (Index j = next + share; j < order; j += shares) {
            update_column(Loops::column_of(job.a, j), j, order, vectors, y);
          }
        }
      });
      for (Index share = 1; share < shares; ++share) {
        for (Index i = next; i < order; ++i) products[i] = math::nc_add(products[i], products[share * order + i]);
      }

      const Part form = Math::real_part(Loops::dot(x + next, products + next, count));
      const Part along = Part(-0.5) * Math::plus_square(0, reflector.tau) * form;
      for (Index i = next; i < order; ++i) {
        vectors.w[i] = Math::plus_product(Math::scaled(x[i], along), reflector.tau, products[i]);
      }
      vectors.v = x;
    }
  }

  static void bidiagonalize(const BandReduction& job) {
    const auto [data, pitch, rows, columns] = job.a;
    Part* diagonals = static_cast<Part*>(job.diagonals);
    T* taus = static_cast<T*>(job.taus);
    // The pending update is `a -= weights across^T`.
    T* across = static_cast<T*>(job.vectors);
    T* weights = across + rows;
    T* factors = weights + rows;
    for (Index i = 0; i < 2 * rows; ++i) across[i] = T{};

    for (Index k = 0; k < columns; ++k) {
      T* x = Loops::column_of(job.a, k) + k;
      const Index height = rows - k;
      const Index width = columns - k - 1;
      Loops::subtract_multiple(x, across[k], weights + k, height);
      const auto left = Loops::make_reflector(x, height);
      diagonals[k] = left.beta;
      taus[k] = left.tau;
      if (width == 0) break;

      const Index work = height * width > 2 * share_elements ? 4 : 0;
      parallel_for(width, work * height / 16 + 1, [&, pitch = pitch](Index first, Index last) {
        for (Index j = first + 1; j <= last; ++j) {
          T* y = x + j * pitch;
          const T own = across[k + j];
          const T product = Loops::template sum_of<T>(height, [=](Index i, T sum) {
            y[i] = Math::minus_product(y[i], own, weights[k + i]);
            return Math::plus_product(sum, Math::conjugate(x[i]), y[i]);
          });
          Loops::subtract_multiple(y, Math::times(Math::conjugate(left.tau), product), x, height);
          across[k + j] = y[0];
        }
      });

      const auto right = Loops::make_reflector(across + k + 1, width);
      diagonals[columns + k] = right.beta;
      taus[columns + k] = right.tau;
      for (Index j = 1; j <= width; ++j) {
        x[j * pitch] = across[k + j];
        factors[j - 1] = Math::negated(Math::conjugate(Math::times(right.tau, across[k + j])));
      }
      constexpr Index band = 16 * Loops::lanes;
      const Columns rest{x + pitch - k, pitch, rows, width};
      parallel_for((height + band - 2) / band, work * band * width / 16 + 1, [&, rows = rows](Index first, Index last) {
        const Index begin = k + 1 + first * band;
        const Index count = least(rows, k + 1 + last * band) - begin;
        for (Index i = 0; i < count; ++i) weights[begin + i] = T{};
        Loops::subtract_columns(weights + begin, rest, begin, count, factors);
      });
    }
  }
};

}  // namespace numcore::cpu::NUMCORE_ISA
