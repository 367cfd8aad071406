#pragma once

#include "call.h"

namespace texelnet::python {

void bind_image_networks(nb::module_& module);

}  // namespace texelnet::python
