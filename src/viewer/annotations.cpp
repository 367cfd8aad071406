#include "viewer/annotations.h"

#include <fmt/core.h>
#include <imgui.h>

#include <glm/common.hpp>

#include "core/strings.h"
#include "render/colours.h"

namespace texelnet::viewer {
namespace {

constexpr ImU32 ink = IM_COL32(232, 234, 238, 255), faint = IM_COL32(168, 173, 184, 255);

ImVec2 im(glm::vec2 point) { return {point.x, point.y}; }
glm::vec2 own(ImVec2 point) { return {point.x, point.y}; }
glm::vec2 size_of(const std::string& words) { return own(ImGui::CalcTextSize(words.c_str())); }
ImDrawList& sheet() { return *ImGui::GetBackgroundDrawList(); }

std::string number(float value, int digits = 3) {
  const bool is_whole = std::abs(value) >= 1000 && std::abs(value) < 1e7F;
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, digits);
}

void write(ImDrawList& list, glm::vec2 at, const std::string& words, glm::vec2 anchor,
           ImU32 colour) {
  list.AddText(im(floor(at - anchor * size_of(words))), colour, words.c_str());
}

}  // namespace

float em() { return ImGui::GetFontSize(); }

void label(glm::vec2 at, const std::string& words, glm::vec2 anchor) {
  write(sheet(), at, valid_utf8(words), anchor, ink);
}

std::string shortened(const std::string& words, std::size_t letters) {
  std::size_t seen = 0;
  std::size_t last = 0;  // where the last letter that fits begins
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (std::uint8_t(words[at]) >> 6U == 2) continue;  // In UTF-8, this continues a letter.
    if (++seen > letters) return words.substr(0, last) + ".";
    last = at;
  }
  return words;
}

void caption(const Area& area, const std::string& words) {
  sheet().PushClipRect({area.corner.x, area.corner.y - 2 * em()}, im(area.end()));
  label(area.corner - glm::vec2(0, 0.25F * em()), words, {0, 1});
  sheet().PopClipRect();
}

void outline(const Area& area) {
  sheet().AddRect(im(area.corner), im(area.end()), IM_COL32(240, 60, 110, 255), 0, 0, 2);
}

void legend(const Area& line, const std::string& low, const std::string& high, float first) {
  const Area bar =
      line.inset({size_of(low).x + 0.4F * em(), 0.2F * em(), size_of(high).x + 0.4F * em(), 0});
  label(line.corner, low);
  label({line.end().x, line.corner.y}, high, {1, 0});
  constexpr int pieces = 16;
  const auto colour = [&](int piece) {
    const Rgb tones = render::viridis(std::lerp(first, 1.0F, float(piece) / pieces));
    return IM_COL32(tones[0], tones[1], tones[2], 255);
  };
  const glm::vec2 step(bar.size.x / pieces, 0);
  for (int i = 0; i < pieces; ++i) {
    const glm::vec2 corner = bar.corner + float(i) * step;
    sheet().AddRectFilledMultiColor(im(corner), im(corner + step + glm::vec2(0, 0.65F * em())),
                                    colour(i), colour(i + 1), colour(i + 1), colour(i));
  }
}

void legend(const Area& line, glm::vec2 range, float first) {
  // Enough digits to tell the ends apart.
  const float ratio =
      std::max(std::abs(range.x), std::abs(range.y)) / std::max(range.y - range.x, 1e-30F);
  const int digits = 3 + int(std::clamp(std::log10(ratio + 1), 0.0F, 4.0F));
  legend(line, number(range.x, digits), number(range.y, digits), first);
}

void swatches(glm::vec2 at, const std::vector<std::pair<glm::vec4, std::string>>& keys) {
  for (const auto& [colour, name] : keys) {
    sheet().AddRectFilled(im(at + 0.15F * em()), im(at + 0.9F * em()),
                          ImGui::ColorConvertFloat4ToU32({colour.r, colour.g, colour.b, 1}));
    sheet().AddRect(im(at + 0.15F * em()), im(at + 0.9F * em()), faint);
    label(at + glm::vec2(1.2F * em(), 0), name);
    at.x += size_of(name).x + 2.2F * em();
  }
}

void say(const std::string& words) { ImGui::TextUnformatted(valid_utf8(words).c_str()); }

void hint(const std::string& words) { ImGui::TextDisabled("%s", valid_utf8(words).c_str()); }

void heading(const std::string& words) {
  ImGui::Spacing();
  ImGui::Separator();
  say(words);
}

bool button(const char* name, const Input& input, char key) {
  const float width = (ImGui::GetWindowWidth() - 2 * ImGui::GetStyle().WindowPadding.x -
                       3 * ImGui::GetStyle().ItemSpacing.x) /
                      4;
  return ImGui::Button(name, {std::floor(width), 1.6F * em()}) || input.typed(key);
}

void choice(int& chosen, std::span<const std::string> names, const Input& input) {
  for (int i = 0; i < std::ssize(names); ++i) {
    const std::string name = fmt::format("{}  {}", i + 1, names[i]);
    if (ImGui::RadioButton(name.c_str(), chosen == i) || input.typed(char('1' + i))) chosen = i;
  }
}

void curve(const std::string& name, std::span<const glm::vec2> points, const std::string& unit,
           float last_step) {
  if (points.empty()) return;
  heading(name + "  " + number(points.back().y, 4));
  const Area whole{own(ImGui::GetCursorScreenPos()), {ImGui::GetContentRegionAvail().x, 8 * em()}};
  ImGui::Dummy(im(whole.size));
  float low = INFINITY;
  float high = 1e-30F;
  for (const glm::vec2 point : points) low = std::min(low, point.y), high = std::max(high, point.y);
  low = std::clamp(low, 1e-4F * high, 0.99F * high);
  const std::array ends{number(high), number(low)};
  const Area plot = whole.inset(
      {std::max(size_of(ends[0]).x, size_of(ends[1]).x) + 0.4F * em(), 0, 0, 1.3F * em()});
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(im(plot.corner), im(plot.end()), IM_COL32(19, 20, 24, 255));
  write(list, plot.corner - glm::vec2(0.3F * em(), 0), ends[0], {1, 0}, faint);
  write(list, {plot.corner.x - 0.3F * em(), plot.end().y}, ends[1], {1, 1}, faint);
  write(list, {plot.corner.x, whole.end().y}, "0", {0, 1}, faint);
  write(list, whole.end(), fmt::format("{:.0f} {}", last_step, unit), {1, 1}, faint);
  write(list, {plot.end().x - 0.3F * em(), plot.corner.y}, "log scale", {1, 0}, faint);
  const Area inner = plot.inset(glm::vec4(3));
  for (const glm::vec2 point : points) {
    const glm::vec2 share(point.x / std::max(last_step, 1.0F),
                          std::log(high / std::max(point.y, low)) / std::log(high / low));
    list.PathLineTo(im(inner.corner + share * inner.size));
  }
  list.PathStroke(IM_COL32(253, 231, 37, 255), 0, 1.5F);
}

}  // namespace texelnet::viewer
