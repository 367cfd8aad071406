#pragma once

#include "gng/steps.h"

/// A graph as a renderer gets it: a row of floats for each slot.
namespace texelnet::gng::drawn {

/// Three coordinates; the node's degree, which is 0 in a free slot; and the slots that it is joined
/// to, or -1. An edge stands in the row of only one of its ends, so a node with more than about 40
/// edges may lose some.
constexpr int degree = 3, first_link = 4, columns = 24;

TEXELNET_PORTABLE inline void write_row(const SlotView& slots, int slot, float* row) {
  for (int i = 0; i < degree; ++i) row[i] = slots.position(slot)[i];
  row[degree] = float(slots.degrees[slot]);
  int column = first_link;
  for (int i = 0; i < slots.degrees[slot] && column < columns; ++i) {
    const int other = slots.links_of(slot)[i].node;
    if (((slot + other) % 2 == 0) == (slot < other)) row[column++] = float(other);
  }
  while (column < columns) row[column++] = -1;
}

}  // namespace texelnet::gng::drawn
