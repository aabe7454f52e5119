// The binary layout of DLPack 1.1 (https://github.com/dmlc/dlpack). Distributions still ship headers of 0.x, which
// lack the versioned tensor.
#pragma once

#include <cstdint>

namespace numcore::dlpack {

enum class DeviceType : std::int32_t { cpu = 1, cuda = 2, cuda_pinned = 3, cuda_managed = 13 };

enum class TypeCode : std::uint8_t {
  signed_integer = 0,
  unsigned_integer = 1,
  ieee_float = 2,
  brain_float = 4,
  complex = 5,
  boolean = 6,
  float8_e4m3fn = 10,
  float8_e5m2 = 12,
};

struct DataType {
  TypeCode code;
  std::uint8_t bits;
  std::uint16_t lanes;

  friend bool operator==(DataType, DataType) = default;
};

struct View {
  void* data;
  DeviceType device_type;
  std::int32_t device_index;
  std::int32_t rank;
  DataType type;
  std::int64_t* shape;
  std::int64_t* strides;  ///< In elements; null for row-major.
  std::uint64_t byte_offset;
};

/// `DLManagedTensor`.
struct Legacy {
  View view;
  void* context;
  void (*deleter)(Legacy*);
};

/// `DLManagedTensorVersioned`. Under another major version, only the members up to the deleter may be read.
struct Versioned {
  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  View view;
};

inline constexpr std::uint32_t major_version = 1;
inline constexpr std::uint32_t minor_version = 1;
inline constexpr std::uint64_t read_only_flag = 1;

}  // namespace numcore::dlpack
