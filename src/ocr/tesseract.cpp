#include "ocr/tesseract.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <omp.h>
#include <tesseract/capi.h>

#include <cmath>
#include <mutex>
#include <set>

#include "core/error.h"
#include "core/strings.h"

namespace texelnet::ocr {
namespace {

using tesseract::RIL_TEXTLINE;
using tesseract::RIL_WORD;

/// Tesseract brings some fifty libraries with it, so a job with no OCR should not load it.
void* find_function(const char* name) {
  static void* const library = dlopen("libtesseract.so.5", RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    throw Unavailable(
        "OCR and turning pages upright need the package libtesseract5; --no-ocr --no-turn do not");
  }
  return function;
}

/// TESSERACT(BaseAPICreate) is the C function TessBaseAPICreate.
#define TESSERACT(name)                                     \
  ([] {                                                     \
    static void* const found = find_function("Tess" #name); \
    return reinterpret_cast<decltype(&Tess##name)>(found);  \
  }())

using Instance = std::unique_ptr<TessBaseAPI, decltype(&TessBaseAPIDelete)>;

std::string take_text(char* text) {
  const std::unique_ptr<char, decltype(&TessDeleteText)> owner(text, TESSERACT(DeleteText));
  return text != nullptr ? valid_utf8(text) : "";
}

std::set<std::string, std::less<>> loaded_languages(const Instance& instance) {
  char** names = TESSERACT(BaseAPIGetLoadedLanguagesAsVector)(instance.get());
  std::set<std::string, std::less<>> loaded;
  for (char** name = names; *name != nullptr; ++name) loaded.emplace(*name);
  TESSERACT(DeleteTextArray)(names);
  return loaded;
}

Instance start_instance(const std::string& languages) {
  Instance instance(TESSERACT(BaseAPICreate)(), TESSERACT(BaseAPIDelete));
  TESSERACT(BaseAPISetVariable)(instance.get(), "debug_file", "/dev/null");
  const bool started = TESSERACT(BaseAPIInit3)(instance.get(), nullptr, languages.c_str()) == 0;
  // Only Tesseract's older recogniser needs to know the pitch of a line.
  TESSERACT(BaseAPISetVariable)(instance.get(), "textord_all_prop", "1");
  const auto loaded = started ? loaded_languages(instance) : std::set<std::string, std::less<>>();
  for (const std::string_view language : split(languages, "+")) {
    if (loaded.contains(language)) continue;
    std::string package = "tesseract-ocr-" + lower_case(language);
    std::ranges::replace(package, '_', '-');
    throw Unavailable(fmt::format("Tesseract has no data for {}; install the package {}",
                                  language == "osd" ? "turning pages upright" : excerpt(language),
                                  package));
  }
  return instance;
}

bool starts_character(char byte) { return (std::uint8_t(byte) & 0xC0U) != 0x80U; }

/// Hebrew, Arabic and their neighbours in Unicode, from U+0590 to U+07FF, but for Arabic digits.
bool runs_right_to_left(std::string_view word) {
  return word >= "\u0590" && word < "\u0800" && !(word >= "\u0660" && word < "\u066A");
}

/// PDF holds letters in the order in which they stand.
std::string in_visual_order(const std::string& word) {
  if (!runs_right_to_left(word)) return word;
  std::string reversed;
  std::size_t position = 0;
  for (const char byte : word) {
    position = starts_character(byte) ? 0 : position + 1;
    reversed.insert(position, 1, byte);
  }
  return reversed;
}

struct Box {
  int left = 0, top = 0, right = 0, bottom = 0;
};

/// The words of a line share its baseline and its height, so that they are selected as one.
io::pdf::Word place_word(const TessPageIterator* at, const std::string& text) {
  Box word;
  Box line;
  Box base;  // the two ends of the line's baseline
  TESSERACT(PageIteratorBoundingBox)
  (at, RIL_WORD, &word.left, &word.top, &word.right, &word.bottom);
  TESSERACT(PageIteratorBoundingBox)
  (at, RIL_TEXTLINE, &line.left, &line.top, &line.right, &line.bottom);
  TESSERACT(PageIteratorBaseline)
  (at, RIL_TEXTLINE, &base.left, &base.top, &base.right, &base.bottom);
  const double dx = base.right - base.left;
  const double dy = base.bottom - base.top;
  if (std::abs(dy) > std::abs(dx)) {
    const auto [from, to] =
        dy > 0 ? std::pair(word.top, word.bottom) : std::pair(word.bottom, word.top);
    return {text,
            {double(base.left), double(from)},
            {double(base.left), double(to)},
            double(line.right - line.left)};
  }
  const double middle = (word.left + word.right) / 2.0;
  const double y = dx == 0 ? word.bottom : base.top + (middle - base.left) * dy / dx;
  const double height = line.bottom - line.top;
  return {in_visual_order(text),
          {double(word.left), y},
          {double(word.right), y},
          std::max(height - std::abs(dy), height / 3)};
}

/// Recognises the page, and calls `visit` with the iterator and the text of each word.
template <class Visit>
void for_each_word(TessBaseAPI* instance, Visit visit) {
  if (TESSERACT(BaseAPIRecognize)(instance, nullptr) != 0)
    throw Error("Tesseract cannot read the page; --no-ocr --no-turn leave that out");
  const std::unique_ptr<TessResultIterator, decltype(&TessResultIteratorDelete)> at(
      TESSERACT(BaseAPIGetIterator)(instance), TESSERACT(ResultIteratorDelete));
  for (bool more = bool(at); more; more = TESSERACT(ResultIteratorNext)(at.get(), RIL_WORD) != 0) {
    const std::string text(
        trim(take_text(TESSERACT(ResultIteratorGetUTF8Text)(at.get(), RIL_WORD))));
    if (!text.empty()) visit(at.get(), text);
  }
}

/// Tesseract asks for four threads by number, which takes four times the CPU for little gain.
class OneThread {
 public:
  OneThread() { omp_set_max_active_levels(0); }
  ~OneThread() { omp_set_max_active_levels(levels_); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;

 private:
  int levels_ = omp_get_max_active_levels();
};

}  // namespace

class Tesseract::Pool {
 public:
  explicit Pool(std::string languages) : languages_(std::move(languages)) {
    idle_.push_back(start_instance(languages_));
  }

  /// Calls `work` with an instance that has been given the page.
  template <class Work>
  auto with_page(GreyView page, int dpi, TessPageSegMode mode, Work work) {
    Instance instance = take();
    TESSERACT(BaseAPISetPageSegMode)(instance.get(), mode);
    TESSERACT(BaseAPISetImage)
    (instance.get(), page.data(), int(page.columns()), int(page.rows()), 1, int(page.stride()));
    TESSERACT(BaseAPISetSourceResolution)(instance.get(), dpi);
    const OneThread one_thread;
    auto result = work(instance.get());
    TESSERACT(BaseAPIClear)(instance.get());
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(instance));
    return result;
  }

 private:
  Instance take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return start_instance(languages_);
    Instance instance = std::move(idle_.back());
    idle_.pop_back();
    return instance;
  }

  std::string languages_;
  std::mutex mutex_;
  std::vector<Instance> idle_;
};

Tesseract::Tesseract(std::string languages) {
  if (std::ranges::count(split(languages, "+"), "") > 0)
    throw UsageError("a language is given like eng, or like eng+deu for several");
  pool_ = std::make_unique<Pool>(std::move(languages));
}

Tesseract::~Tesseract() = default;

Text Tesseract::read(GreyView page, int dpi, bool may_be_inverted) const {
  return pool_->with_page(page, dpi, tesseract::PSM_AUTO, [&](TessBaseAPI* instance) {
    TESSERACT(BaseAPISetVariable)(instance, "tessedit_do_invert", may_be_inverted ? "1" : "0");
    Text text;
    for_each_word(instance, [&](const TessResultIterator* at, const std::string& word) {
      text.words.push_back(place_word(TESSERACT(ResultIteratorGetPageIteratorConst)(at), word));
    });
    text.plain = take_text(TESSERACT(BaseAPIGetUTF8Text)(instance));
    return text;
  });
}

Index Tesseract::legible_characters(GreyView lines) const {
  return pool_->with_page(lines, 300, tesseract::PSM_SINGLE_BLOCK, [](TessBaseAPI* instance) {
    constexpr float sure = 75;
    TESSERACT(BaseAPISetVariable)(instance, "tessedit_do_invert", "0");
    Index count = 0;
    for_each_word(instance, [&](const TessResultIterator* at, const std::string& word) {
      const Index length = std::ranges::count_if(word, starts_character);
      if (length >= 3 && TESSERACT(ResultIteratorConfidence)(at, RIL_WORD) >= sure) count += length;
    });
    return count;
  });
}

Orientation Tesseract::orientation(GreyView page) const {
  return pool_->with_page(page, 300, tesseract::PSM_OSD_ONLY, [](TessBaseAPI* instance) {
    int degrees = 0;  // by which the page has been turned clockwise
    float confidence = 0;
    TESSERACT(BaseAPIDetectOrientationScript)(instance, &degrees, &confidence, nullptr, nullptr);
    return Orientation{(360 - degrees) % 360, confidence};
  });
}

}  // namespace texelnet::ocr
