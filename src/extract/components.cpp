#include "extract/components.h"

#include "extract/score.h"

namespace texelnet::extract {

std::vector<Blob> components(GreyView mask) {
  struct Run {
    Index first, end, set;
  };
  DisjointSets sets;
  std::vector<Blob> blobs;
  std::vector<Run> above;
  std::vector<Run> runs;
  for (Index y = 0; y < mask.rows(); ++y, std::swap(above, runs), runs.clear()) {
    const std::span row = mask.row(y);
    auto touching = above.begin();
    for (auto at = row.begin(); (at = std::find_if(at, row.end(), is_text)) != row.end();) {
      Run run{at - row.begin(), 0, -1};
      at = std::find_if_not(at, row.end(), is_text);
      run.end = at - row.begin();
      while (touching != above.end() && touching->end < run.first) ++touching;
      for (auto other = touching; other != above.end() && other->first <= run.end; ++other) {
        if (run.set < 0) run.set = other->set;
        sets.join(run.set, other->set);
      }
      const Blob own{run.first, y, run.end, y + 1, double(run.end - run.first)};
      if (run.set < 0) {
        run.set = sets.add();
        blobs.push_back(own);
      } else {
        blobs[run.set].join(own);
      }
      runs.push_back(run);
    }
  }
  blobs = sets.merged(std::move(blobs));
  for (Blob& blob : blobs) {
    blob.parts = 1;
    blob.heights = double(blob.height());
    blob.squares = blob.heights * blob.heights;
  }
  return blobs;
}

}  // namespace texelnet::extract
