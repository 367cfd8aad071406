#include "cuda/runtime/staging.h"

#include <mutex>

#include "core/ranks.h"
#include "cuda/runtime/buffer.h"

namespace texelnet::cuda {
namespace {

constexpr Index piece_bytes = 4 << 20, ring_pieces = 4;

/// Pinning takes milliseconds, so the process keeps as many sets of buffers as it has used at once.
std::shared_ptr<char> borrow_pinned_buffers() {
  static std::mutex mutex;
  static std::vector<void*> idle;
  const std::scoped_lock lock(mutex);
  void* pinned = nullptr;
  if (idle.empty()) {
    check(cudaHostAlloc(&pinned, ring_pieces * piece_bytes, cudaHostAllocPortable));
  } else {
    pinned = idle.back();
    idle.pop_back();
  }
  return {static_cast<char*>(pinned), [](char* used) {
            const std::scoped_lock again(mutex);
            idle.push_back(used);
          }};
}

class Ring {
 public:
  Ring(const Device& device, Index items, Index item_bytes)
      : stream_(device.stream()), items_(items), piece_items_(piece_bytes / item_bytes) {
    for (Index i = 0; i < ring_pieces; ++i) copied_.push_back(make_event(cudaEventDisableTiming));
  }
  ~Ring() { cudaStreamSynchronize(stream_); }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;

  /// Whether a copy is large enough to gain, and its items fit into a piece.
  static bool suits(Index items, Index item_bytes) {
    return items * item_bytes >= piece_bytes / 4 && item_bytes <= piece_bytes;
  }

  Index pieces() const { return divide_up(items_, piece_items_); }
  Index first(Index piece) const { return piece * piece_items_; }
  Index count(Index piece) const { return std::min(piece_items_, items_ - first(piece)); }
  char* buffer(Index piece) const { return pinned_.get() + piece % ring_pieces * piece_bytes; }

  void queue_copy(Index piece, void* to, const void* from, Index bytes) const {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
    check(cudaEventRecord(copied_[piece % ring_pieces].get(), stream_));
  }

  /// Waits for the last copy of the piece's buffer, and shares its items out among threads.
  void visit(Index piece, Index item_bytes, const VisitPiece& work) const {
    check(cudaEventSynchronize(copied_[piece % ring_pieces].get()));
    const int threads = std::min(cpu_threads(), 8);
#pragma omp parallel for num_threads(threads)
    for (int number = 0; number < threads; ++number) {
      const Share share{number, threads};
      const Index from = share.first(count(piece));
      if (const Index end = share.end(count(piece)); end > from)
        work(first(piece) + from, end - from, buffer(piece) + from * item_bytes);
    }
  }

 private:
  cudaStream_t stream_;
  Index items_, piece_items_;
  std::shared_ptr<char> pinned_ = borrow_pinned_buffers();
  std::vector<Event> copied_;
};

}  // namespace

void upload_in_pieces(const Device& device, void* to, Index items, Index item_bytes,
                      const VisitPiece& write) {
  if (items == 0) return;
  if (!Ring::suits(items, item_bytes)) {
    std::vector<char> whole(items * item_bytes);
    write(0, items, whole.data());
    check(cudaMemcpyAsync(to, whole.data(), whole.size(), cudaMemcpyDefault, device.stream()));
    return;
  }
  const Ring ring(device, items, item_bytes);
  for (Index piece = 0; piece < ring.pieces(); ++piece) {
    ring.visit(piece, item_bytes, write);
    ring.queue_copy(piece, static_cast<char*>(to) + ring.first(piece) * item_bytes,
                    ring.buffer(piece), ring.count(piece) * item_bytes);
  }
}

void download_in_pieces(const Device& device, const void* from, Index items, Index item_bytes,
                        const VisitPiece& read) {
  if (items == 0) return;
  const auto* bytes = static_cast<const char*>(from);
  if (!Ring::suits(items, item_bytes)) {
    Matrix<char> whole(items, item_bytes);
    fetch<char>({bytes, items, item_bytes, item_bytes}, whole, device.stream());
    return read(0, items, whole.values().data());
  }
  const Ring ring(device, items, item_bytes);
  for (Index piece = -ring_pieces; piece < ring.pieces(); ++piece) {
    if (piece >= 0) ring.visit(piece, item_bytes, read);
    if (const Index next = piece + ring_pieces; next < ring.pieces()) {
      ring.queue_copy(next, ring.buffer(next), bytes + ring.first(next) * item_bytes,
                      ring.count(next) * item_bytes);
    }
  }
  fetched_bytes += items * item_bytes;
}

}  // namespace texelnet::cuda
