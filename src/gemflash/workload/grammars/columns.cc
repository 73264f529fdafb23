#include "gemflash/workload/trace_line.hh"

namespace gemflash
{
namespace
{

/** What biosnoop and iosnoop print between and after their requests. */
bool
isRemark(TraceLine &line)
{
    uint64_t count = 0;
    if (sameWord(line.field(0), "possibly") &&
        readWhole(line.field(2), count)) {
        line.lost += count;
        return true;
    }
    return line.fields.size() <= 2 &&
           isAnyOf(line.field(0), {"^c", "ending", "^cending"});
}

/** Drops empty fields at the end, and joins a name that blanks have cut up. */
LineProblem
fitFields(Fields &fields, const LineLayout &layout)
{
    constexpr size_t MostBlanksInName = 7;
    if (fields.size() < layout.leastFields) {
        return "it has too few fields";
    }
    while (fields.size() > layout.mostFields && fields.back().empty()) {
        fields.pop_back();
    }
    if (fields.size() > layout.mostFields) {
        const size_t extra = fields.size() - layout.mostFields;
        if (layout.name >= layout.mostFields || extra > MostBlanksInName) {
            return TraceLine::TooMany;
        }
        const auto name = fields.begin() + layout.name;
        fields.erase(name, name + long(extra));
    }
    return nullptr;
}

/** An empty field leaves `into` as it is. False if it is no truth value. */
bool
readTruth(std::string_view text, bool &into)
{
    into = text.empty() ? into : isAnyOf(text, {"1", "true"});
    return text.empty() || into || isAnyOf(text, {"0", "false"});
}

LineProblem
readRequest(TraceLine &line, Operation &operation)
{
    const LineLayout &layout = line.layout;
    const std::string_view op = line.field(layout.op);
    if ((op.empty() && layout.opMayBeBlank) ||
        (layout.stage != NoIndex && sameWord(op.substr(0, 1), "n"))) {
        operation = {PassedThrough};
    } else if (!line.readFlag(op, operation)) {
        return TraceLine::UnknownOp;
    }
    LineProblem found = layout.time == NoIndex
                            ? nullptr
                            : line.readTime(line.field(layout.time));
    if (!found && operation.op != Op::Flush && operation.op != PassedThrough) {
        // A zone's management needs no size.
        const std::string_view size = line.field(layout.size);
        found = line.readExtent(
            line.field(layout.offset),
            size.empty() && operation.op > Op::Append ? "0" : size);
    }
    // Whatever is no number of a handle becomes one that no drive has.
    if (const std::string_view text = line.field(layout.handle);
        !text.empty()) {
        uint64_t handle = 0;
        operation.handle =
            readWhole(text, handle)
                ? std::min<uint64_t>(handle, Issuer::UnknownPlacement)
                : Issuer::UnknownPlacement;
    }
    if (!readTruth(line.field(layout.fua), operation.fua)) {
        return "its fua is neither 0 nor 1";
    }
    if (!readTruth(line.field(layout.flush), operation.preflush)) {
        return "its flush is neither 0 nor 1";
    }
    if (layout.device != NoIndex && line.field(layout.device).empty()) {
        return "it names no device";
    }
    return found;
}

} // namespace

LineProblem
parseColumns(TraceLine &line)
{
    const LineLayout &layout = line.layout;
    const bool staged = layout.stage != NoIndex;
    if (isRemark(line) || (staged && isBlkparseSummary(line))) {
        return nullptr;
    }
    const std::string_view stage = line.field(layout.stage);
    const Action action = actionNamed(stage);
    if (staged && action == Action::None) {
        return isEventName(stage) ? nullptr : "its action is not a known one";
    }
    Operation operation;
    if (const LineProblem found = fitFields(line.fields, layout)) {
        return found;
    }
    if (const LineProblem found = readRequest(line, operation)) {
        return found;
    }
    const std::string_view device = line.field(layout.device);
    if (!staged) {
        return line.emit(device, operation);
    }
    const bool endsFlush =
        line.bytes == 0 && operation.op == Op::Write && !operation.preflush;
    return endsFlush ? nullptr : line.emit(device, operation, action);
}

} // namespace gemflash
