#include "gemflash/gem5/parts/python_policy.hh"

#include "gemflash/python/victim_policy.hh"

namespace gem5::flash
{

std::shared_ptr<gemflash::VictimPolicy>
pythonVictimPolicy(const std::string &controller)
{
    const pybind11::gil_scoped_acquire held;
    const pybind11::object found =
        pybind11::module_::import("m5.objects.FlashController")
            .attr("VICTIM_POLICIES")
            .attr("get")(controller);
    return found.is_none()
               ? nullptr
               : std::make_shared<gemflash::PythonVictimPolicy>(found);
}

} // namespace gem5::flash
