#include "io/pdf/writer.h"

#include <fmt/format.h>

#include <qpdf/QPDFAcroFormDocumentHelper.hh>
#include <qpdf/QPDFSystemError.hh>
#include <qpdf/QPDFWriter.hh>

#include "io/pdf/archival.h"
#include "io/pdf/painter.h"

namespace texelnet::io::pdf {
namespace {

/// Makes these the document's pages. Others may still be the target of a bookmark, and are emptied.
void set_pages(QPDF& document, const std::vector<Object>& pages) {
  const std::vector<Object> before = document.getAllPages();
  Object tree = document.getRoot().getKey("/Pages");
  std::set<QPDFObjGen> kept;
  for (Object page : pages) {
    page.replaceKey("/Parent", tree);
    kept.insert(page.getObjGen());
  }
  for (Object page : before) {
    if (kept.contains(page.getObjGen())) continue;
    for (const char* key : {"/Contents", "/Resources", "/Parent"}) page.removeKey(key);
  }
  tree.replaceKey("/Kids", Object::newArray(pages));
  tree.replaceKey("/Count", Object::newInteger(std::ssize(pages)));
  document.updateAllPagesCache();
}

/// The pixels that were read of an area stand for its points exactly, at whatever resolution.
double exact_dpi(const Page& page, const Area& area) {
  return std::abs(page.x_dpi - area.dpi) < 1 ? area.dpi : page.x_dpi;
}

}  // namespace

class Writer::Assembly {
 public:
  Assembly(const Path& path, bool archival) : file_(path), spool_(path), archival_(archival) {}

  void add(const Page& page, const Source* source, Index number) {
    entries_.push_back({spool_.put(serialise(page)), source, number});
    if (first_ == nullptr) first_ = source;
  }

  std::vector<std::string> finish() {
    if (first_ == nullptr) {
      QPDF document;
      document.emptyPDF();
      assemble(document);
    } else {
      with_file_context(first_->path(), [&] {
        File(first_->path()).use([&](QPDF& document) { assemble(document); });
      });
    }
    file_.commit();
    return notes_;
  }

 private:
  struct Entry {
    Spool::Piece page;
    const Source* source;
    Index number;
  };

  void assemble(QPDF& document) {
    Painter painter(document, spool_);
    const std::vector<Object> own = document.getAllPages();
    QPDFAcroFormDocumentHelper forms(document);
    std::map<const Source*, File> others;  // Their streams are read as the document is written.
    std::vector<Object> pages;
    for (const auto& [piece, source, number] : entries_) {
      const Page page = deserialise(spool_.get(piece));
      if (source == nullptr) {
        pages.push_back(painter.new_page(page));
        continue;
      }
      if (source != first_ && !others.contains(source)) note_losses(*source);
      pages.push_back(source == first_
                          ? own.at(number)
                          : import_page(others.try_emplace(source, source->path()).first->second,
                                        number, forms));
      painter.edit_page(pages.back(), page, exact_dpi(page, source->pages()[number].page));
      if (archival_) require_archival(pages.back(), *source, number);
    }
    painter.finish();
    set_pages(document, pages);
    if (archival_) make_archival(document);
    write(document);
  }

  static Object import_page(File& file, Index number, QPDFAcroFormDocumentHelper& forms) {
    return file.use([&](QPDF& other) {
      const Object original = other.getAllPages().at(number);
      Object copy = forms.getQPDF().copyForeignObject(original);
      if (!entry(other.getRoot(), "/AcroForm").isNull()) {
        QPDFAcroFormDocumentHelper other_forms(other);
        forms.fixCopiedAnnotations(copy, original, other_forms);
      }
      return copy;
    });
  }

  void note_losses(const Source& source) {
    std::vector<std::string> lost;
    for (const std::string& extra : source.extras()) {
      if (extra != "text") lost.push_back(extra == "annotations" ? "links between pages" : extra);
    }
    if (lost.empty()) return;
    notes_.push_back(fmt::format("{}: not kept, because it is joined to another PDF: {}",
                                 source.path().string(), fmt::join(lost, ", ")));
  }

  static void require_archival(const Object& page, const Source& source, Index number) try {
    make_page_archival(page);
  } catch (const Error& error) {
    throw FileError(source.path(),
                    fmt::format("page {}: {}; leave out --pdfa", number + 1, error.what()));
  }

  void write(QPDF& document) const try {
    QPDFWriter writer(document, file_.temporary().c_str());
    writer.setDecodeLevel(qpdf_dl_none);
    writer.setObjectStreamMode(qpdf_o_generate);
    writer.setNewlineBeforeEndstream(archival_);
    writer.setPreserveEncryption(!archival_);
    writer.setDeterministicID(!document.isEncrypted());
    if (archival_) writer.forcePDFVersion("1.7");
    writer.write();
  } catch (const QPDFSystemError& error) {
    throw FileError(file_.path(),
                    "cannot be written: " + std::generic_category().message(error.getErrno()));
  }

  PendingFile file_;
  Spool spool_;
  bool archival_;
  std::vector<Entry> entries_;
  const Source* first_ = nullptr;
  std::vector<std::string> notes_;
};

Writer::Writer(const Path& path, bool archival)
    : assembly_(std::make_unique<Assembly>(path, archival)) {}

Writer::~Writer() = default;

void Writer::add(const Page& page, const Source* source, Index number) {
  assembly_->add(page, source, number);
}

std::vector<std::string> Writer::finish() { return assembly_->finish(); }

}  // namespace texelnet::io::pdf
