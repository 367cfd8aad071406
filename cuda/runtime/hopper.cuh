#pragma once

#include <cuda.h>

#include <cstdint>

/// Thin names for Hopper's asynchronous instructions. Only code built for sm_90a may use them.
/// Addresses are those of the shared window.
namespace texelnet::cuda::hopper {

__device__ inline unsigned shared_address(const void* pointer) {
  return unsigned(__cvta_generic_to_shared(pointer));
}

/// An mbarrier: a phase ends when all arrivals, and all expected bytes, are in.
class Barrier {
 public:
  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals));
  }

  __device__ void arrive_expecting(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }

  /// Arrives at this barrier's twin in block `rank` of the cluster.
  __device__ void arrive_at(int rank) {
    asm volatile(
        "{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1;"
        "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(address()),
        "r"(rank)
        : "memory");
  }

  __device__ void wait(unsigned parity) {
    for (unsigned over = 0; over == 0;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
          "  selp.u32 %0, 1, 0, p; }"
          : "=r"(over)
          : "r"(address()), "r"(parity)
          : "memory");
    }
  }

  __device__ unsigned address() const { return shared_address(&state_); }

 private:
  std::uint64_t state_;
};

/// All threads of all blocks in the cluster meet, and see each other's new barriers.
__device__ inline void sync_cluster() {
  asm volatile(
      "fence.mbarrier_init.release.cluster; barrier.cluster.arrive; barrier.cluster.wait;" ::
          : "memory");
}

/// Starts copying the box at (x, y) of a matrix. What lies outside it reads as zero.
__device__ inline void copy_box(const CUtensorMap& matrix, int x, int y, unsigned to,
                                const Barrier& done) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(to),
      "l"(&matrix), "r"(x), "r"(y), "r"(done.address())
      : "memory");
}

/// The same, into each block of the cluster whose bit is set in `blocks`.
__device__ inline void multicast_box(const CUtensorMap& matrix, int x, int y, unsigned to,
                                     const Barrier& done, std::uint16_t blocks) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to),
      "l"(&matrix), "r"(x), "r"(y), "r"(done.address()), "h"(blocks)
      : "memory");
}

/// Starts copying plain bytes, a multiple of 16.
__device__ inline void copy_bytes(const void* from, int bytes, unsigned to, const Barrier& done) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "r"(bytes), "r"(done.address())
      : "memory");
}

__device__ inline void multicast_bytes(const void* from, int bytes, unsigned to,
                                       const Barrier& done, std::uint16_t blocks) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
      " [%0], [%1], %2, [%3], %4;" ::"r"(to),
      "l"(from), "r"(bytes), "r"(done.address()), "h"(blocks)
      : "memory");
}

/// Describes halves that lie eight columns of a row together, for `rows` rows, and then the next
/// eight columns.
__device__ inline std::uint64_t plain_operand(unsigned address, unsigned rows) {
  constexpr std::uint64_t eight_rows_apart = (128ull >> 4) << 32;
  return eight_rows_apart | rows << 16 | (address & 0x3ffff) >> 4;
}

/// Describes rows of 64 halves, as a copy with the 128-byte swizzle leaves them.
__device__ inline std::uint64_t operand(unsigned address) {
  constexpr std::uint64_t swizzle_128 = 1ull << 62, eight_rows_apart = (1024ull >> 4) << 32;
  return swizzle_128 | eight_rows_apart | (address & 0x3ffff) >> 4;
}

#define TEXELNET_4(n) "+f"(d[n][0]), "+f"(d[n][1]), "+f"(d[n][2]), "+f"(d[n][3])
#define TEXELNET_16(n) TEXELNET_4(n), TEXELNET_4(n + 1), TEXELNET_4(n + 2), TEXELNET_4(n + 3)
#define TEXELNET_64(n) TEXELNET_16(n), TEXELNET_16(n + 4), TEXELNET_16(n + 8), TEXELNET_16(n + 12)

/// Four warps start d += a · bᵀ: 64 rows of a, 16 columns, and 128 or 256 rows of b.
__device__ inline void wgmma(float (&d)[16][4], std::uint64_t a, std::uint64_t b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
      "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"
      "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"
      "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
      "}, %64, %65, 1, 1, 1, 0, 0;"
      : TEXELNET_64(0)
      : "l"(a), "l"(b));
}

/// Without `add`, the old d is dropped.
__device__ inline void wgmma(float (&d)[32][4], std::uint64_t a, std::uint64_t b, bool add = true) {
  asm volatile(
      "{ .reg .pred add; setp.ne.b32 add, %130, 0;"
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {"
      "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
      "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"
      "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"
      "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,"
      "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,"
      "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,"
      "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,"
      "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
      "}, %128, %129, add, 1, 1, 0, 0; }"
      : TEXELNET_64(0), TEXELNET_64(16)
      : "l"(a), "l"(b), "r"(int(add)));
}

/// Keeps the compiler from moving a use of the sums across this point.
template <int Count>
__device__ void pin(float (&d)[Count][4]) {
#pragma unroll
  for (int n = 0; n < Count; ++n) asm volatile("" : TEXELNET_4(n)::"memory");
}

#undef TEXELNET_64
#undef TEXELNET_16
#undef TEXELNET_4

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

__device__ inline void commit_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Waits until at most `Pending` committed groups are still running.
template <int Pending>
__device__ void await_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

}  // namespace texelnet::cuda::hopper
