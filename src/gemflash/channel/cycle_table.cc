#include "gemflash/channel/cycle_table.hh"

namespace gemflash
{
namespace
{

Cycles
measureCycles(std::initializer_list<uint16_t> parts, Time wait, Time cycle,
              const AddressFormat &format)
{
    Cycles row;
    GEMFLASH_CHECK(parts.size() <= row.parts.size());
    std::copy(parts.begin(), parts.end(), row.parts.begin());
    for (const uint16_t part : parts) {
        switch (part) {
            case Cycles::Column:
                row.addressTime += format.columnCycles * cycle;
                break;
            case Cycles::Row:
                row.addressTime += format.rowCycles * cycle;
                break;
            case Cycles::Lun:
            case Cycles::RetryFeature:
                row.addressTime += cycle;
                break;
            default:
                row.opcodeTime += cycle;
        }
    }
    row.length = row.opcodeTime + row.addressTime + wait;
    return row;
}

} // namespace

CycleTable::CycleTable(const BusTiming &timing, const AddressFormat &format)
{
    using namespace opcode;
    constexpr uint16_t Column = Cycles::Column;
    constexpr uint16_t Row = Cycles::Row;
    constexpr uint16_t Mode = Cycles::Mode;
    const auto row = [&](std::initializer_list<uint16_t> parts, Time wait) {
        return measureCycles(parts, wait, timing.cycle, format);
    };
    const Time beforeDataIn = timing.tADL + timing.writePreamble;

    sense = row({Read, Column, Row, Mode}, timing.tWB);
    unload = row({SelectOutput, Column, Row, ColumnGo},
                 timing.tCCS + timing.readPreamble);
    dataOut = {timing.readPostamble, timing.tRHW};

    load = row({Program, Column, Row}, beforeDataIn);
    loadSlc = row({SlcPrefix, Program, Column, Row}, beforeDataIn);
    resumeLoad =
        row({ChangeWriteColumn, Column, Row},
            std::max(timing.tCCS, timing.tADL) + timing.writePreamble);
    dataIn = {timing.writePostamble, 0};
    confirm = row({Mode}, timing.tWB);

    copyback = row({ChangeWriteColumn, Column, Row}, 0);
    copybackSlc = row({SlcPrefix, ChangeWriteColumn, Column, Row}, 0);
    erase = row({Erase, Row, Mode}, timing.tWB);
    suspend = row({Suspend, Row}, timing.tWB);
    resume = row({Resume, Row}, timing.tWB);
    setRetryLevel =
        row({SetLunFeatures, Cycles::Lun, Cycles::RetryFeature}, beforeDataIn);
    status = row({Status}, timing.tWHR);
    statusEnhanced = row({StatusEnhanced, Row}, timing.tWHR);
}

} // namespace gemflash
