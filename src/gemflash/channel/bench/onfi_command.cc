#include "gemflash/channel/bench/onfi_command.hh"

namespace gemflash
{

uint32_t
OnfiCommand::addressCycles(const AddressFormat &format) const
{
    using namespace opcode;
    switch (opener) {
        case Read:
        case SelectOutput:
        case Program:
        case ChangeWriteColumn:
            return format.columnCycles + format.rowCycles;
        case ChangeReadColumn:
            return format.columnCycles;
        case Erase:
        case Suspend:
        case Resume:
        case StatusEnhanced:
            return format.rowCycles;
        case GetLunFeatures:
        case SetLunFeatures:
            return 2;
        case ReadId:
        case ParameterPage:
        case GetFeatures:
        case SetFeatures:
            return 1;
        default:
            return 0;
    }
}

uint64_t
OnfiCommand::field(size_t from, size_t cycles) const
{
    uint64_t value = 0;
    for (size_t i = 0; i < cycles; ++i) {
        value |= uint64_t(addressBytes[from + i]) << 8 * i;
    }
    return value;
}

uint64_t
OnfiCommand::decodeAddress(const AddressFormat &format, uint32_t selectedLun)
{
    const size_t cycles = addressBytes.size();
    if (opener == opcode::ChangeReadColumn) {
        column = field(0, cycles);
        return selectedLun;
    }
    if (forOneLun()) {
        return addressBytes.front();
    }
    if (cycles < format.rowCycles) {
        return selectedLun;
    }
    const size_t rowStart = cycles - format.rowCycles;
    const uint64_t row = field(rowStart, format.rowCycles);
    column = field(0, rowStart);
    at = format.pageOf(row);
    return format.lunOf(row);
}

} // namespace gemflash
