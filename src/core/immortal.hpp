// Process-wide objects that outlive every caller.
#pragma once

namespace numcore {

/// The one `T`, built at first use and never destroyed, so that a global or thread-local tensor can still be
/// released during exit.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace numcore
