#include "io/pdf/contents.h"

#include <cmath>
#include <map>
#include <utility>

#include "core/strings.h"

namespace texelnet::io::pdf {
namespace {

using Box = Object::Rectangle;

/// Forms may paint each other without end.
constexpr int deepest_form = 12, most_forms = 10'000;

/// The share of a page from which an image counts as filling it.
constexpr double nearly_all = 0.9;

/// More visible text than this, in bytes, is no stamp or page number on a scan.
constexpr Index longest_stamp = 200;

double area_of(const Box& box) {
  return std::max(box.urx - box.llx, 0.0) * std::max(box.ury - box.lly, 0.0);
}

Box overlap_of(const Box& a, const Box& b) {
  return {std::max(a.llx, b.llx), std::max(a.lly, b.lly), std::min(a.urx, b.urx),
          std::min(a.ury, b.ury)};
}

/// The crop box, within the media box; US Letter if it has neither.
Box visible_box(const Object& page) {
  Box box(0, 0, 612, 792);
  if (const Box media = entry(page, "/MediaBox").getArrayAsRectangle(); area_of(media) > 0)
    box = media;
  const Box crop = overlap_of(box, entry(page, "/CropBox").getArrayAsRectangle());
  return area_of(crop) > 0 ? crop : box;
}

QPDFMatrix upright_frame(const Object& page, const Box& box) {
  QPDFMatrix frame(box.urx - box.llx, 0, 0, box.ury - box.lly, box.llx, box.lly);
  const int turns = int(std::fmod(number_or(entry(page, "/Rotate"), 0), 360) + 360) / 90 % 4;
  for (int i = 0; i < turns; ++i) frame.concat({0, 1, -1, 0, 1, 0});
  return frame * flip();
}

bool is_embedded(Object font) {
  if (entry(font, "/Subtype").isNameAndEquals("/Type3")) return true;
  if (Object parts = entry(font, "/DescendantFonts"); parts.isArray()) font = parts.getArrayItem(0);
  return std::ranges::any_of(std::array{"/FontFile", "/FontFile2", "/FontFile3"}, [&](auto key) {
    return entry(entry(font, "/FontDescriptor"), key).isStream();
  });
}

bool changes_colours(const Object& state) {
  Object blending = entry(state, "/BM");
  return number_or(entry(state, "/ca"), 1) < 1 || entry(state, "/SMask").isDictionary() ||
         !(blending.isNull() || blending.isNameAndEquals("/Normal"));
}

struct GraphicsState {
  QPDFMatrix matrix;
  bool text_is_painted = true, font_is_embedded = true;
};

/// Follows one content stream, and records what it paints.
class Interpreter final : public Object::ParserCallbacks {
 public:
  Interpreter(Contents& contents, const Box& page, const Object& resources, GraphicsState state,
              int depth, int& forms)
      : contents_(contents),
        page_(page),
        resources_(resources),
        states_{state},
        depth_(depth),
        forms_(forms) {}

  void handleObject(Object object) override {
    if (!object.isOperator()) return operands_.push_back(object);
    const std::string name = object.getOperatorValue();
    change_state(name);
    paint(name);
    operands_.clear();
  }
  void handleEOF() override {}

 private:
  static bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  }

  double number(std::size_t i) const {
    return i < operands_.size() ? number_or(operands_[i], 0) : 0;
  }

  Object resource(const std::string& kind) {
    if (operands_.empty() || !operands_[0].isName()) return Object::newNull();
    return entry(entry(resources_, kind), operands_[0].getName());
  }

  double share_of(const Box& box, const QPDFMatrix& matrix) const {
    return area_of(overlap_of(matrix.transformRectangle(box), page_)) / area_of(page_);
  }

