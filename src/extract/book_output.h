#pragma once

#include <functional>

#include "extract/plan.h"
#include "io/image/book.h"

namespace texelnet::extract {

/// Tells the user of something that concerns no single page.
using Note = std::function<void(const std::string& message)>;

/// The TIFF or PDF that a job is writing. It warns of all that an input PDF has and the output
/// lacks.
class BookOutput {
 public:
  explicit BookOutput(Note note, bool archival = false)
      : note_(std::move(note)), archival_(archival) {}

  /// For each page that is written, to a book or not.
  void note_losses(const Task& task);

  /// It notes the losses too. The first page begins the book.
  void add(const Task& task, const io::PackedPage& page);

  Index pages() const { return pages_; }
  void finish();

 private:
  Note note_;
  bool archival_;
  std::unique_ptr<io::Book> book_;
  Index pages_ = 0;
  const io::Document* last_input_ = nullptr;
};

}  // namespace texelnet::extract
