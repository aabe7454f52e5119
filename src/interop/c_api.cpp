// <numcore/numcore.h>. A handle is a registry value on the heap, and every function runs inside `guarded`.

#include <array>
#include <bit>
#include <complex>
#include <new>
#include <optional>
#include <span>

#include "core/format.hpp"
#include "core/layout.hpp"
#include "numcore/create.hpp"
#include "numcore/dlpack.hpp"
#include "numcore/numcore.h"
#include "numcore/registry.hpp"

struct numcore_value {
  numcore::registry::Value value;
};

namespace numcore {
namespace {

using registry::List;
using registry::Value;

constexpr numcore_status status_of(ErrorKind kind) { return NUMCORE_ERROR_SHAPE + static_cast<numcore_status>(kind); }

static_assert(status_of(ErrorKind::syntax) == NUMCORE_ERROR_SYNTAX);
static_assert(static_cast<int>(f8e5m2) == NUMCORE_F8E5M2 && all_dtypes.size() == NUMCORE_F8E5M2 + 1);
static_assert(static_cast<int>(DeviceKind::vulkan) == NUMCORE_DEVICE_VULKAN);

/// A fixed buffer, so that reporting an error cannot fail, even in an exit handler.
thread_local std::array<char, 4096> last_error{};

/// What the thread has chosen. A scope cannot stay open between calls, so each call opens its own.
thread_local std::optional<Device> chosen_device;
thread_local std::optional<Stream> chosen_stream;

numcore_status report(numcore_status status, std::string_view message) noexcept {
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return status;
}

/// The function being served, which checks its pointers.
class Entry {
 public:
  explicit Entry(const char* function) : function_(function) {}

  template <class T>
  T& deref(T* pointer, const char* name) const {
    if (pointer == nullptr) fail(ErrorKind::value, "{}: {} is null", function_, name);
    return *pointer;
  }

  template <class T>
  std::span<T> array(T* first, std::size_t count, const char* name) const {
    return count == 0 ? std::span<T>() : std::span(&deref(first, name), count);
  }

  [[nodiscard]] const char* text(const char* pointer, const char* name) const { return &deref(pointer, name); }

  [[nodiscard]] const Value& value(const numcore_value* handle) const { return deref(handle, "a handle").value; }

  /// The content of a handle, which must be a `T`: a kind of value, or of number.
  template <class T>
  const T& content(const numcore_value* handle, const char* wanted) const {
    const T* found = nullptr;
    if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::complex<double>>) {
      if (const auto* number = value(handle).get_if<Scalar>()) found = std::get_if<T>(&number->value());
    } else {
      found = value(handle).get_if<T>();
    }
    if (found == nullptr) fail(ErrorKind::value, "{}: takes {}: {}", function_, wanted, describe(value(handle)));
    return *found;
  }

  [[nodiscard]] const Tensor& tensor(const numcore_value* handle) const { return content<Tensor>(handle, "a tensor"); }

  [[nodiscard]] DType dtype(numcore_dtype code) const {
    if (code < 0 || code >= std::ssize(all_dtypes)) fail(ErrorKind::dtype, "{}: there is no dtype {}", function_, code);
    return static_cast<DType>(code);
  }

