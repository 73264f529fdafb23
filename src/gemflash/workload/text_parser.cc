#include "gemflash/workload/text_parser.hh"

#include <algorithm>

#include "gemflash/core/errors.hh"

namespace gemflash
{
namespace
{

constexpr std::string_view ByteOrderMark = "\xef\xbb\xbf";

} // namespace

TextParser::TextParser(LineLayout form, RecordCollector &into)
    : current(std::move(form), into)
{
    const LineLayout &layout = current.layout;
    GEMFLASH_CHECK(layout.timeExponent <= 12);
    for (uint32_t i = 0; i < layout.timeExponent; ++i) {
        timeUnit *= 10;
    }
    if (layout.grammar == LineLayout::Grammar::Columns && layout.lead == 0 &&
        layout.fua == NoIndex && layout.flush == NoIndex &&
        layout.stage == NoIndex && layout.handle == NoIndex &&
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
    return carried.size() <= LongestLine || current.layout.skipBadLines ||
           take(carried);
}

void
TextParser::takePlainLines(std::string_view &chunk)
{
    const LineLayout &layout = current.layout;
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
    const LineLayout &layout = current.layout;
    RecordCollector &collector = current.collector;
    Wide &time = current.time;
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
    if (flag <= 1 && layout.flag != LineLayout::Flag::Nothing &&
        layout.flag != LineLayout::Flag::ScsiCodes) {
        operation.op = Op(flag ^ (layout.flag == LineLayout::Flag::OneReads));
    } else if (!current.readFlag(plain.texts[layout.op], operation)) {
        return false;
    }
    if (layout.time == NoIndex) {
        time = 0;
    } else if (plain.values[layout.time] != PlainLine::NotDigits) {
        time = Wide(plain.values[layout.time]) * timeUnit;
    } else if (current.readTime(plain.texts[layout.time])) {
        return false;
    }
    uint32_t device = 0;
    return first != PlainLine::NotDigits && size != PlainLine::NotDigits &&
           !operation.preflush && operation.op != PassedThrough &&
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
    const LineProblem found = line.size() > LongestLine
                                  ? "it is over the limit of 65,536 bytes"
                                  : parse(line);
    if (found && badLines++ == 0) {
        constexpr size_t Shown = 200;
        badNumber = lines;
        badText = line.substr(0, Shown);
        problem = found;
    }
    return !found || current.layout.skipBadLines;
}

LineProblem
TextParser::parse(std::string_view line)
{
    const LineLayout &layout = current.layout;
    Fields &fields = current.fields;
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
    current.time = current.offset = current.bytes = 0;
    // In the order of LineLayout::Grammar.
    static constexpr std::array Grammars{parseColumns, parseBlkparse,
                                         parseIolog, parseFtrace, parseXperf};
    return Grammars.at(size_t(layout.grammar))(current);
}

} // namespace gemflash
