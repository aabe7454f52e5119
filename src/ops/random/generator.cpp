#include <mutex>

#include "core/fork_safe_mutex.hpp"
#include "ops/draw.hpp"

namespace numcore::random {

struct Generator::State {
  explicit State(const GeneratorState& saved)
      : seed(saved.seed), engine(saved.engine), next{saved.offset, saved.offset_high} {
    if (engine > Engine::xoshiro256) {
      fail(ErrorKind::value, "random.generator: there is no engine number {}", static_cast<int>(engine));
    }
  }

  std::uint64_t seed;
  Engine engine;
  ForkSafeMutex mutex;
  Counter next;
};

}  // namespace numcore::random

struct numcore::detail::GeneratorAccess {
  static Counter advance(const random::Generator& generator, std::uint64_t blocks) {
    random::Generator::State& state = *generator.state_;
    const std::scoped_lock lock(state.mutex);
    const Counter first = state.next;
    if (__builtin_add_overflow(state.next.low, blocks, &state.next.low)) ++state.next.high;
    return first;
  }

  static std::weak_ptr<const void> identity(const random::Generator& generator) { return generator.state_; }
};

namespace numcore::random {

Generator::Generator(std::uint64_t seed, const GeneratorOptions& options)
    : Generator(GeneratorState{.seed = seed, .engine = options.engine, .offset = integer_bits(options.offset)}) {
  if (!is_integer(options.offset.dtype()) || !in_range(options.offset, u64)) {
    fail(ErrorKind::value, "random.generator: the offset must be an integer from 0 on, not {}", options.offset);
  }
}

Generator::Generator(const GeneratorState& state) : state_(std::make_shared<State>(state)) {}

std::uint64_t Generator::seed() const noexcept { return state_->seed; }
Engine Generator::engine() const noexcept { return state_->engine; }

std::uint64_t Generator::offset() const {
  require_untraced("Generator::offset");
  return detail::GeneratorAccess::advance(*this, 0).low;
}

GeneratorState Generator::state() const {
  require_untraced("Generator::state");
  const Counter next = detail::GeneratorAccess::advance(*this, 0);
  return {.seed = seed(), .engine = engine(), .offset = next.low, .offset_high = next.high};
}

void Generator::restore(const GeneratorState& state) const {
  require_untraced("Generator::restore");
  if (state.seed != seed() || state.engine != engine()) {
    fail(ErrorKind::value, "Generator::restore: the state is of another {}; construct a new Generator from it",
         state.seed != seed() ? "seed" : "engine");
  }
  const std::scoped_lock lock(state_->mutex);
  state_->next = {state.offset, state.offset_high};
}

void Generator::advance(std::uint64_t blocks) const { static_cast<void>(reserve(*this, blocks)); }

}  // namespace numcore::random

namespace numcore {

Counter advance(const random::Generator& generator, std::uint64_t blocks) {
  return detail::GeneratorAccess::advance(generator, blocks);
}

std::weak_ptr<const void> identity_of(const random::Generator& generator) {
  return detail::GeneratorAccess::identity(generator);
}

}  // namespace numcore
