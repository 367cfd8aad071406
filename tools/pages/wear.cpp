#include "pages/wear.h"

#include "pages/fields.h"

namespace texelnet::pages {
namespace {

using Field = Matrix<float>;

template <class Change>
void change_each(Field& field, Change change) {
  for (Index y = 0; y < field.rows(); ++y) {
    for (Index x = 0; x < field.columns(); ++x) change(field(y, x), glm::vec2(x, y));
  }
}

/// Patches with ragged edges, from 0 to 1.
class Clouds {
 public:
  Clouds(Random& random, float spacing) : key_(random.bits()), spacing_(spacing) {}

  float operator()(glm::vec2 at) const {
    return 0.68F * patches(key_, at, spacing_) + 0.23F * patches(key_ + 1, at, spacing_ / 2.7F) +
           0.09F * patches(key_ + 2, at, spacing_ / 9);
  }

 private:
  std::uint64_t key_;
  float spacing_;
};

/// Does its harm to a page in floats, with white as 1.
class Ageing {
 public:
  Ageing(LabelledPage& page, Random& random)
      : page_(page), random_(random), light_(page.grey.rows(), page.grey.columns()) {
    std::array<double, 2> sums{};
    std::array<double, 2> counts{1e-9, 1e-9};
    for (Index i = 0; i < light_.size(); ++i) {
      light_.values()[i] = float(page.grey.values()[i]) / 255;
      if ((page.zones.values()[i] & (Zone::picture | Zone::reversed)) != 0) continue;
      const auto is_ink = std::size_t(page.strokes.values()[i] == 0);
      sums.at(is_ink) += light_.values()[i];
      ++counts.at(is_ink);
    }
    paper_ = std::max(float(sums[0] / counts[0]), 0.1F);
    depth_ = counts[1] < 100 ? 0.3F : std::max(1 - float(sums[1] / counts[1]) / paper_, 0.0F);
  }

  void bleed(GreyView other) {
    Field ink(light_.rows(), light_.columns());
    const Index down = random_.below(other.rows());
    change_each(ink, [&](float& value, glm::ivec2 at) {
      const Index x = other.columns() - 1 - at.x % other.columns();
      value = float(other((at.y + down) % other.rows(), x) == 0);
    });
    ink = blurred(std::move(ink), random_.log_uniform(0.9F, 3.5F));
    const float strength = depth_ * random_.uniform(0.2F, 0.85F);
    const float spread = random_.uniform(1, 1.8F);
    const Clouds soaked(random_, random_.log_uniform(20, 300));
    const Clouds fibres(random_, random_.log_uniform(4, 14));
    const float grain = random_.uniform(0, 0.6F);
    change_each(light_, [&](float& value, glm::vec2 at) {
      const float cover = std::min(spread * ink(Index(at.y), Index(at.x)), 1.0F);
      if (cover > 0.004F) {
        value *= 1 - strength * cover * (0.4F + 0.6F * soaked(at)) * (1 - grain * fibres(at));
      }
    });
  }

  /// Water leaves a darker rim.
  void stain(float spacing, float least_level) {
    const Clouds wet(random_, spacing);
    const float level = random_.uniform(least_level, 0.88F);
    const float softness = random_.log_uniform(0.01F, 0.15F);
    const float strength = random_.uniform(0.08F, 0.3F + 0.25F * depth_);
    const float rim = random_.chance(0.5F) ? random_.uniform(0, 0.8F) : 0;
    change_each(light_, [&](float& value, glm::vec2 at) {
      const float inside = (wet(at) - level) / softness;
      if (inside < -1) return;
      value *= 1 - strength * glm::smoothstep(-1.0F, 1.0F, inside) *
                       (1 - rim * glm::smoothstep(0.0F, 4.0F, inside));
    });
  }

  void fade() {
    const Clouds worn(random_, random_.log_uniform(30, 400));
    const float strength = random_.uniform(0.4F, 0.8F);
    change_each(light_, [&](float& value, glm::vec2 at) {
      value = std::lerp(value, paper_, strength * glm::smoothstep(0.35F, 0.7F, worn(at)));
    });
  }

  /// Of a gutter, a fold or a hand.
  void shade() {
    const float angle = random_.chance(0.5F) ? 0.03F * random_.normal() : random_.uniform(0, 7);
    const glm::vec2 through(random_.below(light_.columns()), random_.below(light_.rows()));
    const glm::vec2 across =
        glm::vec2(std::cos(angle), std::sin(angle)) / random_.log_uniform(4, 200);
    const float strength = random_.uniform(0.15F, 0.45F + 0.4F * depth_);
    const bool is_fold = random_.chance(0.4F);
    change_each(light_, [&](float& value, glm::vec2 at) {
      const float past = (at.x - through.x) * across.x + (at.y - through.y) * across.y;
      value *=
          1 - strength * (is_fold ? 0.7F / (1 + past * past) : glm::smoothstep(-1.0F, 1.0F, past));
    });
  }

