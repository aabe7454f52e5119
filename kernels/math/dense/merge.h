// One level of divide and conquer, for the eigenvectors of a real symmetric tridiagonal matrix (Cuppen, 1981) or the
// singular vectors of an upper bidiagonal one. The stable form of both is Gu and Eisenstat's (1995).
//
// A node is a diagonal block of `width` slots, or fewer at the end. Each slot has a value and a column of vectors.
// Given those of its halves, a node is a diagonal matrix and a term of rank one, whose vectors are the `mixture` that
// the halves' are then multiplied by. Each stage is a function of one slot, and reads only what earlier stages wrote.
//
// A bidiagonal node leaves its last row to its parent. So unless it ends the matrix, it has a null vector, which its
// last slot holds under the value NULL_VALUE.

#include "math/dense/secular.h"

#define NULL_VALUE PART(-1)

// The lists of reals. A node's poles are those that stay in its equation, and after them those that are deflated.
#define SORTED_VALUE 0
#define SORTED_WEIGHT 1
#define POLE 2
#define WEIGHT 3
#define TURN_COSINE 4
#define TURN_SINE 5
#define ROOT_ORIGIN 6
#define ROOT_OFFSET 7
#define NEW_VALUE 8
#define EXACT_WEIGHT 9
// The lists of integers.
#define SORTED_SLOT 0
#define POLE_SLOT 1
#define TURN_FROM 2
#define TURN_ONTO 3
#define SUMMARY 4  // Its first entry has the count of kept poles, and the second that of turns.

struct Node {
  u64 diagonal;  // Each address is that of the node's first entry.
  u64 values;
  u64 reals;
  u64 integers;
  u64 vectors;
  u64 mixture;
  i32 order;
  i32 slot;  // The one that this call is for.
  i32 size;
  i32 middle;  // The size of the first half, which may be all that there is.
  bool is_singular;
  bool ends_matrix;
};

#define REAL(list, index) AT(PART, node.reals, (list)*node.order + (index))
#define INTEGER(list, index) AT(i32, node.integers, (list)*node.order + (index))

FUNCTION Node node_of(MergeParameters block, i64 matrix, i32 slot) {
  const i32 first = slot & ~(block.width - 1);
  const i64 entries = matrix * i64(block.order);
  const i64 corner = (entries + i64(first)) * i64(block.order) + i64(first);
  Node node;
  node.diagonal = element_address(block.band, i64(2) * entries + i64(first));
  node.values = element_address(block.values, entries + i64(first));
  node.reals = element_address(block.reals, i64(MERGE_REAL_LISTS) * entries + i64(first));
  node.integers = block.integers + u64(i64(4) * (i64(MERGE_INTEGER_LISTS) * entries + i64(first)));
  node.vectors = element_address(block.vectors, corner);
  node.mixture = element_address(block.mixture, corner);
  node.order = block.order;
  node.slot = slot - first;
  node.ends_matrix = block.order - first <= block.width;
  node.size = node.ends_matrix ? block.order - first : block.width;
  node.middle = node.size < block.width / 2 ? node.size : block.width / 2;
  node.is_singular = block.is_singular != 0;
  return node;
}

FUNCTION PART beside_diagonal(Node node, i32 index) { return AT(PART, node.diagonal, node.order + index); }

// How many null slots the halves have.
FUNCTION i32 nulls_of(Node node) {
  return !node.is_singular || node.middle == node.size ? 0 : node.ends_matrix ? 1 : 2;
}

// A node of one slot is the last of its matrix, and has no room for a summary, nor any need.
FUNCTION i32 kept_of(Node node) { return node.size > 1 ? INTEGER(SUMMARY, 0) : 0; }
FUNCTION i32 turns_of(Node node) { return node.size > 1 ? INTEGER(SUMMARY, 1) : 0; }

FUNCTION u64 list_address(Node node, i32 list) { return element_address(node.reals, i64(list * node.order)); }

// Values are never NaN, so that their ranks are a permutation whatever the input.
FUNCTION PART orderable(PART value) { return is_nan(value) ? two_to(PART_BIAS) : value; }

