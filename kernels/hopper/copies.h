// The tensor copy engine (TMA), and the barriers in shared memory that count its bytes.
// Shared memory is addressed in 32 bits.

#include "cuda/swizzle.h"
#include "hopper/fence.h"

FUNCTION void init_barrier(u32 barrier, u32 arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

// Waits for the end of the barrier's phase that has this parity.
FUNCTION void wait_at(u32 barrier, u32 parity) {
  asm volatile(
      "{ .reg .pred done;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "@!done bra again; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

// The phase then ends once that many bytes have arrived too.
FUNCTION void arrive_expecting(u32 barrier, u32 bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

// At that barrier of one workgroup of the cluster.
FUNCTION void arrive_at(u32 barrier, u32 member) {
#if CLUSTER > 1
  asm volatile(
      "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;\n"
      "mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(barrier),
      "r"(member)
      : "memory");
#else
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
#endif
}

// After this, every thread and copy of the cluster may use the barriers that were initialised before.
FUNCTION void publish_barriers() {
  fence_for_engines();
#if CLUSTER > 1
  asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#else
  barrier();
#endif
}

// Where a box starts in a tensor map, from its contiguous axis outward.
struct Corner {
  i32 inner;
  i32 outer;
  i32 matrix;
};

// What lies outside the matrix arrives as zeros. `ToAll` sends it to the same place in each workgroup of the cluster.
template <bool ToAll>
FUNCTION void load_box(u32 target, const TensorMap& map, Corner at, u32 barrier) {
#define LOAD_BOX "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
  if constexpr (ToAll) {
    asm volatile(LOAD_BOX ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(target), "l"(&map),
                 "r"(at.inner), "r"(at.outer), "r"(at.matrix), "r"(barrier), "h"(u16((1 << CLUSTER) - 1))
                 : "memory");
  } else {
    asm volatile(LOAD_BOX " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(target), "l"(&map), "r"(at.inner), "r"(at.outer),
                 "r"(at.matrix), "r"(barrier)
                 : "memory");
  }
}

// What lies outside the matrix is dropped.
FUNCTION void store_box(const TensorMap& map, Corner at, u32 source) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];\n"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(at.inner), "r"(at.outer), "r"(at.matrix), "r"(source)
      : "memory");
}

// Waits until at most `Pending` of this thread's stores have yet to read their source.
template <int Pending>
FUNCTION void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}
