#include <cstdlib>

namespace {

/// Idle OpenMP threads spin for milliseconds by default, which makes jobs that share their cores
/// many times slower. libgomp reads its settings as it is loaded, so it is linked statically, and
/// this runs before it.
__attribute__((constructor(101))) void shorten_openmp_spin() {
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "1000", 0);
}

}  // namespace