// The place of this call's slot in the ascending order of a list.
FUNCTION i32 rank_in(Node node, u64 list) {
  const PART own = AT(PART, list, node.slot);
  i32 rank = 0;
  FOR_STRANDS(i, strand, 0, node.slot, rank += AT(PART, list, i) <= own ? 1 : 0)
  FOR_STRANDS(i, strand, node.slot + 1, node.size, rank += AT(PART, list, i) < own ? 1 : 0)
  return rank;
}

// Nodes of one slot. `mixture` takes their left singular vectors.
FUNCTION void start_leaf(Node node, bool starts_matrix) {
  PART value = AT(PART, node.diagonal, 0);
  AT(PART, node.vectors, 0) = PART(1);
  if (node.is_singular) {
    AT(PART, node.mixture, 0) = node.ends_matrix && value < PART(0) ? PART(-1) : PART(1);
    value = node.ends_matrix ? native_abs(value) : NULL_VALUE;
  } else {
    if (!starts_matrix) value -= native_abs(beside_diagonal(node, -1));
    if (!node.ends_matrix) value -= native_abs(beside_diagonal(node, 0));
  }
  AT(PART, node.values, 0) = orderable(value);
}

// Sorts the halves' values, each with its entry in the term that joins them.
FUNCTION void gather_weight(Node node) {
  PART weight = PART(0);
  if (node.middle < node.size) {
    const bool is_first_half = node.slot < node.middle;
    const PART link = beside_diagonal(node, node.middle - 1);
    const PART root = native_sqrt(native_abs(link));
    const PART first_factor = node.is_singular ? AT(PART, node.diagonal, node.middle - 1) : root;
    const PART second_factor = node.is_singular ? link : times_sign(root, link);
    const i64 entry = i64(node.slot) * i64(node.order) + i64(is_first_half ? node.middle - 1 : node.middle);
    weight = (is_first_half ? first_factor : second_factor) * AT(PART, node.vectors, entry);
  }
  const i32 rank = rank_in(node, node.values);
  REAL(SORTED_VALUE, rank) = AT(PART, node.values, node.slot);
  REAL(SORTED_WEIGHT, rank) = weight;
  INTEGER(SORTED_SLOT, rank) = node.slot;
}

struct Pole {
  PART value;
  PART weight;
  i32 slot;
};

FUNCTION Pole sorted_pole(Node node, i32 index, i32 shift) {
  Pole pole;
  pole.value = scale_by(REAL(SORTED_VALUE, index), shift);
  pole.weight = scale_by(REAL(SORTED_WEIGHT, index), node.is_singular ? shift : shift / 2);
  pole.slot = INTEGER(SORTED_SLOT, index);
  return pole;
}

FUNCTION void keep_pole(Node node, i32 index, Pole pole) {
  REAL(POLE, index) = pole.value;
  REAL(WEIGHT, index) = pole.weight;
  INTEGER(POLE_SLOT, index) = pole.slot;
}

FUNCTION void settle_pole(Node node, i32 index, i32 slot, PART value) {
  REAL(NEW_VALUE, index) = orderable(value);
  INTEGER(POLE_SLOT, index) = slot;
}

// Records a rotation that moves all the weight of one pole onto another, and returns the two weights' length.
FUNCTION PART turn_onto(Node node, i32 turn, Pole from, Pole onto) {
  const PART squares = multiply_add(from.weight, from.weight, onto.weight * onto.weight);
  const bool turns = nc_less(least_sum_of_squares(), squares);
  const PART length = accurate_root(squares);
  REAL(TURN_COSINE, turn) = turns ? accurate_quotient(onto.weight, length) : PART(1);
  REAL(TURN_SINE, turn) = turns ? accurate_quotient(from.weight, length) : PART(0);
  INTEGER(TURN_FROM, turn) = from.slot;
  INTEGER(TURN_ONTO, turn) = onto.slot;
  return length;
}

