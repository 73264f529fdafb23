#include "gemflash/workload/operation.hh"

#include <charconv>

#include "gemflash/workload/fields.hh"

namespace gemflash
{
namespace
{

/**
 * Reads blktrace's RWBS field: an optional F (preflush), the operation, an
 * optional F (FUA), and then hints.
 */
bool
readLetters(std::string_view text, Operation &operation)
{
    const auto take = [&text](std::string_view letters) {
        const bool found = !text.empty() && letters.find(lowered(text[0])) !=
                                                std::string_view::npos;
        text.remove_prefix(found);
        return found;
    };
    operation = {};
    operation.preflush = take("f");
    if (take("w")) {
        operation.op = Op::Write;
    } else if (take("dt")) {
        operation.op = Op::Trim;
    } else if (!take("r")) {
        if (!operation.preflush) {
            return false;
        }
        // Kernels have written a bare flush as F, FF and FN.
        take("fn");
        operation = {Op::Flush};
    }
    operation.fua = take("f");
    for (const char *hint : {"e", "a", "b", "s", "m", "u"}) {
        take(hint);
    }
    return text.empty();
}

} // namespace

bool
readOperation(std::string_view text, Operation &into)
{
    static constexpr std::pair<std::string_view, Op> Words[] = {
        {"read", Op::Read},       {"write", Op::Write},
        {"trim", Op::Trim},       {"discard", Op::Trim},
        {"unmap", Op::Trim},      {"flush", Op::Flush},
        {"sync", Op::Flush},      {"fsync", Op::Flush},
        {"datasync", Op::Flush},  {"diskread", Op::Read},
        {"diskwrite", Op::Write}, {"append", Op::Append},
        {"reset", Op::Reset},     {"finish", Op::Finish}};
    for (const auto &[word, op] : Words) {
        if (sameWord(text, word)) {
            into = {op};
            return true;
        }
    }
    for (auto at = size_t(Op::Append); text.size() > 8 && at < OpNames.size();
         ++at) {
        if (sameWord(text, OpNames[at])) {
            into = {Op(at)};
            return true;
        }
    }
    return readLetters(text, into);
}

Op
opOfScsiCode(uint8_t code)
{
    // Each has forms of 6, 10, 12 or 16 bytes, as SBC-3 lists them.
    switch (code) {
        case 0x08:
        case 0x28:
        case 0xa8:
        case 0x88:
            return Op::Read;
        case 0x0a:
        case 0x2a:
        case 0xaa:
        case 0x8a:
        case 0x2e:
        case 0xae:
        case 0x8e:
            return Op::Write;
        case 0x35:
        case 0x91:
            return Op::Flush;
        default:
            return PassedThrough;
    }
}

bool
readScsiCode(std::string_view text, Operation &into)
{
    text.remove_prefix(sameWord(text.substr(0, 2), "0x") ? 2 : 0);
    const char *end = text.data() + text.size();
    uint8_t code = 0;
    const auto read = std::from_chars(text.data(), end, code, 16);
    into = {opOfScsiCode(code)};
    return read.ec == std::errc() && read.ptr == end;
}

Action
actionNamed(std::string_view text)
{
    static constexpr std::pair<std::string_view, Action> Names[] = {
        {"d", Action::Issued},
        {"c", Action::Completed},
        {"q", Action::Queued},
        {"i", Action::Inserted},
        {"r", Action::Requeued},
        {"block_rq_issue", Action::Issued},
        {"block_rq_complete", Action::Completed},
        {"block_bio_queue", Action::Queued},
        {"block_rq_insert", Action::Inserted},
        {"block_io_start", Action::Started},
        {"block_rq_requeue", Action::Requeued},
        {"issue", Action::Issued},
        {"dispatch", Action::Issued},
        {"submit", Action::Issued},
        {"start", Action::Issued},
        {"complete", Action::Completed},
        {"done", Action::Completed},
        {"end", Action::Completed},
        {"queue", Action::Queued},
        {"insert", Action::Inserted},
        {"requeue", Action::Requeued}};
    for (const auto &[name, action] : Names) {
        if (sameWord(text, name)) {
            return action;
        }
    }
    return Action::None;
}

bool
isEventName(std::string_view text)
{
    return actionNamed(text) != Action::None ||
           sameWord(text.substr(0, 6), "block_") ||
           isAnyOf(text,
                   {"a", "b", "f", "g", "m", "p", "s", "t", "u", "ut", "x"});
}

} // namespace gemflash
