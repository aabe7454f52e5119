/* numcore for C99, and for any language that can call C: tensors, DLPack, and every operation by name.
 *
 * A function that can fail returns a status, and numcore_last_error() then says why. No exception crosses it, and a
 * null pointer is NUMCORE_ERROR_VALUE unless a comment allows it. A function with a numcore_value** parameter gives a
 * new handle, or null if it fails; release each handle once. Arguments are only borrowed. Any thread may call anything.
 */
#ifndef NUMCORE_NUMCORE_H
#define NUMCORE_NUMCORE_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NUMCORE_C_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;
struct DLManagedTensor;
struct DLManagedTensorVersioned;

/* Errors. Each enumeration in this file is passed as an int32_t, and releases only add to its end. */

typedef int32_t numcore_status;
enum {
  NUMCORE_OK,
  NUMCORE_ERROR_INTERNAL, /* A fault of numcore's own. The rest are those of numcore::ErrorKind. */
  NUMCORE_ERROR_SHAPE,
  NUMCORE_ERROR_DTYPE,
  NUMCORE_ERROR_VALUE,
  NUMCORE_ERROR_INDEX,
  NUMCORE_ERROR_DEVICE,
  NUMCORE_ERROR_MEMORY,
  NUMCORE_ERROR_COMPILE,
  NUMCORE_ERROR_IO,
  NUMCORE_ERROR_LINALG,
  NUMCORE_ERROR_UNSUPPORTED,
  NUMCORE_ERROR_SYNTAX
};

/* As "ok" or "shape". */
NUMCORE_C_API const char* numcore_status_name(numcore_status status);
/* The message of this thread's last failure, valid until its next; empty before the first. */
NUMCORE_C_API const char* numcore_last_error(void);
/* As "major.minor.patch". */
NUMCORE_C_API const char* numcore_version(void);

/* Devices, named as "cpu", "cuda:1", "vulkan" or "auto". */

/* Where this thread's calls through this interface make new tensors. Null restores the default. */
NUMCORE_C_API numcore_status numcore_use_device(const char* device);
/* The same, and their work there goes to the caller's cudaStream_t, which must live until the thread's next choice.
 * A null stream is CUDA's legacy default one. */
NUMCORE_C_API numcore_status numcore_use_cuda_stream(const char* device, struct CUstream_st* stream);
/* The cudaStream_t that this thread's work on the device goes to: the one to give a DLPack producer. */
NUMCORE_C_API numcore_status numcore_get_cuda_stream(const char* device, struct CUstream_st** stream);
/* Waits for every device in use, and reports any late error of this thread's kernels. */
NUMCORE_C_API numcore_status numcore_synchronize(void);

/* Values: the arguments and results of operations. */

typedef struct numcore_value numcore_value;

typedef int32_t numcore_kind;
enum {
  NUMCORE_KIND_NONE,
  NUMCORE_KIND_BOOL,
  NUMCORE_KIND_INT,
  NUMCORE_KIND_UINT, /* An integer past INT64_MAX. */
  NUMCORE_KIND_REAL,
  NUMCORE_KIND_COMPLEX,
  NUMCORE_KIND_STRING,
  NUMCORE_KIND_LIST,
  NUMCORE_KIND_TENSOR,
  /* The rest come from operations, such as "random.generator" and "sparse.from_coo", and are passed on to others. */
  NUMCORE_KIND_GENERATOR,
  NUMCORE_KIND_SPARSE_MATRIX,
  NUMCORE_KIND_FACTORIZATION,
  NUMCORE_KIND_LINEAR_OPERATOR,
  NUMCORE_KIND_QUANTIZED_MATRIX,
  NUMCORE_KIND_PRUNED_MATRIX
};

NUMCORE_C_API numcore_status numcore_make_none(numcore_value** result);
NUMCORE_C_API numcore_status numcore_make_bool(bool number, numcore_value** result);
NUMCORE_C_API numcore_status numcore_make_int(int64_t number, numcore_value** result);
NUMCORE_C_API numcore_status numcore_make_uint(uint64_t number, numcore_value** result);
NUMCORE_C_API numcore_status numcore_make_real(double number, numcore_value** result);
NUMCORE_C_API numcore_status numcore_make_complex(double real, double imaginary, numcore_value** result);
NUMCORE_C_API numcore_status numcore_make_string(const char* text, numcore_value** result);
/* Here and below, an array may be null if its count is zero. */
NUMCORE_C_API numcore_status numcore_make_list(numcore_value* const* items, size_t count, numcore_value** result);
/* Another handle to the same value. A tensor's elements and a generator's position are shared. */
NUMCORE_C_API numcore_status numcore_share(const numcore_value* value, numcore_value** result);
/* Null is allowed, as for free(). */
NUMCORE_C_API void numcore_release(numcore_value* value);

