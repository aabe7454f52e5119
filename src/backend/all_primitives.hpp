// Every primitive. A backend has a `run` for each, declared from this list.
#pragma once

#include "backend/fourier_primitives.hpp"
#include "backend/fused.hpp"
#include "backend/indexing_primitives.hpp"
#include "backend/layer_primitives.hpp"
#include "backend/linalg_primitives.hpp"
#include "backend/lowbit_primitives.hpp"
#include "backend/primitives.hpp"
#include "backend/random_primitives.hpp"
#include "backend/row_primitives.hpp"
#include "backend/sparse_primitives.hpp"
#include "backend/statistics_primitives.hpp"

// clang-format off
#define NUMCORE_PRIMITIVES(X)                                                   \
  X(Map) X(Fused) X(Copy) X(Gather) X(Reduce) X(Scan) X(Matmul)                 \
  NUMCORE_RANDOM_PRIMITIVES(X)                                                  \
  NUMCORE_SPARSE_PRIMITIVES(X)                                                  \
  NUMCORE_STATISTICS_PRIMITIVES(X)                                              \
  NUMCORE_FOURIER_PRIMITIVES(X)                                                 \
  NUMCORE_LINALG_PRIMITIVES(X)                                                  \
  NUMCORE_LOWBIT_PRIMITIVES(X)                                                  \
  X(FusedReduce)                                                                \
  NUMCORE_INDEXING_PRIMITIVES(X) NUMCORE_ROW_PRIMITIVES(X) NUMCORE_LAYER_PRIMITIVES(X)
// clang-format on
