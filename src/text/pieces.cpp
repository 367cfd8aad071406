#include "text/pieces.h"

#include "text/score.h"

namespace texelnet::text {

std::vector<Piece> components(GreyView mask) {
  struct Run {
    Index first, end, set;
  };
  Sets sets;
  std::vector<Piece> pieces;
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
      const Piece own{run.first, y, run.end, y + 1, double(run.end - run.first)};
      if (run.set < 0) {
        run.set = sets.add();
        pieces.push_back(own);
      } else {
        pieces[run.set].join(own);
      }
      runs.push_back(run);
    }
  }
  pieces = sets.merged(std::move(pieces));
  for (Piece& piece : pieces) {
    piece.parts = 1;
    piece.heights = double(piece.height());
    piece.squares = piece.heights * piece.heights;
  }
  return pieces;
}

}  // namespace texelnet::text