NUMCORE_C_API numcore_status numcore_get_kind(const numcore_value* value, numcore_kind* kind);
/* Each of these reads its own kind of value, and no other; but the third reads any integer that is not negative. */
NUMCORE_C_API numcore_status numcore_get_bool(const numcore_value* value, bool* number);
NUMCORE_C_API numcore_status numcore_get_int(const numcore_value* value, int64_t* number);
NUMCORE_C_API numcore_status numcore_get_uint(const numcore_value* value, uint64_t* number);
NUMCORE_C_API numcore_status numcore_get_real(const numcore_value* value, double* number);
NUMCORE_C_API numcore_status numcore_get_complex(const numcore_value* value, double* real, double* imaginary);
/* The text lives as long as the handle. */
NUMCORE_C_API numcore_status numcore_get_string(const numcore_value* value, const char** text);
/* The length of a list, and a new handle to one of its items. */
NUMCORE_C_API numcore_status numcore_list_size(const numcore_value* list, size_t* count);
NUMCORE_C_API numcore_status numcore_list_item(const numcore_value* list, size_t position, numcore_value** result);

/* Tensors. */

typedef int32_t numcore_dtype;
enum {
  NUMCORE_BOOL,
  NUMCORE_I8,
  NUMCORE_I16,
  NUMCORE_I32,
  NUMCORE_I64,
  NUMCORE_U8,
  NUMCORE_U16,
  NUMCORE_U32,
  NUMCORE_U64,
  NUMCORE_F16,
  NUMCORE_BF16,
  NUMCORE_F32,
  NUMCORE_F64,
  NUMCORE_C64,
  NUMCORE_C128,
  NUMCORE_F8E4M3,
  NUMCORE_F8E5M2
};

typedef int32_t numcore_device_kind;
enum { NUMCORE_DEVICE_CPU, NUMCORE_DEVICE_CUDA, NUMCORE_DEVICE_VULKAN };

/* Its arrays live as long as the handle that it describes. */
typedef struct numcore_tensor_info {
  numcore_dtype dtype;
  numcore_device_kind device_kind;
  int32_t device_index;
  int32_t rank;
  int64_t size;
  const int64_t* shape;
  const int64_t* strides; /* In elements. */
} numcore_tensor_info;

/* A copy of row-major elements, on this thread's device. `bytes` must be exactly their size. */
NUMCORE_C_API numcore_status numcore_tensor_from_host(const void* data, size_t bytes, numcore_dtype dtype,
                                                      const int64_t* shape, size_t rank, numcore_value** result);
/* Waits, and writes the elements in row-major order, converted to `dtype`. `bytes` must be exactly their size. */
NUMCORE_C_API numcore_status numcore_tensor_to_host(const numcore_value* tensor, numcore_dtype dtype, void* data,
                                                    size_t bytes);
/* The same tensor if it is on that device, else a copy there. */
NUMCORE_C_API numcore_status numcore_tensor_to_device(const numcore_value* tensor, const char* device,
                                                      numcore_value** result);
/* A view, as Python's start:stop:step along one axis. Bounds are clipped, so INT64_MIN and INT64_MAX are the ends. */
NUMCORE_C_API numcore_status numcore_tensor_slice(const numcore_value* tensor, int32_t axis, int64_t start,
                                                  int64_t stop, int64_t step, numcore_value** result);
/* Writes a tensor or a number into the elements of `tensor`, broadcast and converted. */
NUMCORE_C_API numcore_status numcore_tensor_assign(const numcore_value* tensor, const numcore_value* source);
/* Its dtype, device and layout. */
NUMCORE_C_API numcore_status numcore_tensor_describe(const numcore_value* tensor, numcore_tensor_info* info);

/* DLPack, as in `numcore/dlpack.hpp`. */

/* The consumer's stream is given as to Python's `__dlpack__`: a cudaStream_t or one of these. The CPU ignores it. */
enum {
  NUMCORE_STREAM_UNORDERED = -1, /* The caller orders the two sides' work. */
  NUMCORE_STREAM_NONE = 0,       /* Python's None, which means the legacy default stream. */
  NUMCORE_STREAM_LEGACY = 1,
  NUMCORE_STREAM_PER_THREAD = 2
};

NUMCORE_C_API numcore_status numcore_to_dlpack(const numcore_value* tensor, intptr_t stream, bool read_only,
                                               struct DLManagedTensorVersioned** managed);
NUMCORE_C_API numcore_status numcore_to_legacy_dlpack(const numcore_value* tensor, intptr_t stream,
                                                      struct DLManagedTensor** managed);
/* These two take `managed` over, even if they fail. A read-only tensor is copied unless `share_read_only`. */
NUMCORE_C_API numcore_status numcore_from_dlpack(struct DLManagedTensorVersioned* managed, bool share_read_only,
                                                 numcore_value** result);
NUMCORE_C_API numcore_status numcore_from_legacy_dlpack(struct DLManagedTensor* managed, numcore_value** result);

/* Operations: those that `numcore ops` lists. */

/* The last `keyword_count` of the arguments are named by `keywords`. Several results come as a list. */
NUMCORE_C_API numcore_status numcore_call(const char* operation, numcore_value* const* arguments, size_t count,
                                          const char* const* keywords, size_t keyword_count, numcore_value** result);
/* A list of every operation's signature, as "cumsum(x, axis=None, dtype=None)". */
NUMCORE_C_API numcore_status numcore_list_operations(numcore_value** result);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
