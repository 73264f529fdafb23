#include "gemflash/workload/trace_line.hh"

namespace gemflash
{

std::string_view
TraceLine::ungrouped(std::string_view text)
{
    return layout.groupMark ? withoutGroupMarks(text, layout.groupMark, digits)
                            : text;
}

LineProblem
TraceLine::readTime(std::string_view text)
{
    const bool decimalComma =
        layout.separator != ',' || layout.groupMark == '.';
    return readScaled(ungrouped(text), layout.timeExponent, decimalComma, time)
               ? nullptr
               : "its time is not a number of 0 or more";
}

LineProblem
TraceLine::readExtent(std::string_view offsetText, std::string_view sizeText)
{
    uint64_t value = 0;
    if (!readWhole(ungrouped(offsetText), value)) {
        return "its address is not an exact whole number of 0 or more";
    }
    offset = Wide(value) * layout.offsetUnit;
    if (!readWhole(ungrouped(sizeText), value)) {
        return "its size is not an exact whole number of 0 or more";
    }
    bytes = Wide(value) * layout.sizeUnit;
    return nullptr;
}

LineProblem
TraceLine::emit(std::string_view device, const Operation &operation)
{
    uint32_t index = 0;
    LineProblem found =
        collector.findDevice(field(layout.host), device, index);
    const size_t before = collector.records.size();
    if (!found && operation.preflush) {
        found = collector.add(time, index, Op::Flush, false, 0, 0);
    }
    if (!found && (bytes > 0 || !operation.preflush)) {
        found = collector.add(time, index, operation.op, operation.fua, offset,
                              bytes, operation.handle);
    }
    if (found) {
        collector.records.resize(before);
    }
    return found;
}

bool
TraceLine::readFlag(std::string_view text, Operation &into) const
{
    if (layout.flag == LineLayout::Flag::ScsiCodes) {
        return readScsiCode(text, into);
    }
    uint64_t value = sameWord(text, "true");
    if (layout.flag == LineLayout::Flag::Nothing ||
        !(value || sameWord(text, "false") || readWhole(text, value))) {
        return readOperation(text, into);
    }
    if (value > 1 && layout.flag != LineLayout::Flag::OddWrites) {
        return false;
    }
    const bool reads =
        (value & 1) == (layout.flag == LineLayout::Flag::OneReads);
    into = {reads ? Op::Read : Op::Write};
    return true;
}

LineProblem
TraceLine::emit(std::string_view device, const Operation &operation,
                Action action)
{
    if (action != Action::Requeued && !collector.wants(action)) {
        return nullptr;
    }
    uint32_t index = 0;
    if (const LineProblem found =
            collector.findDevice(field(layout.host), device, index)) {
        return found;
    }
    return collector.isRepeat(action, time, index, bytes ? offset : 0)
               ? nullptr
               : emit(device, operation);
}

} // namespace gemflash