// Takes out of the equation each pole whose weight is negligible, or can be made so by a rotation with its neighbour.
// Those that stay are scaled by a power of four, which the last entry of TURN_COSINE holds: there are fewer turns.
FUNCTION void deflate(Node node) {
  const i32 nulls = nulls_of(node);
  Strands sums = strands_of(PART(0));
  FOR_STRANDS(i, strand, 0, node.size,
              sums.at[strand] = multiply_add(REAL(SORTED_WEIGHT, i), REAL(SORTED_WEIGHT, i), sums.at[strand]))
  const PART length = native_sqrt(total_of(sums));
  const PART greatest = REAL(SORTED_VALUE, node.size - 1);
  const PART largest = node.is_singular ? greatest : larger(greatest, -REAL(SORTED_VALUE, 0));
  const PART size = larger(larger(largest, node.is_singular ? length : length * length), least_sum_of_squares());
  const i32 shift = -(exponent_of(smaller(size, two_to(PART_BIAS / 2))) & ~1);
  const PART tolerance = PART(4) * epsilon() * scale_by(size, shift);
  const PART least_weight = node.is_singular ? tolerance : tolerance / scale_by(length, shift / 2);

  i32 kept = 0;
  i32 settled = node.size;
  i32 turns = 0;
  if (nulls > 0) {
    // The null slot of the first half is the pole at zero, which stays as long as any other does.
    Pole origin = sorted_pole(node, 0, shift);
    origin.value = PART(0);
    if (nulls == 2) {
      const Pole other = sorted_pole(node, 1, shift);
      origin.weight = turn_onto(node, turns++, other, origin);
      settle_pole(node, --settled, other.slot, NULL_VALUE);
    }
    if (nc_less(tolerance, scale_by(length, shift))) {
      origin.weight = nc_less(tolerance, native_abs(origin.weight)) ? origin.weight : tolerance;
      keep_pole(node, kept++, origin);
    } else {
      settle_pole(node, --settled, origin.slot, PART(0));
    }
  }

  const bool keeps_any = nulls == 0 || kept > 0;
  const i32 first_kept = kept;
  Pole last = sorted_pole(node, 0, shift);
  for (i32 i = nulls; i < node.size; ++i) {
    Pole pole = sorted_pole(node, i, shift);
    if (!keeps_any || !nc_less(least_weight, native_abs(pole.weight))) {
      settle_pole(node, --settled, pole.slot, REAL(SORTED_VALUE, i));
      continue;
    }
    if (node.is_singular) pole.value = larger(pole.value, PART(0.5) * tolerance);
    const PART gap = pole.value - last.value;
    const PART squares = multiply_add(last.weight, last.weight, pole.weight * pole.weight);
    if (kept > first_kept && native_abs(gap * last.weight * pole.weight) <= tolerance * squares) {
      const PART share = gap * (last.weight * last.weight / squares);
      pole.weight = turn_onto(node, turns++, last, pole);
      pole.value -= share;
      settle_pole(node, --settled, last.slot, scale_by(last.value + share, -shift));
      --kept;
    }
    keep_pole(node, kept++, pole);
    last = pole;
  }
  REAL(TURN_COSINE, node.size - 1) = two_to(-shift);
  if (node.size == 1) return;
  INTEGER(SUMMARY, 0) = kept;
  INTEGER(SUMMARY, 1) = turns;
}

FUNCTION Equation equation_of(Node node, i32 weights) {
  Equation equation;
  equation.poles = list_address(node, POLE);
  equation.weights = list_address(node, weights);
  equation.count = kept_of(node);
  equation.is_squared = node.is_singular;
  return equation;
}

FUNCTION Root root_of(Node node, i32 index) {
  Root root;
  root.origin = REAL(ROOT_ORIGIN, index);
  root.offset = REAL(ROOT_OFFSET, index);
  return root;
}

FUNCTION PART value_of(Node node, Root root) {
  return node.is_singular ? accurate_root(multiply_add(root.origin, root.origin, root.offset))
                          : root.origin + root.offset;
}

FUNCTION void solve_for_value(Node node) {
  const Equation equation = equation_of(node, WEIGHT);
  if (node.slot >= equation.count) return;
  const Root root = find_root(equation, node.slot);
  REAL(ROOT_ORIGIN, node.slot) = root.origin;
  REAL(ROOT_OFFSET, node.slot) = root.offset;
  REAL(NEW_VALUE, node.slot) = orderable(value_of(node, root) * REAL(TURN_COSINE, node.size - 1));
}

