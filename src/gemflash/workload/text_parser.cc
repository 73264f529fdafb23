#include "gemflash/workload/text_parser.hh"

#include <algorithm>

#include "gemflash/core/errors.hh"

namespace gemflash
{
namespace
{

constexpr std::string_view ByteOrderMark = "\xef\xbb\xbf";
constexpr const char *TooFew = "it has too few fields";
constexpr const char *TooMany = "it has too many fields";
constexpr const char *UnknownOp = "its operation is not a known one";

bool
isAnyOf(std::string_view text, std::initializer_list<std::string_view> words)
{
    return std::any_of(words.begin(), words.end(),
                       [text](auto word) { return sameWord(text, word); });
}

Action
actionOf(std::string_view text)
{
    return sameWord(text, "d")   ? Action::Issued
           : sameWord(text, "c") ? Action::Completed
           : sameWord(text, "q") ? Action::Queued
                                 : Action::None;
}

} // namespace

TextParser::TextParser(LineLayout form, RecordCollector &into)
    : layout(std::move(form)), collector(into)
{
    GEMFLASH_CHECK(layout.timeExponent <= 12);
    for (uint32_t i = 0; i < layout.timeExponent; ++i) {
        timeUnit *= 10;
    }
    if (layout.grammar == LineLayout::Grammar::Columns && layout.lead == 0 &&
        layout.fua == NoIndex &&
        std::max({layout.op, layout.offset, layout.size}) != NoIndex) {
        // An absent column is NoIndex, and NoIndex + 1 wraps round to 0.
        plainFields =
            std::max({layout.leastFields, layout.time + 1, layout.op + 1,
                      layout.offset + 1, layout.size + 1, layout.device + 1,
                      layout.host + 1});
    }
}

bool
TextParser::feed(std::string_view chunk)
{
    if (chunk.empty()) {
        return carried.empty() || take(carried);
    }
    // Past the limit, only the fact that a line is too long matters.
    const auto carry = [this](std::string_view part) {
        carried += part.substr(0, LongestLine + 1 - carried.size());
    };
    for (size_t end; (end = chunk.find('\n')) != std::string_view::npos;
         chunk.remove_prefix(end + 1), takePlainLines(chunk)) {
        std::string_view line = chunk.substr(0, end);
        if (!carried.empty()) {
            carry(line);
            line = carried;
        }
        if (!take(line)) {
            return false;
        }
        carried.clear();
    }
    carry(chunk);
    return carried.size() <= LongestLine || layout.skipBadLines ||
           take(carried);
}

void
TextParser::takePlainLines(std::string_view &chunk)
{
    if (plainFields == NoIndex || lines < layout.linesBefore ||
        chunk.size() <= PlainLine::Slack) {
        return;
    }
    // With no line feed, npos + 1 wraps round to 0, so nothing is taken.
    const char *const end =
        chunk.data() +
        (chunk.rfind('\n', chunk.size() - 1 - PlainLine::Slack) + 1);
    const char *at = chunk.data();
    while (at != end) {
        const char *feed = plain.split(at, layout.separator);
        if (!feed || size_t(feed - at) > LongestLine ||
            std::string_view(at, feed - at) == layout.header ||
            !parsePlain()) {
            break;
        }
        ++lines;
        at = feed + 1;
    }
    chunk.remove_prefix(at - chunk.data());
}

inline bool
TextParser::parsePlain()
{
    if (plain.count < plainFields || plain.count > layout.mostFields) {
        return false;
    }
    const auto text = [this](uint32_t column) {
        return column == NoIndex ? std::string_view() : plain.texts[column];
    };
    const uint64_t flag = plain.values[layout.op];
    const uint64_t first = plain.values[layout.offset];
    const uint64_t size = plain.values[layout.size];
    Operation operation;
    if (flag <= 1 && layout.flag != LineLayout::Flag::Nothing) {
        operation.op = Op(flag ^ (layout.flag == LineLayout::Flag::OneReads));
    } else if (!readFlag(plain.texts[layout.op], operation)) {
        return false;
    }
    if (layout.time == NoIndex) {
        time = 0;
    } else if (plain.values[layout.time] != PlainLine::NotDigits) {
        time = Wide(plain.values[layout.time]) * timeUnit;
    } else if (readTime(plain.texts[layout.time])) {
        return false;
    }
    uint32_t device = 0;
    return first != PlainLine::NotDigits && size != PlainLine::NotDigits &&
           !operation.preflush &&
           !collector.findDevice(text(layout.host), text(layout.device),
                                 device) &&
           !collector.add(time, device, operation.op, operation.fua,
                          Wide(first) * layout.offsetUnit,
                          Wide(size) * layout.sizeUnit);
}

bool
TextParser::take(std::string_view line)
{
    ++lines;
    const Problem found = line.size() > LongestLine
                              ? "it is over the limit of 65,536 bytes"
                              : parse(line);
    if (found && badLines++ == 0) {
        constexpr size_t Shown = 200;
        badNumber = lines;
        badText = line.substr(0, Shown);
        problem = found;
    }
    return !found || layout.skipBadLines;
}

TextParser::Problem
TextParser::parse(std::string_view line)
{
    // Concatenated files repeat their byte order marks and headers.
    if (line.substr(0, ByteOrderMark.size()) == ByteOrderMark) {
        line.remove_prefix(ByteOrderMark.size());
    }
    if (lines <= layout.linesBefore || line == layout.header) {
        return nullptr;
    }
    splitFields(line, layout.separator, fields);
    const auto filled =
        std::find_if(fields.begin(), fields.end(), [](std::string_view text) {
            // A DOS end-of-file mark counts for nothing.
            return !text.empty() && text != "\x1a";
        });
    if (filled == fields.end() || opensComment(*filled)) {
        return nullptr;
    }
    if (layout.lead) {
        fields.erase(fields.begin(),
                     fields.begin() +
                         long(std::min<size_t>(layout.lead, fields.size())));
    }
    time = offset = bytes = 0;
    switch (layout.grammar) {
        case LineLayout::Grammar::Blkparse:
            return parseBlkparse();
        case LineLayout::Grammar::Iolog:
            return parseIolog();
        case LineLayout::Grammar::Columns:
            break;
    }
    return parseColumns();
}

std::string_view
TextParser::field(uint32_t column) const
{
    return column < fields.size() ? fields[column] : std::string_view();
}

TextParser::Problem
TextParser::readTime(std::string_view text)
{
    return readScaled(text, layout.timeExponent, layout.separator != ',', time)
               ? nullptr
               : "its time is not a number of 0 or more";
}

TextParser::Problem
TextParser::readExtent(std::string_view offsetText, std::string_view sizeText)
{
    uint64_t value = 0;
    if (!readWhole(offsetText, value)) {
        return "its address is not an exact whole number of 0 or more";
    }
    offset = Wide(value) * layout.offsetUnit;
    if (!readWhole(sizeText, value)) {
        return "its size is not an exact whole number of 0 or more";
    }
    bytes = Wide(value) * layout.sizeUnit;
    return nullptr;
}

TextParser::Problem
TextParser::emit(std::string_view device, const Operation &operation)
{
    uint32_t index = 0;
    Problem found = collector.findDevice(field(layout.host), device, index);
    const size_t before = collector.records.size();
    if (!found && operation.preflush) {
        found = collector.add(time, index, Op::Flush, false, 0, 0);
    }
    if (!found && (bytes > 0 || !operation.preflush)) {
        found = collector.add(time, index, operation.op, operation.fua, offset,
                              bytes);
    }
    if (found) {
        collector.records.resize(before);
    }
    return found;
}

bool
TextParser::readFlag(std::string_view text, Operation &into) const
{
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

TextParser::Problem
TextParser::parseColumns()
{
    constexpr size_t MostBlanksInName = 3;
    if (fields.size() < layout.leastFields) {
        return TooFew;
    }
    while (fields.size() > layout.mostFields && fields.back().empty()) {
        fields.pop_back();
    }
    if (fields.size() > layout.mostFields) {
        const size_t extra = fields.size() - layout.mostFields;
        if (layout.name >= layout.mostFields || extra > MostBlanksInName) {
            return TooMany;
        }
        const auto name = fields.begin() + layout.name;
        fields.erase(name, name + long(extra));
    }
    Operation operation;
    if (!readFlag(field(layout.op), operation)) {
        return UnknownOp;
    }
    Problem found =
        layout.time == NoIndex ? nullptr : readTime(field(layout.time));
    if (!found && operation.op != Op::Flush) {
        found = readExtent(field(layout.offset), field(layout.size));
    }
    if (const std::string_view fua = field(layout.fua); !fua.empty()) {
        operation.fua = isAnyOf(fua, {"1", "true"});
        if (!operation.fua && !isAnyOf(fua, {"0", "false"})) {
            return "its fua is neither 0 nor 1";
        }
    }
    const std::string_view device = field(layout.device);
    if (layout.device != NoIndex && device.empty()) {
        return "it names no device";
    }

    return found ? found : emit(device, operation);
}

/** MAJOR,MINOR CPU SEQUENCE SECONDS PID ACTION RWBS SECTOR + COUNT [NAME] */
TextParser::Problem
TextParser::parseBlkparse()
{
    const std::string_view device = field(0);
    if (sameWord(device.substr(0, 3), "cpu") ||
        isAnyOf(device, {"total", "reads", "read", "pc", "io", "throughput",
                         "events", "skips:", "input"})) {
        return nullptr;
    }
    if (device.find(',') == std::string_view::npos || field(6).empty()) {
        return "it is neither an event nor part of blkparse's summary";
    }
    if (const Problem found = readTime(field(3))) {
        return found;
    }
    const Action action = actionOf(field(5));
    if (action == Action::None) {
        return nullptr;
    }
    if (sameWord(field(6).substr(0, 1), "n") || field(8).substr(0, 1) == "(") {
        return collector.wants(action) ? emit(device, {PassedThrough})
                                       : nullptr;
    }
    Operation operation;
    if (!readOperation(field(6), operation)) {
        return UnknownOp;
    }
    if (field(8) == "+") {
        if (const Problem found = readExtent(field(7), field(9))) {
            return found;
        }
    } else if (!isAnyOf(field(7).substr(0, 1), {"[", "("}) &&
               field(8).substr(0, 1) != "[") {
        return "it lacks SECTOR + COUNT";
    } else if (operation.op != Op::Flush && !operation.preflush) {
        // The empty write that ends a flush sequence.
        return nullptr;
    }
    return collector.wants(action) ? emit(device, operation) : nullptr;
}

/** [MICROSECONDS] FILE ACTION [OFFSET LENGTH] */
TextParser::Problem
TextParser::parseIolog()
{
    const uint32_t file = layout.time != NoIndex;
    if (const Problem found = file ? readTime(field(0)) : nullptr) {
        return found;
    }
    const std::string_view action = field(file + 1);
    if (isAnyOf(action, {"add", "open", "close", "wait"})) {
        waits += sameWord(action, "wait");
        return nullptr;
    }
    Operation operation;
    if (!readOperation(action, operation)) {
        return UnknownOp;
    }
    if (!field(file + 4).empty()) {
        return TooMany;
    }
    const Problem found = operation.op == Op::Flush
                              ? nullptr
                              : readExtent(field(file + 2), field(file + 3));
    return found ? found : emit(field(file), operation);
}

} // namespace gemflash
