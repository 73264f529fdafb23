#include "gemflash/workload/blktrace_parser.hh"

#include <boost/endian/conversion.hpp>
#include <cstring>

namespace gemflash
{

struct BlktraceParser::Event
{
    uint32_t magic;
    uint32_t sequence;
    uint64_t nanoseconds;
    uint64_t sector;
    uint32_t bytes;
    /** What happened in the low half, and its categories in the high. */
    uint32_t action;
    uint32_t pid;
    uint32_t device;
    uint32_t cpu;
    uint16_t error;
    uint16_t payloadBytes;
};

namespace
{

constexpr uint32_t Magic = 0x65617407;

constexpr uint32_t Writes = 1U << 17;
constexpr uint32_t Flushes = 1U << 18;
constexpr uint32_t PassesThrough = 1U << 25;
constexpr uint32_t Notifies = 1U << 26;
constexpr uint32_t Discards = 1U << 29;
constexpr uint32_t ForcesAccess = 1U << 31;

Action
actionOf(uint32_t bits)
{
    // Bit 8 says only that the payload names a control group.
    switch (bits & (0xff | Notifies)) {
        case 1:
            return Action::Queued;
        case 6:
            return Action::Requeued;
        case 7:
            return Action::Issued;
        case 8:
            return Action::Completed;
        case 12:
            return Action::Inserted;
        default:
            return Action::None;
    }
}

template <class... Numbers>
void
reverseBytes(Numbers &...numbers)
{
    (boost::endian::endian_reverse_inplace(numbers), ...);
}

} // namespace

bool
BlktraceParser::feed(std::string_view chunk)
{
    static_assert(sizeof(Event) == 48);
    if (chunk.empty()) {
        return pending.empty() || lost || reject(0, "it is cut short");
    }
    pending += chunk;
    size_t at = 0;
    while (pending.size() - at >= sizeof(Event)) {
        Event event;
        std::memcpy(&event, pending.data() + at, sizeof(Event));
        if (event.magic != Magic) {
            reverseBytes(event.magic, event.nanoseconds, event.sector,
                         event.bytes, event.action, event.device,
                         event.payloadBytes);
        }
        if (event.magic != Magic) {
            if (!lost && !reject(at, "it lacks blktrace's magic number")) {
                return false;
            }
            lost = true;
            ++at;
            continue;
        }
        lost = false;
        const size_t length = sizeof(Event) + event.payloadBytes;
        if (pending.size() - at < length) {
            break;
        }
        if (const char *why = add(event); why && !reject(at, why)) {
            return false;
        }
        at += length;
    }
    pending.erase(0, at);
    position += at;
    return true;
}

const char *
BlktraceParser::add(const Event &event)
{
    constexpr unsigned MinorBits = 20;
    const bool flushes = event.action & Flushes;
    const bool passes = event.action & PassesThrough;
    const Action action = actionOf(event.action);
    if ((event.bytes == 0 && !flushes && !passes) ||
        (action != Action::Requeued && !collector.wants(action))) {
        return nullptr;
    }
    uint32_t device = 0;
    const char *why = collector.findDevice(
        {},
        std::to_string(event.device >> MinorBits) + "," +
            std::to_string(event.device & ((1U << MinorBits) - 1)),
        device);
    const Wide time = Wide(event.nanoseconds) * Nanosecond;
    const Wide offset = event.bytes ? Wide(event.sector) * SectorBytes : 0;
    if (!why && collector.isRepeat(action, time, device, offset)) {
        return nullptr;
    }
    if (!why && passes) {
        return collector.add(time, device, PassedThrough, false, 0, 0);
    }
    if (!why && flushes) {
        why = collector.add(time, device, Op::Flush, false, 0, 0);
    }
    if (why || event.bytes == 0) {
        return why;
    }
    const Op op = event.action & Discards ? Op::Trim
                  : event.action & Writes ? Op::Write
                                          : Op::Read;
    return collector.add(time, device, op, event.action & ForcesAccess, offset,
                         event.bytes);
}

bool
BlktraceParser::reject(size_t at, const char *why)
{
    if (badRecords++ == 0) {
        badPosition = position + at;
        problem = why;
    }
    return skipping;
}

} // namespace gemflash
