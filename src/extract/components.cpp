#include "extract/components.h"

#include <bit>
#include <cstring>

#include "extract/score.h"

namespace texelnet::extract {
namespace {

/// The first position from `x` on that is black, or that is white. It tests many at a time.
template <bool Black>
int find_tone(std::span<const std::uint8_t> tones, int x) {
  static_assert(std::endian::native == std::endian::little && is_text(127) && !is_text(128));
  constexpr std::uint64_t high_bits = 0x8080808080808080U;
  const int width = int(tones.size());
  for (std::array<std::uint64_t, 4> words{}; Black && x + 32 <= width; x += 32) {
    std::memcpy(words.data(), &tones[x], 32);
    if ((~(words[0] & words[1] & words[2] & words[3]) & high_bits) != 0) break;
  }
  for (; x + 8 <= width; x += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &tones[x], 8);
    const std::uint64_t found = (Black ? ~word : word) & high_bits;
    if (found != 0) return x + std::countr_zero(found) / 8;
  }
  while (x < width && is_text(tones[x]) != Black) ++x;
  return x;
}

}  // namespace

void RunLabeller::add_row(Index y, std::span<const std::uint8_t> tones) {
  const Index start = std::ssize(runs_);
  Index above = last_row_ < start && runs_[last_row_].y == y - 1 ? last_row_ : start;
  last_row_ = start;
  for (int x = 0; (x = find_tone<true>(tones, x)) < std::ssize(tones);) {
    const Run run{int(y), x, find_tone<false>(tones, x)};
    x = run.end;
    const Index own = sets_.add();
    while (above < start && runs_[above].end < run.first) ++above;
    for (Index other = above; other < start && runs_[other].first <= run.end; ++other)
      sets_.join(own, other);
    runs_.push_back(run);
  }
}

RunLabeller::Components RunLabeller::finish() {
  // A counting sort. A set's root is its first run, so it is numbered before the others ask.
  std::vector<Index> numbers(runs_.size());
  Components all{std::vector<Run>(runs_.size()), {}};
  for (Index i = 0; i < std::ssize(runs_); ++i) {
    const Index root = sets_.root(i);
    if (root == i) all.starts.push_back(0);
    numbers[i] = root == i ? all.count() : numbers[root];
    ++all.starts[numbers[i]];
  }
  std::partial_sum(all.starts.begin(), all.starts.end(), all.starts.begin());
  for (Index i = std::ssize(runs_) - 1; i >= 0; --i) all.runs[--all.starts[numbers[i]]] = runs_[i];
  all.starts.push_back(std::ssize(runs_));
  return all;
}

Blob bounds(std::span<const Run> runs) {
  Blob blob{runs[0].first, runs[0].y, runs[0].end, runs.back().y + 1, 0, 1};
  for (const Run& run : runs) {
    blob.left = std::min<Index>(blob.left, run.first);
    blob.right = std::max<Index>(blob.right, run.end);
    blob.pixels += run.end - run.first;
  }
  blob.heights = double(blob.height());
  blob.squares = blob.heights * blob.heights;
  return blob;
}

RunLabeller::Components label_runs(GreyView mask) {
  RunLabeller labeller;
  for (Index y = 0; y < mask.rows(); ++y) labeller.add_row(y, mask.row(y));
  return labeller.finish();
}

std::vector<Blob> components(GreyView mask) {
  const RunLabeller::Components all = label_runs(mask);
  std::vector<Blob> blobs(all.count());
  for (Index i = 0; i < all.count(); ++i) blobs[i] = bounds(all[i]);
  return blobs;
}

}  // namespace texelnet::extract
