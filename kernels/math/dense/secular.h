// The secular equation, 1 + sum(weight[i]^2 / (pole[i] - x)) = 0, which has one root above each pole. For singular
// values the poles and x are squared.
//
// A root is kept as its offset from the nearer pole, so that its distance to every pole is known to full relative
// accuracy. All sums are scaled so that no term overflows in f32. The includer supplies STRAND_LOOP, which goes before
// a short loop of independent steps.

struct Equation {
  u64 poles;  // Ascending, and at most about 4.
  u64 weights;
  i32 count;
  bool is_squared;
};

struct Root {
  PART origin;
  PART offset;
};

// Runs `body` for each `index` from `begin` to `end`. Eight `strand`s take turns, each with a sum of its own, which
// lets a CPU use its vectors and a GPU overlap its divisions.
#define STRANDS 8
#define FOR_STRANDS(index, strand, begin, end, body)       \
  {                                                        \
    i32 start = (begin);                                   \
    for (; start + STRANDS <= (end); start += STRANDS) {   \
      STRAND_LOOP                                          \
      for (i32 strand = 0; strand < STRANDS; ++strand) {   \
        const i32 index = start + strand;                  \
        body;                                              \
      }                                                    \
    }                                                      \
    STRAND_LOOP                                            \
    for (i32 strand = 0; strand < STRANDS - 1; ++strand) { \
      const i32 index = start + strand;                    \
      if (index < (end)) {                                 \
        body;                                              \
      }                                                    \
    }                                                      \
  }

struct Strands {
  PART at[STRANDS];
};

FUNCTION Strands strands_of(PART value) {
  Strands strands;
  UNROLL
  for (i32 i = 0; i < STRANDS; ++i) strands.at[i] = value;
  return strands;
}

FUNCTION PART total_of(Strands s) {
  return ((s.at[0] + s.at[4]) + (s.at[2] + s.at[6])) + ((s.at[1] + s.at[5]) + (s.at[3] + s.at[7]));
}

FUNCTION PART pole_of(Equation equation, i32 index) { return AT(PART, equation.poles, index); }
FUNCTION PART weight_of(Equation equation, i32 index) { return AT(PART, equation.weights, index); }

FUNCTION PART gap_between(Equation equation, PART pole, PART origin) {
  return (pole - origin) *
         multiply_add(pole + origin, equation.is_squared ? PART(1) : PART(0), equation.is_squared ? PART(0) : PART(1));
}

// From a root up to a pole.
FUNCTION PART distance_to(Equation equation, PART pole, Root root) {
  return gap_between(equation, pole, root.origin) - root.offset;
}

// The terms on one side of a root.
struct Side {
  PART sum;
  PART residue;   // What the nearest pole alone would need in order to give their slope.
  PART distance;  // To that pole.
};

FUNCTION Side side_of(Equation equation, i32 begin, i32 end, i32 nearest, Root root) {
  Side side;
  side.distance = distance_to(equation, pole_of(equation, nearest), root);
  Strands sums = strands_of(PART(0));
  Strands residues = strands_of(PART(0));
  FOR_STRANDS(i, strand, begin, end, {
    const PART ratio = weight_of(equation, i) / distance_to(equation, pole_of(equation, i), root);
    sums.at[strand] = multiply_add(ratio, weight_of(equation, i), sums.at[strand]);
    residues.at[strand] = multiply_add(ratio * side.distance, ratio * side.distance, residues.at[strand]);
  })
  side.sum = total_of(sums);
  side.residue = total_of(residues);
  return side;
}

// The root between 0 and 1 of: level - near / y + far / (1 - y).
FUNCTION PART root_of_model(PART level, PART near, PART far) {
  const PART linear = level + near + far;
  const PART radical = native_sqrt(multiply_add(level - near + far, level - near + far, PART(4) * near * far));
  return linear > PART(0) ? (near + near) / (linear + radical) : (linear - radical) / (level + level);
}

// Each step solves a model with two poles that has the value and the slope of the equation: Li's "middle way" (1993),
// which takes four or five. One that leaves the bracket gives way to bisection, and so does every other late one.
FUNCTION Root find_root(Equation equation, i32 index) {
  const bool is_last = index == equation.count - 1;
  const i32 next = is_last ? index : index + 1;
  Root root;
  root.origin = pole_of(equation, index);
  PART span = gap_between(equation, pole_of(equation, next), root.origin);
  if (is_last) {
    Strands squares = strands_of(PART(0));
    FOR_STRANDS(i, strand, 0, equation.count,
                squares.at[strand] = multiply_add(weight_of(equation, i), weight_of(equation, i), squares.at[strand]))
    span = PART(2) * total_of(squares);
  }
  root.offset = PART(0.5) * span;

  // The bracket, and the estimates, are of the offset's magnitude.
  PART direction = PART(1);
  PART low = PART(0);
  PART high = span;
  for (i32 step = 0; step < 160; ++step) {
    const Side below = side_of(equation, 0, index + 1, index, root);
    const Side above = side_of(equation, index + 1, equation.count, next, root);
    const PART value = PART(1) + below.sum + above.sum;
    if (step == 0 && !is_last && value < PART(0)) {
      direction = PART(-1);
      root.origin = pole_of(equation, next);
      root.offset = -root.offset;
    }
    if (!nc_less(epsilon() * (PART(1) - below.sum + above.sum), native_abs(value))) break;

    const PART current = native_abs(root.offset);
    high = direction * value > PART(0) ? current : high;
    low = direction * value > PART(0) ? low : current;
    const PART level = value - below.residue / below.distance - above.residue / above.distance;
    const PART near = direction > PART(0) ? below.residue : above.residue;
    const PART far = direction > PART(0) ? above.residue : below.residue;
    PART estimate = is_last ? near / level : span * root_of_model(direction * level * span, near, far);
    if (nc_less_equal(smaller(native_abs(estimate - current), high - low), PART(2) * epsilon() * current)) break;
    if (!nc_less(low, estimate) || !nc_less(estimate, high) || (step > 20 && (step & 1) != 0)) {
      const PART floored = larger(low, high * epsilon());
      estimate = high > PART(4) * floored ? native_sqrt(floored) * native_sqrt(high) : PART(0.5) * (low + high);
    }
    root.offset = direction * estimate;
  }
  return root;
}
