#include "pages/generator.h"

#include "core/error.h"
#include "pages/compositor.h"
#include "pages/scanner.h"

namespace texelnet::pages {

GeneratedPage generate_page(Corpus& corpus, glm::ivec2 size, std::uint64_t seed,
                            const Style& style) {
  if (corpus.texts.empty() || corpus.photographs.empty()) {
    throw Error("pages need at least one text and one photograph");
  }
  Random random(seed);
  Compositor compositor(corpus, size, style, random);
  const Canvas& canvas = compositor.compose();
  ScanDefects flaws =
      style.plain ? ScanDefects{.blur = 0.5F, .noise = 0.005F} : ScanDefects::draw(random);
  if (style.magazine) {
    flaws.bilevel = false;  // It would lose the text of panels.
    flaws.blur *= std::max(compositor.body_size() / 40, 1.0F);
  }
  GeneratedPage page{scan(canvas, flaws, random),
                     {size.y, size.x},
                     int(random.uniform(60, 96)),
                     canvas.zones(),
                     compositor.words()};
  // Less than half, or the hairlines of small type would have gaps.
  std::ranges::transform(canvas.coverage().values(), page.strokes.values().begin(),
                         [](float cover) { return cover > 0.35F ? 0 : 255; });
  return page;
}

GreyImage grow(GreyView mask, int radius) {
  GreyImage grown(mask.rows(), mask.columns(), 255);
  for (Index y = 0; y < mask.rows(); ++y) {
    for (Index x = 0; x < mask.columns(); ++x) {
      if (mask(y, x) != 0) continue;
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
          if (dx * dx + dy * dy <= radius * (radius + 1)) grown.view().clamped(y + dy, x + dx) = 0;
        }
      }
    }
  }
  return grown;
}

}  // namespace texelnet::pages
