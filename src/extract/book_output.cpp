#include "extract/book_output.h"

#include <fmt/format.h>

#include <utility>

#include "io/pdf/source.h"

namespace texelnet::extract {

void BookOutput::note_losses(const Task& task) {
  const io::pdf::Source* source = task.document->pdf();
  if (std::exchange(last_input_, task.document.get()) == task.document.get() || source == nullptr)
    return;
  const std::string input = task.input.string();
  if (source->is_signed())
    note_(input + ": it is digitally signed, and the signature will not hold for the output");
  if (io::extension(task.output) != ".pdf" && !source->extras().empty()) {
    note_(fmt::format("{}: only a PDF as the output keeps its {}", input,
                      fmt::join(source->extras(), ", ")));
  }
}

void BookOutput::add(const Task& task, const io::PackedPage& page) {
  note_losses(task);
  if (!book_) {
    if (task.output.has_parent_path()) create_directories(task.output.parent_path());
    book_ = io::Book::create(task.output, archival_);
  }
  book_->add(page, task.document.get(), task.page);
  ++pages_;
}

void BookOutput::finish() {
  pages_ = 0;
  if (!book_) return;
  for (const std::string& note : std::exchange(book_, nullptr)->finish()) note_(note);
}

}  // namespace texelnet::extract
