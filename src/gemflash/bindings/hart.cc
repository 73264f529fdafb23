// Runs a program on a bare hart, so that tests can judge it by another.

#include "gemflash/firmware/cpu/hart.hh"

#include "gemflash/bindings/module.hh"
#include "gemflash/firmware/fault.hh"

namespace gemflash
{
namespace
{

/** Before each instruction, until a fault: pc, x0 to x31, and the cycles. */
std::vector<std::vector<uint64_t>>
traceHart(const std::string &elf, const SettingTexts &texts, size_t most)
{
    const FirmwareSettings settings(texts);
    const firmware::Program program(elf, settings.sramBytes());
    firmware::Hart hart(program, settings);
    std::vector<std::vector<uint64_t>> states;
    try {
        while (states.size() < most) {
            std::vector<uint64_t> &state = states.emplace_back(1, hart.pc);
            state.insert(state.end(), hart.x.begin(), hart.x.end() - 1);
            state.push_back(hart.cycles);
            hart.step();
        }
    } catch (const firmware::Fault &) {
        return states;
    }
    return states;
}

const bool Added = addBindings(
    [](py::module_ &module) { module.def("trace_hart", &traceHart); });

} // namespace
} // namespace gemflash
