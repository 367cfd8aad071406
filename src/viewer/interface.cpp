#include "viewer/interface.h"

#include <imgui.h>

#include <cmath>

#include "embedded/interface_assets.h"

namespace texelnet::viewer {
namespace {

gl::Texture load_font(float pixels) {
  // Latin, Greek, Cyrillic, and punctuation.
  static constexpr std::array<ImWchar, 7> letters{0x20, 0x17f, 0x370, 0x4ff, 0x2010, 0x2026, 0};
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  atlas.AddFontFromMemoryTTF(const_cast<char*>(assets::DejaVuSans_ttf.data()),
                             int(assets::DejaVuSans_ttf.size()), pixels, &config, letters.data());
  std::uint8_t* coverage = nullptr;
  glm::ivec2 size;
  atlas.GetTexDataAsAlpha8(&coverage, &size.x, &size.y);
  gl::Texture glyphs(GL_R8, size);
  glyphs.write(GreyView(coverage, size.y, size.x, size.x));
  glTextureParameteri(glyphs.id(), GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTextureParameteri(glyphs.id(), GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  return glyphs;
}

}  // namespace

Interface::Interface(float scale) : program_({assets::interface_vert}, {assets::interface_frag}) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGuiStyle& style = ImGui::GetStyle();
  style.FrameRounding = style.GrabRounding = 3;
  style.WindowBorderSize = 0;
  style.WindowPadding = {12, 12};
  style.ItemSpacing = {8, 6};
  style.Colors[ImGuiCol_WindowBg] = {0.13F, 0.14F, 0.165F, 1};
  style.Colors[ImGuiCol_TextDisabled] = {0.66F, 0.68F, 0.72F, 1};
  style.ScaleAllSizes(scale);
  glyphs_ = load_font(16 * scale);

  const auto attribute = [&](GLuint number, int count, GLenum type, std::size_t offset) {
    glEnableVertexArrayAttrib(layout_.id(), number);
    glVertexArrayAttribFormat(layout_.id(), number, count, type, GLboolean(type != GL_FLOAT),
                              offset);
    glVertexArrayAttribBinding(layout_.id(), number, 0);
  };
  attribute(0, 2, GL_FLOAT, offsetof(ImDrawVert, pos));
  attribute(1, 2, GL_FLOAT, offsetof(ImDrawVert, uv));
  attribute(2, 4, GL_UNSIGNED_BYTE, offsetof(ImDrawVert, col));
}

Interface::~Interface() { ImGui::DestroyContext(); }

Area Interface::begin(glm::ivec2 size, const Input& input) {
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {float(size.x), float(size.y)};
  io.DeltaTime = std::max(float(std::exchange(since_last_, {}).seconds()), 1e-4F);
  io.MousePos = {input.mouse.x, input.mouse.y};
  std::ranges::copy(input.buttons, io.MouseDown);
  io.MouseWheel = input.wheel;
  ImGui::NewFrame();
  const float width = std::floor(std::min(18 * ImGui::GetFontSize(), 0.45F * io.DisplaySize.x));
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({width, io.DisplaySize.y});
  ImGui::Begin("controls", nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  ImGui::PushTextWrapPos();
  return Area{{0, 0}, size}.inset({width, 0, 0, 0});
}

void Interface::end() {
  ImGui::PopTextWrapPos();
  ImGui::End();
  ImGui::Render();
  const ImDrawData& data = *ImGui::GetDrawData();
  const glm::vec2 size(data.DisplaySize.x, data.DisplaySize.y);
  Area{{0, 0}, size}.enter();
  glUseProgram(program_.set("frame_size", size).sample("glyphs", 0, glyphs_.id()).id());
  glBindVertexArray(layout_.id());
  for (int i = 0; i < data.CmdListsCount; ++i) {
    const ImDrawList& list = *data.CmdLists[i];
    if (list.VtxBuffer.empty()) continue;
    vertices_.write(std::as_bytes(std::span(list.VtxBuffer.begin(), list.VtxBuffer.end())));
    indices_.write(std::as_bytes(std::span(list.IdxBuffer.begin(), list.IdxBuffer.end())));
    glVertexArrayVertexBuffer(layout_.id(), 0, vertices_.id(), 0, sizeof(ImDrawVert));
    glVertexArrayElementBuffer(layout_.id(), indices_.id());
    for (const ImDrawCmd& command : list.CmdBuffer) {
      const glm::ivec4 clip(command.ClipRect.x, command.ClipRect.y, command.ClipRect.z,
                            command.ClipRect.w);
      glScissor(clip.x, clip.y, std::max(clip.z - clip.x, 0), std::max(clip.w - clip.y, 0));
      // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes an offset as a pointer
      const auto* first = reinterpret_cast<const void*>(command.IdxOffset * sizeof(ImDrawIdx));
      glDrawElements(GL_TRIANGLES, GLsizei(command.ElemCount),
                     sizeof(ImDrawIdx) == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT, first);
    }
  }
}

}  // namespace texelnet::viewer
