#include "mpi/world.h"

#include "core/error.h"

namespace texelnet::mpi {
namespace {

/// Under MPICH's mpiexec or Slurm's srun, each task would do the whole job, into the same files.
void refuse_other_launchers() {
  for (const auto& [name, alone] :
       {std::pair("PMI_SIZE", "1"), {"SLURM_STEP_NUM_TASKS", "1"}, {"PMIX_RANK", "0"}}) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0' || std::string_view(value) == alone) continue;
    throw UsageError(std::string("several tasks were started, but not by Open MPI's mpirun; use "
                                 "that, or if each task has a job of its own, unset ") +
                     name);
  }
}

}  // namespace

std::unique_ptr<World> join_world() {
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (size == nullptr) refuse_other_launchers();
  if (size == nullptr || std::string_view(size) == "1") return std::make_unique<World>();
#ifdef TEXELNET_HAS_MPI
  return start_open_mpi();
#else
  throw Unavailable("this build has no MPI; install libopenmpi-dev, and build again");
#endif
}

}  // namespace texelnet::mpi
