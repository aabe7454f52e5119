/* <numcore/numcore.h> from C99, on the default device. */

#include <numcore/numcore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(bool holds, const char* what, int line) {
  if (holds) return;
  printf("line %d: %s does not hold; the last error is '%s'\n", line, what, numcore_last_error());
  fflush(stdout);
  _Exit(1);
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == NUMCORE_OK)
#define FAILS(kind, words, call) CHECK((call) == NUMCORE_ERROR_##kind && strstr(numcore_last_error(), words) != NULL)

/* Every handle goes here, to be released at the end. */
static numcore_value* handles[128];
static size_t handle_count;

static numcore_value** next(void) { return &handles[handle_count++]; }
static numcore_value* last(void) { return handles[handle_count - 1]; }

static numcore_value* integer(int64_t number) {
  OK(numcore_make_int(number, next()));
  return last();
}

static numcore_value* matrix(void) {
  const float elements[] = {1, 2, 3, 4, 5, 6};
  const int64_t shape[] = {2, 3};
  OK(numcore_tensor_from_host(elements, sizeof elements, NUMCORE_F32, shape, 2, next()));
  return last();
}

static bool holds_floats(const numcore_value* tensor, const float* expected, size_t count) {
  float got[16];
  OK(numcore_tensor_to_host(tensor, NUMCORE_F32, got, count * sizeof(float)));
  return memcmp(got, expected, count * sizeof(float)) == 0; /* NOLINT(bugprone-suspicious-memory-comparison) */
}

static void test_calls(void) {
  numcore_value* x = matrix();
  OK(numcore_call("transpose", &x, 1, NULL, 0, next()));
  numcore_tensor_info info;
  OK(numcore_tensor_describe(last(), &info));
  CHECK(info.dtype == NUMCORE_F32 && info.rank == 2 && info.size == 6 && info.shape[0] == 3 && info.strides[1] == 3);

  numcore_value* factors[] = {x, last()};
  OK(numcore_call("matmul", factors, 2, NULL, 0, next()));
  CHECK(holds_floats(last(), (const float[]){14, 32, 32, 77}, 4));

  numcore_value* summed[] = {x, integer(0)};
  OK(numcore_call("sum", summed, 2, (const char*[]){"axis"}, 1, next()));
  numcore_value* sums = last();
  OK(numcore_tensor_to_device(sums, "cpu", next()));
  CHECK(holds_floats(last(), (const float[]){5, 7, 9}, 3));

  numcore_value* halved[] = {x, integer(2)};
  OK(numcore_call("split", halved, 2, NULL, 0, next()));
  numcore_value* halves = last();
  size_t count = 0;
  OK(numcore_list_size(halves, &count));
  CHECK(count == 2);
  OK(numcore_list_item(halves, 1, next()));
  CHECK(holds_floats(last(), (const float[]){4, 5, 6}, 3));
  FAILS(INDEX, "list of 2", numcore_list_item(halves, 2, next()));
}

static numcore_kind kind_of_result(const char* operation, numcore_value* argument) {
  numcore_kind kind = NUMCORE_KIND_NONE;
  OK(numcore_call(operation, &argument, 1, NULL, 0, next()));
  OK(numcore_get_kind(last(), &kind));
  return kind;
}

static void test_kinds_of_objects(void) {
  numcore_value* four = integer(4);
  OK(numcore_call("eye", &four, 1, NULL, 0, next()));
  numcore_value* dense = last();
  OK(numcore_make_string("int8", next()));
  numcore_value* arguments[] = {dense, last()};
  numcore_kind kind = NUMCORE_KIND_NONE;
  OK(numcore_call("quantize", arguments, 2, NULL, 0, next()));
  OK(numcore_get_kind(last(), &kind));
  CHECK(kind == NUMCORE_KIND_QUANTIZED_MATRIX);
  CHECK(kind_of_result("sparse.prune_24", dense) == NUMCORE_KIND_PRUNED_MATRIX);
  CHECK(kind_of_result("sparse.from_dense", dense) == NUMCORE_KIND_SPARSE_MATRIX);
  numcore_value* sparse = last();
  CHECK(kind_of_result("sparse.lu", sparse) == NUMCORE_KIND_FACTORIZATION);
  CHECK(kind_of_result("sparse.ilu", sparse) == NUMCORE_KIND_LINEAR_OPERATOR);
}

/* The first block of Philox4x32-10 for a key of zero is among its authors' test vectors. */
static void test_generators(void) {
  numcore_value* seed = integer(0);
  numcore_value* four = integer(4);
  numcore_value* arguments[2];
  OK(numcore_call("random.generator", &seed, 1, NULL, 0, next()));
  arguments[0] = last();
  numcore_kind kind = NUMCORE_KIND_NONE;
  OK(numcore_get_kind(arguments[0], &kind));
  CHECK(kind == NUMCORE_KIND_GENERATOR);
  OK(numcore_make_list(&four, 1, next()));
  arguments[1] = last();
  for (int draw = 0; draw < 2; ++draw) {
    uint32_t words[4];
    OK(numcore_call("random.bits", arguments, 2, NULL, 0, next()));
    OK(numcore_tensor_to_host(last(), NUMCORE_U32, words, sizeof words));
    CHECK((words[0] == 0x6627E8D5 && words[3] == 0x9B00DBD8) == (draw == 0));
  }
}

