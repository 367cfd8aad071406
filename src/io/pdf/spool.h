#pragma once

#include <fstream>

#include "io/pdf/objects.h"

namespace texelnet::io::pdf {

/// Bytes that wait on the disk until the PDF is written, so that memory does not grow with a book.
class Spool {
 public:
  struct Piece {
    Index offset = 0, size = 0;
  };

  /// It lies beside `output`, as a temporary file.
  explicit Spool(const Path& output) : file_(output) {}

  Piece put(std::string_view bytes) {
    file_.append(bytes);
    size_ += std::ssize(bytes);
    return {size_ - std::ssize(bytes), std::ssize(bytes)};
  }

  std::string get(const Piece& piece) const {
    std::string bytes(piece.size, '\0');
    if (!std::ifstream(file_.temporary()).seekg(piece.offset).read(bytes.data(), piece.size))
      throw FileError(file_.path(), "cannot be written: its temporary file has gone");
    return bytes;
  }

  /// `dictionary` is in PDF's syntax. The spool must outlive the writing of `document`.
  Object stream(QPDF& document, const std::string& dictionary, std::string_view bytes) {
    Object result = document.newStream();
    result.replaceDict(Object::parse(&document, dictionary));
    result.replaceStreamData(
        [this, piece = put(bytes)](Pipeline* pipeline) {
          pipeline->writeString(get(piece));
          pipeline->finish();
        },
        entry(result, "/Filter"), entry(result, "/DecodeParms"));
    return result;
  }

 private:
  PendingFile file_;
  Index size_ = 0;
};

}  // namespace texelnet::io::pdf