  void roughen() {
    const Clouds fibres(random_, random_.log_uniform(3, 25));
    const float strength = std::min(random_.log_uniform(0.04F, 0.35F), 0.5F * depth_);
    change_each(light_, [&](float& value, glm::vec2 at) { value *= 1 - strength * fibres(at); });
  }

  /// Beyond one edge of the sheet lie the edges of other sheets, and then the bed.
  void border() {
    const Index side = random_.below(4);
    const glm::vec2 size(light_.columns(), light_.rows());
    const int axis = int(side % 2);
    const float width = size[axis] * random_.log_uniform(0.01F, 0.25F);
    const float slope = 0.01F * random_.normal();
    const float stack = random_.chance(0.5F) ? random_.uniform(0, 50) : 0;
    const float bed = random_.chance(0.8F) ? random_.uniform(0, 0.3F) : random_.uniform(0.3F, 1);
    const float softness = random_.log_uniform(0.7F, 5);
    const Clouds torn(random_, 60);
    const float tear = random_.log_uniform(0.5F, 25);
    const Clouds sheets(random_, random_.uniform(2, 7));
    change_each(light_, [&](float& value, glm::vec2 at) {
      const float inward = side < 2 ? at[axis] : size[axis] - at[axis];
      if (inward > width + 80) return;
      const float past = width - inward + slope * at[1 - axis] + tear * (torn(at) - 0.5F);
      const float leaf = paper_ * (0.35F + 0.8F * sheets({past + 200, at[1 - axis] / 40}));
      value =
          std::lerp(value, std::lerp(leaf, bed, glm::smoothstep(-softness, softness, past - stack)),
                    glm::smoothstep(-softness, softness, past));
      if (past <= 0) return;
      page_.strokes(Index(at.y), Index(at.x)) = 255;
      page_.zones(Index(at.y), Index(at.x)) = 0;
    });
  }

  void rescan() {
    if (random_.chance(0.15F)) light_ = blurred(std::move(light_), random_.uniform(0.4F, 0.9F));
    const float gamma = random_.log_uniform(0.7F, 1.45F);
    const float black = random_.chance(0.5F) ? random_.uniform(0, 0.35F) : 0;
    const float white = random_.uniform(0.65F, 1.15F);
    const float noise = random_.chance(0.4F) ? random_.uniform(0, 0.07F) * depth_ * paper_ : 0;
    for (Index i = 0; i < light_.size(); ++i) {
      float value = std::pow(std::max(light_.values()[i], 0.0F), gamma);
      if (noise > 0) value += 2.45F * noise * (random_.uniform() - random_.uniform());
      page_.grey.values()[i] =
          std::uint8_t(std::lround(255 * std::clamp(std::lerp(black, white, value), 0.0F, 1.0F)));
    }
  }

 private:
  LabelledPage& page_;
  Random& random_;
  Field light_;
  float paper_, depth_;  ///< the paper's mean, and the share of it that ink takes
};

}  // namespace

LabelledPage LabelledPage::of(const GeneratedPage& page) {
  GreyImage grey(page.scan.rows(), page.scan.columns());
  std::ranges::transform(page.scan.values(), grey.values().begin(), [](const Rgb& pixel) {
    return std::uint8_t(std::lround(luma({pixel[0], pixel[1], pixel[2]})));
  });
  return {std::move(grey), page.strokes, page.zones};
}

void wear(LabelledPage& page, GreyView other_strokes, Random& random) {
  Ageing ageing(page, random);
  const bool bleeds = random.chance(0.45F);
  if (bleeds) ageing.bleed(other_strokes);
  if (random.chance(bleeds ? 0.1F : 0.3F)) ageing.fade();
  if (random.chance(0.35F)) ageing.stain(random.log_uniform(70, 500), 0.5F);
  if (random.chance(0.15F)) ageing.stain(random.log_uniform(15, 50), 0.75F);
  if (random.chance(0.25F)) ageing.roughen();
  if (random.chance(0.3F)) ageing.shade();
  for (Index sides = random.chance(0.25F) ? 1 + random.below(2) : 0; sides > 0; --sides) {
    ageing.border();
  }
  ageing.rescan();
}

}  // namespace texelnet::pages