  void change_state(std::string_view name) {
    GraphicsState& state = states_.back();
    if (name == "q") {
      states_.push_back(state);
    } else if (name == "Q") {
      if (states_.size() > 1) states_.pop_back();
    } else if (name == "cm") {
      state.matrix.concat({number(0), number(1), number(2), number(3), number(4), number(5)});
    } else if (name == "Tr") {
      state.text_is_painted = number(0) != 3 && number(0) != 7;
    } else if (name == "Tf") {
      state.font_is_embedded = is_embedded(resource("/Font"));
    } else if (name == "gs") {
      contents_.has_effects |= changes_colours(resource("/ExtGState"));
    } else if (name == "BDC") {
      contents_.has_effects |= !operands_.empty() && operands_[0].isNameAndEquals("/OC");
    } else if (name == "W" || name == "W*") {
      contents_.has_effects |= path_share_ < 0.999;
    }
    const Box box(number(0), number(1), number(0) + number(2), number(1) + number(3));
    path_share_ = name == "re" ? share_of(box, states_.back().matrix) : 0;
  }

  void paint(std::string_view name) {
    if (is_one_of(name, {"Tj", "TJ", "'", "\""}) && !operands_.empty()) {
      show_text(operands_.back());
    } else if (is_one_of(name, {"S", "s", "f", "F", "f*", "B", "B*", "b", "b*", "sh"})) {
      contents_.has_drawings = true;
    } else if (name == "ID") {
      PlacedImage image{Object::newNull()};
      for (std::size_t i = 0; i < operands_.size(); i += 2) {
        if (is_one_of(operands_[i].unparse(), {"/W", "/Width"})) image.width = number(i + 1);
        if (is_one_of(operands_[i].unparse(), {"/H", "/Height"})) image.height = number(i + 1);
      }
      place(image);
    } else if (name == "Do" && !operands_.empty() && operands_[0].isName()) {
      if (depth_ == 0) contents_.names.insert(operands_[0].getName());
      paint_xobject(resource("/XObject"));
    }
  }

  void show_text(Object pieces) {
    const GraphicsState& state = states_.back();
    for (Object piece : pieces.wrapInArray().getArrayAsVector()) {
      if (!piece.isString()) continue;
      (state.text_is_painted ? contents_.visible_text : contents_.hidden_text) +=
          std::ssize(piece.getStringValue());
      contents_.lacks_font |= state.text_is_painted && !state.font_is_embedded;
    }
  }

  void paint_xobject(Object object) {
    contents_.has_effects |= !entry(object, "/OC").isNull();
    if (!object.isStream()) {
      contents_.damage = "its image " + excerpt(operands_[0].getName()) + " is missing";
    } else if (entry(object, "/Subtype").isNameAndEquals("/Image")) {
      PlacedImage image{object};
      for (const Object& part : {object, entry(object, "/Mask"), entry(object, "/SMask")}) {
        image.width = std::max(image.width, number_or(entry(part, "/Width"), 0));
        image.height = std::max(image.height, number_or(entry(part, "/Height"), 0));
      }
      image.is_opaque = entry(object, "/Mask").isNull() && entry(object, "/SMask").isNull() &&
                        entry(object, "/ImageMask").unparseResolved() != "true";
      place(image);
    } else if (depth_ == deepest_form || ++forms_ > most_forms) {
      contents_.has_drawings = true;
    } else {
      paint_form(object);
    }
  }

  void paint_form(Object form) {
    GraphicsState state = states_.back();
    if (Object matrix = entry(form, "/Matrix"); matrix.isMatrix())
      state.matrix.concat(matrix.getArrayAsMatrix());
    contents_.has_effects |=
        share_of(entry(form, "/BBox").getArrayAsRectangle(), state.matrix) < 0.999;
    Object own = entry(form, "/Resources");
    Interpreter inner(contents_, page_, own.isNull() ? resources_ : own, state, depth_ + 1, forms_);
    form.parseAsContents(&inner);
  }

  void place(PlacedImage image) {
    image.matrix = states_.back().matrix;
    image.share = share_of({0, 0, 1, 1}, image.matrix);
    if (std::isnan(image.share) || image.share <= 0 || image.width < 1 || image.height < 1) return;
    if (image.is_opaque && image.share > 0.99 && !contents_.has_effects) {
      contents_.hidden_text += std::exchange(contents_.visible_text, 0);
      contents_.has_drawings = false;
    }
    contents_.images.push_back(image);
  }