// The weight for which the computed roots are exact, by Loewner's formula. Vectors made from those are orthogonal.
FUNCTION void restore_weight(Node node) {
  const Equation equation = equation_of(node, WEIGHT);
  if (node.slot >= equation.count) return;
  const PART pole = pole_of(equation, node.slot);
  Strands products = strands_of(PART(1));
#define FACTOR(i) (distance_to(equation, pole, root_of(node, i)) / gap_between(equation, pole, pole_of(equation, i)))
  FOR_STRANDS(i, strand, 0, node.slot, products.at[strand] *= FACTOR(i))
  FOR_STRANDS(i, strand, node.slot + 1, equation.count, products.at[strand] *= FACTOR(i))
#undef FACTOR
  PART product = PART(1);
  UNROLL
  for (i32 i = 0; i < STRANDS; ++i) product *= products.at[i];
  const PART square = native_abs(product * distance_to(equation, pole, root_of(node, node.slot)));
  REAL(EXACT_WEIGHT, node.slot) = times_sign(native_sqrt(square), weight_of(equation, node.slot));
}

// An entry of a root's vector, in a scale at which none overflows and the largest does not underflow.
// For a left singular vector, `per_pole` is the reciprocal of the singular value, and otherwise zero.
FUNCTION PART vector_entry(Equation equation, i32 index, Root root, PART per_pole, PART constant) {
  const PART pole = pole_of(equation, index);
  const PART nearness = native_abs(root.offset) / distance_to(equation, pole, root);
  return weight_of(equation, index) * (nearness * multiply_add(pole, per_pole, constant));
}

// Writes one column of the mixture, at its value's place in the node's order: descending for singular values.
FUNCTION void write_vector(Node node, bool is_left) {
  const Equation equation = equation_of(node, EXACT_WEIGHT);
  const i32 rank = rank_in(node, list_address(node, NEW_VALUE));
  const i32 place = node.is_singular ? node.size - 1 - rank : rank;
  const u64 column = element_address(node.mixture, i64(place) * i64(node.order));
  AT(PART, node.values, place) = REAL(NEW_VALUE, node.slot);

  FOR_STRANDS(i, strand, 0, node.size, AT(PART, column, i) = PART(0))
  if (node.slot < equation.count) {
    const Root root = root_of(node, node.slot);
    const PART per_pole = is_left ? PART(1) / value_of(node, root) : PART(0);
    const PART constant = is_left ? PART(0) : PART(1);
    const PART joining_row = -native_abs(root.offset) * per_pole;
    Strands squares = strands_of(PART(0));
    FOR_STRANDS(i, strand, 0, equation.count, {
      const PART entry = vector_entry(equation, i, root, per_pole, constant);
      squares.at[strand] = multiply_add(entry, entry, squares.at[strand]);
    })
    const PART factor = accurate_quotient(PART(1), accurate_root(total_of(squares) + joining_row * joining_row));
    FOR_STRANDS(i, strand, 0, equation.count,
                AT(PART, column, INTEGER(POLE_SLOT, i)) = factor * vector_entry(equation, i, root, per_pole, constant))
    if (is_left) AT(PART, column, INTEGER(POLE_SLOT, 0)) = factor * joining_row;
  } else {
    AT(PART, column, INTEGER(POLE_SLOT, node.slot)) = PART(1);
  }

  // The turn between two null slots is of right vectors alone.
  const i32 first_turn = is_left && nulls_of(node) == 2 ? 1 : 0;
  for (i32 turn = turns_of(node) - 1; turn >= first_turn; --turn) {
    const PART from = AT(PART, column, INTEGER(TURN_FROM, turn));
    const PART onto = AT(PART, column, INTEGER(TURN_ONTO, turn));
    const PART cosine = REAL(TURN_COSINE, turn);
    const PART sine = REAL(TURN_SINE, turn);
    AT(PART, column, INTEGER(TURN_FROM, turn)) = multiply_add(cosine, from, sine * onto);
    AT(PART, column, INTEGER(TURN_ONTO, turn)) = multiply_add(cosine, onto, -sine * from);
  }
}

FUNCTION void run_merge_stage(MergeParameters block, i64 matrix, i32 slot) {
  const Node node = node_of(block, matrix, slot);
  switch (block.stage) {
    case MERGE_LEAVES: start_leaf(node, slot == 0); break;
    case MERGE_GATHER: gather_weight(node); break;
    case MERGE_DEFLATE:
      if (node.slot == 0) deflate(node);
      break;
    case MERGE_ROOTS: solve_for_value(node); break;
    case MERGE_WEIGHTS: restore_weight(node); break;
    default: write_vector(node, block.stage == MERGE_LEFT_VECTORS); break;
  }
}
