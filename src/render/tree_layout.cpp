#include "render/tree_layout.h"

#include <glm/geometric.hpp>
#include <numeric>

#include "core/matrix.h"
#include "core/random.h"

namespace texelnet::render {
namespace {

Matrix<float> path_lengths(std::span<const TreeEdge> edges) {
  Matrix<float> apart(std::ssize(edges) + 1, std::ssize(edges) + 1);
  std::vector<int> reached{0};
  for (const auto& [parent, child, length] : edges) {
    for (const int other : reached)
      apart(child, other) = apart(other, child) = apart(parent, other) + length;
    reached.push_back(child);
  }
  return apart;
}

/// Takes two points `rate` of the way to a distance.
void set_apart(glm::vec2& a, glm::vec2& b, float wanted, float rate) {
  const glm::vec2 between = a - b;
  const float distance = std::max(glm::length(between), 1e-6F);
  const glm::vec2 move = rate * (distance - wanted) / (2 * distance) * between;
  a -= move;
  b += move;
}

/// Turns the points so that their principal axis is level.
void lay_flat(std::vector<glm::vec2>& places) {
  const glm::vec2 mean =
      std::reduce(places.begin(), places.end(), glm::vec2(0)) / float(places.size());
  glm::vec2 doubled(0);  // the sum of their squares as complex numbers
  for (glm::vec2& place : places) {
    place -= mean;
    doubled += glm::vec2(place.x * place.x - place.y * place.y, 2 * place.x * place.y);
  }
  const float angle = std::atan2(doubled.y, doubled.x) / 2;
  const glm::vec2 axis(std::cos(angle), std::sin(angle));
  for (glm::vec2& place : places)
    place = {glm::dot(place, axis), glm::dot(place, {-axis.y, axis.x})};
}

}  // namespace

// Kamada and Kawai's stress, by stochastic gradient descent (Zheng, Pawar and Goodman, 2018).
std::vector<glm::vec2> lay_out_tree(std::span<const TreeEdge> edges) {
  const Matrix<float> apart = path_lengths(edges);
  const Index count = apart.rows();
  const float longest = std::max(std::ranges::max(apart.values()), 1.0F);
  Random random(0);
  std::vector<glm::vec2> places(count);
  for (glm::vec2& place : places) place = {random.uniform(), random.uniform()};
  constexpr int rounds = 40;
  for (int round = 0; round < rounds; ++round) {
    const float step =
        longest * longest * std::pow(0.1F / (longest * longest), float(round) / (rounds - 1));
    for (Index pair = 0; pair < count * count / 2; ++pair) {
      const Index a = random.below(count);
      const Index b = random.below(count);
      if (a != b) {
        set_apart(places[a], places[b], apart(a, b),
                  std::min(step / (apart(a, b) * apart(a, b)), 1.0F));
      }
    }
  }
  for (int round = 0; round < rounds; ++round) {
    for (Index a = 0; a < count; ++a) {
      for (Index b = 0; b < a; ++b) {
        if (glm::distance(places[a], places[b]) < 1) set_apart(places[a], places[b], 1, 1);
      }
    }
  }
  lay_flat(places);
  return places;
}

}  // namespace texelnet::render
