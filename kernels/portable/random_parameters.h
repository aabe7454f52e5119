// The parameter blocks of the kernels that draw. The host includes this file too.

// In the order of numcore::Distribution, Sampler and random::Engine.
#define DISTRIBUTION_BITS 0
#define DISTRIBUTION_UNIFORM 1
#define DISTRIBUTION_NORMAL 2
#define DISTRIBUTION_EXPONENTIAL 3
#define DISTRIBUTION_LAPLACE 4
#define DISTRIBUTION_INTEGERS 5
#define DISTRIBUTION_BERNOULLI 6

#define SAMPLER_GAMMA 0
#define SAMPLER_LOG_GAMMA 1
#define SAMPLER_POISSON 2
#define SAMPLER_BINOMIAL 3

#define ENGINE_THREEFRY 1
#define ENGINE_PCG64 2
#define ENGINE_XOSHIRO256 3

#define DRAW_STEPS 4  // The blocks that one thread draws from.

// Where a kernel gets its blocks.
struct BlockSource {
  u64 stored;  // Those that engine.h has written, or 0 for Philox, which each kernel runs itself.
  u64 key;
  u64 counter_low;
  u64 counter_high;
};

struct DrawParameters {
  u64 target;
  i64 count;
  BlockSource source;
  u64 parameter[3];
  i32 distribution;
  i32 out_dtype;
};

struct SampleParameters {
  u64 target;
  i64 count;
  BlockSource source;
  u64 parameter[2];  // A number's bits, or a vector's address.
  u64 period[2];     // That vector's length, or 0.
  i32 method;        // A sampler, which is a word that GLSL reserves.
  i32 out_dtype;
};

#define ENGINE_JUMPS 20  // A launch has at most 2 to this many threads.

struct EngineParameters {
  u64 target;
  i64 blocks;
  u64 start[4];                 // Threefry's key and counter, or another engine's state.
  u64 jumps[4 * ENGINE_JUMPS];  // Over the blocks of 1, 2, 4 ... threads.
  i32 engine;
  i32 run;  // The consecutive blocks of one thread.
};

struct SequenceParameters {
  u64 target;
  u64 table;
  u64 count;
  u64 dimensions;
  u64 highest;
  u32 skip;
  i32 is_sobol;
  i32 out_dtype;
  i32 unused;
};