static void test_values(void) {
  bool flag = false;
  int64_t whole = 0;
  uint64_t large = 0;
  double real = 0;
  double imaginary = 0;
  const char* text = NULL;
  OK(numcore_make_none(next()));
  OK(numcore_make_bool(true, next()));
  OK(numcore_get_bool(last(), &flag));
  OK(numcore_get_int(integer(-7), &whole));
  OK(numcore_make_uint(UINT64_MAX, next()));
  OK(numcore_get_uint(last(), &large));
  OK(numcore_make_real(2.5, next()));
  OK(numcore_get_real(last(), &real));
  CHECK(flag && whole == -7 && large == UINT64_MAX && real == 2.5);
  OK(numcore_make_complex(1, -2, next()));
  OK(numcore_get_complex(last(), &real, &imaginary));
  OK(numcore_make_string("ij", next()));
  OK(numcore_get_string(last(), &text));
  CHECK(real == 1 && imaginary == -2 && strcmp(text, "ij") == 0);
  OK(numcore_list_operations(next()));
  for (numcore_kind expected = NUMCORE_KIND_NONE; expected <= NUMCORE_KIND_LIST; ++expected) {
    numcore_kind kind = -1;
    OK(numcore_get_kind(handles[handle_count - 8 + (size_t)expected], &kind));
    CHECK(kind == expected);
  }
}

static void test_errors(void) {
  numcore_value* x = matrix();
  numcore_value* pair[] = {x, x};
  numcore_value* result = x;
  float room[6];
  FAILS(SHAPE, "inner sizes differ", numcore_call("matmul", pair, 2, NULL, 0, &result));
  CHECK(result == NULL && strcmp(numcore_status_name(NUMCORE_ERROR_SHAPE), "shape") == 0);
  FAILS(VALUE, "no_such", numcore_call("no_such", NULL, 0, NULL, 0, &result));
  FAILS(VALUE, "colour", numcore_call("sum", pair, 2, (const char*[]){"colour"}, 1, &result));
  FAILS(VALUE, "keywords", numcore_call("sum", pair, 1, NULL, 2, &result));
  FAILS(VALUE, "operation is null", numcore_call(NULL, pair, 2, NULL, 0, &result));
  FAILS(VALUE, "arguments is null", numcore_call("add", NULL, 2, NULL, 0, &result));
  FAILS(VALUE, "result is null", numcore_call("add", pair, 2, NULL, 0, NULL));
  pair[1] = NULL;
  FAILS(VALUE, "handle is null", numcore_call("add", pair, 2, NULL, 0, &result));
  FAILS(VALUE, "handle is null", numcore_share(NULL, &result));
  FAILS(VALUE, "takes a tensor", numcore_tensor_to_host(integer(1), NUMCORE_F32, room, sizeof room));
  FAILS(DTYPE, "no dtype 99", numcore_tensor_to_host(x, 99, room, sizeof room));
  CHECK(numcore_tensor_to_host(x, NUMCORE_F32, room, 4) != NUMCORE_OK);
  FAILS(DEVICE, "abacus", numcore_use_device("abacus"));
  FAILS(VALUE, "null", numcore_from_dlpack(NULL, false, &result));
  numcore_release(NULL);

  /* On a GPU this error comes late. */
  numcore_value* coded[] = {integer(5), integer(3)};
  numcore_status status = numcore_call("one_hot", coded, 2, NULL, 0, next());
  FAILS(INDEX, "out of range", status != NUMCORE_OK ? status : numcore_synchronize());
}

static void test_slices(void) {
  numcore_value* const whole = matrix();
  uint64_t five = 0;
  OK(numcore_tensor_slice(whole, -1, INT64_MAX, INT64_MIN, -2, next()));
  numcore_value* const ends = last();
  CHECK(holds_floats(ends, (const float[]){3, 1, 6, 4}, 4));
  OK(numcore_make_uint(5, next()));
  OK(numcore_get_uint(last(), &five));
  OK(numcore_tensor_assign(ends, last()));
  CHECK(five == 5 && holds_floats(whole, (const float[]){5, 2, 5, 5, 5, 5}, 6));
}

static void test_dlpack(void) {
  struct DLManagedTensorVersioned* managed = NULL;
  numcore_tensor_info info;
  OK(numcore_use_device("cpu"));
  OK(numcore_to_dlpack(matrix(), NUMCORE_STREAM_NONE, false, &managed));
  OK(numcore_from_dlpack(managed, false, next()));
  OK(numcore_tensor_describe(last(), &info));
  CHECK(info.device_kind == NUMCORE_DEVICE_CPU && holds_floats(last(), (const float[]){1, 2, 3, 4, 5, 6}, 6));
  OK(numcore_use_device(NULL));
}

int main(void) {
  numcore_value* probe = NULL;
  if (numcore_tensor_from_host(NULL, 0, NUMCORE_F32, (const int64_t[]){0}, 1, &probe) != NUMCORE_OK) {
    puts(numcore_last_error());
    return 1;
  }
  numcore_release(probe);
  test_calls();
  test_generators();
  test_kinds_of_objects();
  test_values();
  test_errors();
  test_slices();
  test_dlpack();
  while (handle_count > 0) numcore_release(handles[--handle_count]);
  printf("numcore %s works from C\n", numcore_version());
  return 0;
}
