#pragma once

#include <qpdf/ClosedFileInputSource.hh>
#include <qpdf/QPDF.hh>
#include <qpdf/QPDFMatrix.hh>
#include <qpdf/QPDFPageObjectHelper.hh>

#include "core/error.h"
#include "io/file/files.h"
#include "io/pdf/page.h"

/// What the files of this folder share of libqpdf.
namespace texelnet::io::pdf {

using Object = QPDFObjectHandle;

/// An existing PDF. Its file is open only during `use`, so that a job can have thousands.
class File {
 public:
  explicit File(const Path& path);

  /// Runs `work` on the document, and turns libqpdf's exceptions into errors for the user.
  template <class Work>
  decltype(auto) use(Work&& work) {
    const std::unique_ptr<ClosedFileInputSource, void (*)(ClosedFileInputSource*)> opened(
        input_.get(), [](ClosedFileInputSource* input) { input->stayOpen(false); });
    input_->stayOpen(true);
    try {
      return work(document_);
    } catch (const QPDFExc& error) {
      if (error.getErrorCode() == qpdf_e_password) throw Error("the PDF is locked by a password");
      throw Error("the PDF is cut off or damaged: " + error.getMessageDetail());
    } catch (const Error&) {
      throw;
    } catch (const std::runtime_error& error) {
      throw Error(std::string("the PDF is cut off or damaged: ") + error.what());
    }
  }

 private:
  std::shared_ptr<ClosedFileInputSource> input_;
  QPDF document_;
};

/// The entry of a dictionary or of a stream's dictionary; null if `object` is neither.
Object entry(Object object, const std::string& key);

double number_or(Object object, double fallback);

/// A copy of a dictionary that may be changed; an empty one for anything else.
Object own_dictionary(Object object);

/// First `inner`, and then `outer`.
QPDFMatrix operator*(QPDFMatrix outer, const QPDFMatrix& inner);
QPDFMatrix inverse(const QPDFMatrix& matrix);
QPDFMatrix to_matrix(const Affine& affine);

/// Its six numbers, finer than libqpdf writes them.
std::string operands_of(const QPDFMatrix& matrix);

/// PDF puts an image's first row at the top of the unit square. This takes y to 1 - y.
inline QPDFMatrix flip() { return {1, 0, 0, -1, 0, 1}; }

}  // namespace texelnet::io::pdf
