#include "gemflash/workload/trace_totals.hh"

#include <algorithm>

namespace gemflash
{

void
TraceTotals::add(const Record *records, size_t count, bool opensFile)
{
    hasPrevious &= !opensFile;
    for (const Record *record = records; record != records + count; ++record) {
        addTime(Wide(record->nanoseconds) * Nanosecond + record->picoseconds);
        ++counts.at(size_t(record->op));
        if (record->op != PassedThrough) {
            addRequest(*record);
        }
    }
}

inline void
TraceTotals::addTime(Wide time)
{
    first = std::min(first, time);
    last = std::max(last, time);
    if (hasPrevious && time < previous) {
        ++outOfOrder;
        longestStepBack = std::max(longestStepBack, previous - time);
    } else if (hasPrevious) {
        simultaneous += time == previous;
        longestGap = std::max(longestGap, time - previous);
    }
    hasPrevious = true;
    previous = time;
}

inline void
TraceTotals::addRequest(const Record &record)
{
    const uint64_t end = record.offset + record.bytes;
    bytes[size_t(record.op)] += record.bytes;
    unaligned += (record.offset | record.bytes) % SectorBytes != 0;
    zeroLength += record.bytes == 0 &&
                  (record.op <= Op::Trim || record.op == Op::Append);
    fua += record.fua;
    placed += record.handle != 0;
    if (movesData(record.op)) {
        lengths.add(record.bytes);
        endAddress = std::max(endAddress, end);
        sequential += record.offset == previousEnd;
        previousEnd = end;
    }
    if (record.device >= devices.size()) {
        devices.resize(size_t(record.device) + 1);
    }
    Device &device = devices[record.device];
    ++device.requests;
    device.end = std::max(device.end, end);
}

} // namespace gemflash
