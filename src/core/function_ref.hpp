// A callback that neither owns nor allocates.
#pragma once

namespace numcore {

template <class Signature>
class FunctionRef;

/// Refers to a callable, which has to outlive it.
template <class... Arguments>
class FunctionRef<void(Arguments...)> {
 public:
  template <class Callable>
  FunctionRef(const Callable& callable) noexcept
      : callable_(&callable), call_([](const void* target, Arguments... arguments) {
          (*static_cast<const Callable*>(target))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { call_(callable_, arguments...); }

 private:
  const void* callable_;
  void (*call_)(const void*, Arguments...);
};

}  // namespace numcore
