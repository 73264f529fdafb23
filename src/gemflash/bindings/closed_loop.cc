#include "gemflash/workload/closed_loop.hh"

#include "gemflash/bindings/module.hh"

namespace gemflash
{
namespace
{

void
bindClosedLoop(py::module_ &module)
{
    module.attr("ANY_DRIVE") = ClosedLoop::AnyDrive;
    module.attr("NEVER") = Never;
    module.attr("OPS") = OpNames;
    module.attr("OUTCOMES") = OutcomeNames;
    py::class_<ClosedLoop>(module, "ClosedLoop")
        .def(py::init())
        .def("open", &ClosedLoop::open)
        .def("finish", &ClosedLoop::finish)
        .def("close", &ClosedLoop::close)
        .def("now", &ClosedLoop::now)
        .def("advance", &ClosedLoop::advance)
        .def("submit",
             [](ClosedLoop &loop, uint32_t drive, uint8_t op, int64_t offset,
                int64_t bytes, bool fua, uint16_t tenant, uint16_t hint,
                uint64_t cookie) {
                 loop.submit(drive, Op(op), offset, bytes, fua,
                             {Issuer::tenantFor(tenant), hint}, cookie);
             })
        .def("wait",
             [](ClosedLoop &loop, uint32_t drive, Time timeout) -> py::object {
                 const auto done = loop.wait(drive, timeout);
                 if (!done) {
                     return py::none();
                 }
                 return py::make_tuple(
                     done->cookie, int(done->command.asked()),
                     int(done->outcome), done->completed - done->submitted,
                     done->command.first.value * SectorBytes);
             })
        .def("zone",
             [](ClosedLoop &loop, uint32_t drive, uint32_t id) {
                 const ZoneTable &zones = loop.zones(drive);
                 if (id >= zones.layout.count) {
                     throw InputError(format(
                         "zone: there is no zone %u; they count from 0 to %u",
                         id, zones.layout.count - 1));
                 }
                 const uint64_t start = zones.layout.startOf(id).value;
                 return py::make_tuple(
                     int(zones[id].state), start * SectorBytes,
                     zones.layout.capacity * SectorBytes,
                     (start + zones.pointerOf(id)) * SectorBytes);
             })
        .def("lengths", [](const ClosedLoop &loop, uint32_t drive) {
            return loop.lengths(drive).counts();
        });
}

const bool Added = addBindings(bindClosedLoop);

} // namespace
} // namespace gemflash
