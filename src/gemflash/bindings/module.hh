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

/**
 * Passes a share of some work to `progress`, unless that is None, and raises
 * on Ctrl-C. It may be called without Python's lock.
 */
inline std::function<void(double)>
interruptible(const py::object &progress)
{
    return [&progress](double share) {
        const py::gil_scoped_acquire python;
        if (PyErr_CheckSignals() != 0) {
            throw py::error_already_set();
        }
        if (!progress.is_none()) {
            progress(share);
        }
    };
}

} // namespace gemflash
