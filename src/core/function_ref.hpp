// A callback that neither owns nor allocates.
#pragma once

namespace numcore {

template <class Signature>
class FunctionRef;

/// Refers to a callable, which has to outlive it.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
  FunctionRef(const Callable& callable) noexcept
      : callable_(&callable), call_([](const void* target, Arguments... arguments) {
          return static_cast<Result>((*static_cast<const Callable*>(target))(arguments...));
        }) {}

  Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace numcore