  Contents& contents_;
  Box page_;
  Object resources_;
  std::vector<GraphicsState> states_;
  std::vector<Object> operands_;
  double path_share_ = 0;  ///< of the page, if the last operator was a rectangle
  int depth_;
  int& forms_;
};

/// Copies what it changes. `copies` has the forms that were met, so that each is copied once.
void replace_in(Object& owner, const std::set<QPDFObjGen>& images, const Object& substitute,
                std::map<QPDFObjGen, Object>& copies, int depth) {
  if (!entry(entry(owner, "/Resources"), "/XObject").isDictionary()) return;
  Object resources = own_dictionary(entry(owner, "/Resources"));
  Object xobjects = own_dictionary(entry(resources, "/XObject"));
  for (auto [name, object] : xobjects.getDictAsMap()) {
    if (images.contains(object.getObjGen())) {
      xobjects.replaceKey(name, substitute);
    } else if (object.isFormXObject() && depth < deepest_form) {
      const auto [copy, is_new] = copies.try_emplace(object.getObjGen());
      if (is_new) {
        copy->second = object.copyStream();
        Object dictionary = copy->second.getDict();
        replace_in(dictionary, images, substitute, copies, depth + 1);
      }
      xobjects.replaceKey(name, copy->second);
    }
  }
  resources.replaceKey("/XObject", xobjects);
  owner.replaceKey("/Resources", resources);
}

}  // namespace

double PlacedImage::density() const {
  return std::max(width / std::hypot(matrix.a, matrix.b), height / std::hypot(matrix.c, matrix.d));
}

Contents::Contents(Object page) {
  const Box box = visible_box(page);
  frame = upright_frame(page, box);
  Object annotations = entry(page, "/Annots");
  has_annotations = annotations.isArray() && annotations.getArrayNItems() > 0;
  int forms = 0;
  Interpreter interpreter(*this, box, entry(page, "/Resources"), {}, 0, forms);
  try {
    page.parsePageContents(&interpreter);
  } catch (const std::runtime_error&) {
    damage = "its content stream is cut off or damaged";
  }
}

double Contents::image_share() const {
  double sum = 0;
  for (const PlacedImage& image : images) sum += image.share;
  return sum;
}

const PlacedImage& Contents::largest() const {
  return *std::ranges::max_element(images, {}, &PlacedImage::share);
}

bool Contents::is_bare() const {
  return visible_text + hidden_text == 0 && !has_drawings && !has_annotations;
}

bool Contents::is_scan() const {
  if (image_share() < 0.2) return false;
  if (visible_text == 0 && !has_drawings) return true;
  return visible_text <= longest_stamp && largest().share >= nearly_all && largest().is_opaque;
}

const PlacedImage* Contents::separate_scan() const {
  if (is_bare() || !is_scan() || !largest().is_opaque) return nullptr;
  return images.size() == 1 || visible_text > 0 || has_drawings ? &largest() : nullptr;
}

QPDFMatrix Contents::frame_of(const PlacedImage& image) const {
  const QPDFMatrix seen = inverse(frame) * image.matrix;
  const auto sign = [](double value) { return std::copysign(1.0, value); };
  const bool sideways = std::abs(seen.b * seen.c) > std::abs(seen.a * seen.d);
  QPDFMatrix turn = sideways ? QPDFMatrix(0, sign(seen.b), sign(seen.c), 0, 0, 0)
                             : QPDFMatrix(sign(seen.a), 0, 0, sign(seen.d), 0, 0);
  turn.e = turn.a + turn.c < 0 ? 1 : 0;
  turn.f = turn.b + turn.d < 0 ? 1 : 0;
  return image.matrix * inverse(turn);
}

void replace_images(Object page, const std::set<QPDFObjGen>& images, const Object& substitute) {
  std::map<QPDFObjGen, Object> copies;
  replace_in(page, images, substitute, copies, 0);
}

void drop_unused_xobjects(Object page, const Contents& contents) {
  Object resources = own_dictionary(entry(page, "/Resources"));
  Object used = Object::newDictionary();
  for (const std::string& name : contents.names) {
    Object object = entry(entry(resources, "/XObject"), name);
    // A form with no resources of its own may use any of the page's.
    if (object.isFormXObject() && entry(object, "/Resources").isNull()) return;
    used.replaceKey(name, object);
  }
  resources.replaceKey("/XObject", used);
  page.replaceKey("/Resources", resources);
}

}  // namespace texelnet::io::pdf
