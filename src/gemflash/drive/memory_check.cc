#include "gemflash/drive/memory_check.hh"

#include "gemflash/core/machine_memory.hh"

namespace gemflash
{
namespace
{

void
requireMemory(uint64_t bytes, const char *what, const char *remedy)
{
    if (const uint64_t limit = machineMemory(); bytes > limit) {
        refuseSetting("geometry.blocks",
                      format("%s would take about %.1f GiB, and this machine "
                             "has %.1f; %s",
                             what, double(bytes) / 0x1p30,
                             double(limit) / 0x1p30, remedy));
    }
}

} // namespace

void
checkMemoryToStart(const ControllerPlan &plan, const StartOptions &options)
{
    const uint64_t unwritten = plan.memoryBytes(0, 0);
    const uint64_t bytes =
        options.precondition == "steady" ||
                options.precondition == "workload" ||
                (options.precondition == "fill" && plan.tenantEnds.size() > 1)
            ? plan.memoryBytes(plan.geometry.slots, plan.mappedUnits)
            : unwritten;
    requireMemory(bytes, "the drive",
                  bytes > unwritten
                      ? "use fewer blocks or dies, a larger ftl.mapping_unit, "
                        "or --precondition fill"
                      : "use fewer blocks or dies");
}

void
checkMemoryToWrite(const ControllerPlan &plan, double sectors,
                   double distinctSectors)
{
    const auto units = [&geometry = plan.geometry](double count) {
        return uint64_t(std::min(count / double(geometry.unitSectors),
                                 double(geometry.slots)));
    };
    requireMemory(plan.memoryBytes(units(sectors), units(distinctSectors)),
                  "with all that the workload writes, the drive",
                  "write less, or use fewer blocks or dies, a larger "
                  "ftl.mapping_unit, or ftl.mapping waf");
}

} // namespace gemflash