 private:
  const char* function_;
};

template <class Body>
numcore_status guarded(const char* function, Body body) noexcept {
  try {
    body(Entry(function));
    return NUMCORE_OK;
  } catch (const Error& error) {
    return report(status_of(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    return report(NUMCORE_ERROR_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return report(NUMCORE_ERROR_INTERNAL, error.what());
  } catch (...) {
    return report(NUMCORE_ERROR_INTERNAL, "an unknown exception");
  }
}

/// Puts the thread's choices in force.
class ChosenPlace {
 public:
  ChosenPlace() {
    if (chosen_device) device_.emplace(*chosen_device);
    if (chosen_stream) stream_.emplace(*chosen_stream);
  }

 private:
  std::optional<DeviceScope> device_;
  std::optional<StreamScope> stream_;
};

/// Gives the caller a handle to the value that `make` returns. That runs even if `result` is null, since it may have a
/// DLPack tensor to take over.
template <class Make>
numcore_status give(const char* function, numcore_value** result, Make make) noexcept {
  const numcore_status status = guarded(function, [&](const Entry& entry) {
    Value value = make(entry);
    numcore_value*& handle = entry.deref(result, "result");
    handle = new numcore_value{std::move(value)};  // NOLINT(bugprone-unhandled-exception-at-new): guarded has it
  });
  if (status != NUMCORE_OK && result != nullptr) *result = nullptr;
  return status;
}

template <class T>
numcore_status give_value(const char* function, numcore_value** result, T content) noexcept {
  return give(function, result, [&](const Entry&) { return Value(content); });
}

template <class T>
numcore_status read_number(const char* function, const numcore_value* value, const char* wanted, T* number) noexcept {
  return guarded(function,
                 [&](const Entry& entry) { entry.deref(number, "number") = entry.content<T>(value, wanted); });
}

numcore_kind kind_of(const Value& value) {
  if (value.is_none()) return NUMCORE_KIND_NONE;
  if (const auto* number = value.get_if<Scalar>()) {
    return NUMCORE_KIND_BOOL + static_cast<numcore_kind>(number->value().index());
  }
  if (value.get_if<std::string>() != nullptr) return NUMCORE_KIND_STRING;
  if (value.get_if<List>() != nullptr) return NUMCORE_KIND_LIST;
  if (value.get_if<Tensor>() != nullptr) return NUMCORE_KIND_TENSOR;
  if (value.get_if<random::Generator>() != nullptr) return NUMCORE_KIND_GENERATOR;
  if (value.get_if<sparse::Matrix>() != nullptr) return NUMCORE_KIND_SPARSE_MATRIX;
  if (value.get_if<sparse::Factorization>() != nullptr) return NUMCORE_KIND_FACTORIZATION;
  if (value.get_if<sparse::LinearOperator>() != nullptr) return NUMCORE_KIND_LINEAR_OPERATOR;
  if (value.get_if<QuantizedMatrix>() != nullptr) return NUMCORE_KIND_QUANTIZED_MATRIX;
  if (value.get_if<sparse::PrunedMatrix>() != nullptr) return NUMCORE_KIND_PRUNED_MATRIX;
  fail(ErrorKind::unsupported, "numcore_get_kind: C has no kind for {}", describe(value));
}

/// The options that export `x` to a stream that is numbered as in Python's protocol.
ToDLPackOptions hand_over(const Tensor& x, std::intptr_t stream) {
  const Device device = x.device();
  if (device.kind() != DeviceKind::cuda) return {};
  switch (stream) {
    case NUMCORE_STREAM_UNORDERED: return {.ordered = false};
    case NUMCORE_STREAM_NONE:
    case NUMCORE_STREAM_LEGACY:
    // The per-thread stream cannot be adopted, but it waits for the legacy one, as every blocking stream does.
    case NUMCORE_STREAM_PER_THREAD: return {};
    default:
      if (stream < 0) fail(ErrorKind::value, "to_dlpack: {} is not a stream", stream);
      return {.stream = Stream::adopt(std::bit_cast<CUstream_st*>(stream), device)};
  }
}

}  // namespace
}  // namespace numcore

using namespace numcore;

const char* numcore_status_name(numcore_status status) {
  if (status >= NUMCORE_ERROR_SHAPE && status <= NUMCORE_ERROR_SYNTAX) {
    return to_string(static_cast<ErrorKind>(status - NUMCORE_ERROR_SHAPE)).data();  // A view of a whole literal.
  }
  return status == NUMCORE_OK ? "ok" : status == NUMCORE_ERROR_INTERNAL ? "internal" : "unknown";
}

const char* numcore_last_error() { return last_error.data(); }
const char* numcore_version() { return version().data(); }

numcore_status numcore_use_device(const char* device) {
  return guarded(__func__, [&](const Entry&) {
    std::optional<Device> chosen;
    if (device != nullptr) {
      const DeviceScope must_open(chosen.emplace(device));
    }
    chosen_device = chosen;
    chosen_stream.reset();
  });
}

numcore_status numcore_use_cuda_stream(const char* device, CUstream_st* stream) {
  return guarded(__func__, [&](const Entry& entry) {
    chosen_stream = Stream::adopt(stream, entry.text(device, "device"));
    chosen_device.reset();
  });
}

numcore_status numcore_get_cuda_stream(const char* device, CUstream_st** stream) {
  return guarded(__func__, [&](const Entry& entry) {
    const ChosenPlace place;
    entry.deref(stream, "stream") = current_stream(entry.text(device, "device")).cuda_handle();
  });
}

numcore_status numcore_synchronize() {
  return guarded(__func__, [](const Entry&) { synchronize(); });
}

numcore_status numcore_make_none(numcore_value** result) { return give_value(__func__, result, Value()); }
numcore_status numcore_make_bool(bool number, numcore_value** result) { return give_value(__func__, result, number); }
numcore_status numcore_make_int(int64_t number, numcore_value** result) { return give_value(__func__, result, number); }
numcore_status numcore_make_uint(uint64_t number, numcore_value** result) {
  return give_value(__func__, result, number);
}
numcore_status numcore_make_real(double number, numcore_value** result) { return give_value(__func__, result, number); }

numcore_status numcore_make_complex(double real, double imaginary, numcore_value** result) {
  return give_value(__func__, result, std::complex(real, imaginary));
}

numcore_status numcore_make_string(const char* text, numcore_value** result) {
  return give(__func__, result, [&](const Entry& entry) { return entry.text(text, "text"); });
}

numcore_status numcore_make_list(numcore_value* const* items, size_t count, numcore_value** result) {
  return give(__func__, result, [&](const Entry& entry) {
    List list;
    for (const numcore_value* item : entry.array(items, count, "items")) list.push_back(entry.value(item));
    return list;
  });
}

numcore_status numcore_share(const numcore_value* value, numcore_value** result) {
  return give(__func__, result, [&](const Entry& entry) { return entry.value(value); });
}

void numcore_release(numcore_value* value) { delete value; }

numcore_status numcore_get_kind(const numcore_value* value, numcore_kind* kind) {
  return guarded(__func__, [&](const Entry& entry) { entry.deref(kind, "kind") = kind_of(entry.value(value)); });
}

numcore_status numcore_get_bool(const numcore_value* value, bool* number) {
  return read_number(__func__, value, "a bool", number);
}

numcore_status numcore_get_int(const numcore_value* value, int64_t* number) {
  return read_number(__func__, value, "an integer up to INT64_MAX", number);
}

numcore_status numcore_get_uint(const numcore_value* value, uint64_t* number) {
  return guarded(__func__, [&](const Entry& entry) {
    const auto* scalar = entry.value(value).get_if<Scalar>();
    const auto* small = scalar != nullptr ? std::get_if<std::int64_t>(&scalar->value()) : nullptr;
    entry.deref(number, "number") = small != nullptr && *small >= 0
                                        ? static_cast<std::uint64_t>(*small)
                                        : entry.content<std::uint64_t>(value, "an integer that is not negative");
  });
}

numcore_status numcore_get_real(const numcore_value* value, double* number) {
  return read_number(__func__, value, "a real number", number);
}

numcore_status numcore_get_complex(const numcore_value* value, double* real, double* imaginary) {
  return guarded(__func__, [&](const Entry& entry) {
    const auto number = entry.content<std::complex<double>>(value, "a complex number");
    entry.deref(real, "real") = number.real();
    entry.deref(imaginary, "imaginary") = number.imag();
  });
}

numcore_status numcore_get_string(const numcore_value* value, const char** text) {
  return guarded(__func__, [&](const Entry& entry) {
    entry.deref(text, "text") = entry.content<std::string>(value, "a string").c_str();
  });
}

numcore_status numcore_list_size(const numcore_value* list, size_t* count) {
  return guarded(__func__,
                 [&](const Entry& entry) { entry.deref(count, "count") = entry.content<List>(list, "a list").size(); });
}

numcore_status numcore_list_item(const numcore_value* list, size_t position, numcore_value** result) {
  return give(__func__, result, [&](const Entry& entry) {
    const List& items = entry.content<List>(list, "a list");
    if (position >= items.size()) {
      fail(ErrorKind::index, "numcore_list_item: position {} is out of range for a list of {}", position, items.size());
    }
    return items[position];
  });
}

numcore_status numcore_tensor_from_host(const void* data, size_t bytes, numcore_dtype dtype, const int64_t* shape,
                                        size_t rank, numcore_value** result) {
  return give(__func__, result, [&](const Entry& entry) {
    const ChosenPlace place;
    return from_bytes(entry.array(static_cast<const std::byte*>(data), bytes, "data"), entry.dtype(dtype),
                      entry.array(shape, rank, "shape"));
  });
}

numcore_status numcore_tensor_to_host(const numcore_value* tensor, numcore_dtype dtype, void* data, size_t bytes) {
  return guarded(__func__, [&](const Entry& entry) {
    const ChosenPlace place;
    entry.tensor(tensor).copy_to(entry.array(static_cast<std::byte*>(data), bytes, "data"), entry.dtype(dtype));
  });
}

numcore_status numcore_tensor_to_device(const numcore_value* tensor, const char* device, numcore_value** result) {
  return give(__func__, result, [&](const Entry& entry) {
    const ChosenPlace place;
    return entry.tensor(tensor).to(entry.text(device, "device"));
  });
}

numcore_status numcore_tensor_slice(const numcore_value* tensor, int32_t axis, int64_t start, int64_t stop,
                                    int64_t step, numcore_value** result) {
  return give(__func__, result, [&](const Entry& entry) {
    const Tensor& x = entry.tensor(tensor);
    std::vector<Subscript> subscripts(checked_axis("numcore_tensor_slice", axis, x.rank()), slice());
    subscripts.emplace_back(slice(start, stop, step));
    return x.view(subscripts);
  });
}

numcore_status numcore_tensor_assign(const numcore_value* tensor, const numcore_value* source) {
  return guarded(__func__, [&](const Entry& entry) {
    const ChosenPlace place;
    const auto* number = entry.value(source).get_if<Scalar>();
    entry.tensor(tensor).assign(number != nullptr ? Operand(*number) : Operand(entry.tensor(source)));
  });
}

numcore_status numcore_tensor_describe(const numcore_value* tensor, numcore_tensor_info* info) {
  return guarded(__func__, [&](const Entry& entry) {
    const Tensor& x = entry.tensor(tensor);
    entry.deref(info, "info") = {.dtype = static_cast<numcore_dtype>(x.dtype()),
                                 .device_kind = static_cast<numcore_device_kind>(x.device().kind()),
                                 .device_index = x.device().index(),
                                 .rank = x.rank(),
                                 .size = x.size(),
                                 .shape = x.shape().begin(),
                                 .strides = x.strides().begin()};
  });
}

numcore_status numcore_to_dlpack(const numcore_value* tensor, intptr_t stream, bool read_only,
                                 DLManagedTensorVersioned** managed) {
  return guarded(__func__, [&](const Entry& entry) {
    entry.deref(managed, "managed") = nullptr;
    const ChosenPlace place;
    ToDLPackOptions options = hand_over(entry.tensor(tensor), stream);
    options.read_only = read_only;
    *managed = to_dlpack(entry.tensor(tensor), options);
  });
}

numcore_status numcore_to_legacy_dlpack(const numcore_value* tensor, intptr_t stream, DLManagedTensor** managed) {
  return guarded(__func__, [&](const Entry& entry) {
    entry.deref(managed, "managed") = nullptr;
    const ChosenPlace place;
    *managed = to_legacy_dlpack(entry.tensor(tensor), hand_over(entry.tensor(tensor), stream));
  });
}

numcore_status numcore_from_dlpack(DLManagedTensorVersioned* managed, bool share_read_only, numcore_value** result) {
  return give(__func__, result, [&](const Entry&) {
    const ChosenPlace place;
    return from_dlpack(managed, {.share_read_only = share_read_only});
  });
}

numcore_status numcore_from_legacy_dlpack(DLManagedTensor* managed, numcore_value** result) {
  return give(__func__, result, [&](const Entry&) {
    const ChosenPlace place;
    return from_dlpack(managed);
  });
}

numcore_status numcore_call(const char* operation, numcore_value* const* arguments, size_t count,
                            const char* const* keywords, size_t keyword_count, numcore_value** result) {
  return give(__func__, result, [&](const Entry& entry) {
    static_cast<void>(entry.deref(result, "result"));  // Before an operation that writes in place has done so.
    if (keyword_count > count)
      fail(ErrorKind::value, "numcore_call: {} keywords for {} arguments", keyword_count, count);
    std::vector<const Value*> values;
    std::vector<std::string> names;
    for (const numcore_value* handle : entry.array(arguments, count, "arguments"))
      values.push_back(&entry.value(handle));
    for (const char* name : entry.array(keywords, keyword_count, "keywords"))
      names.emplace_back(entry.text(name, "a keyword"));
    const ChosenPlace place;
    return registry::Call(registry::find(entry.text(operation, "operation")), count - keyword_count, names)(values);
  });
}

numcore_status numcore_list_operations(numcore_value** result) {
  return give(__func__, result, [](const Entry&) {
    List signatures;
    for (const registry::Operation& operation : registry::operations())
      signatures.emplace_back(std::string(operation.signature()));
    return signatures;
  });
}
