#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "gemflash/core/stats.hh"

namespace gemflash
{

namespace py = pybind11;

/** Lets a file add its classes to the module as the program loads. */
bool addBindings(void (*bind)(py::module_ &)) noexcept;

/** Name to value; counts become Python integers. */
py::dict toDict(const Readings &readings);

} // namespace gemflash
