#pragma once

#include "gng/drawn.h"
#include "render/views.h"

/// What the two scenes of the neural gas share.
namespace texelnet::viewer {

constexpr glm::vec4 point_tint(0.55F, 0.6F, 0.7F, 0.45F), edge_tint(0.99F, 0.9F, 0.15F, 1);

/// The slots of one stream, among those that a gas has published.
inline render::BufferRows slots_of(const gl::Buffer& buffer, const gng::Rule& rule,
                                   int stream = 0) {
  return {&buffer, rule.max_nodes, gng::drawn::columns, stream * rule.max_nodes,
          gng::drawn::degree};
}

inline void draw_graph(const render::GraphView& view, const render::Area& area,
                       const render::BufferRows& slots, const render::GraphView::Look& look,
                       float node_size) {
  view.draw_lines(area, slots, look, {slots.buffer, gng::drawn::first_link, gng::drawn::columns});
  if (node_size > 1.5F) view.draw_dots(area, slots, look, node_size);
}

}  // namespace texelnet::viewer
