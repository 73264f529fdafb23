#include "gemflash/workload/record.hh"

#include "gemflash/drive/block_device.hh"
#include "gemflash/workload/fields.hh"

namespace gemflash
{
namespace
{

/**
 * Normalises a device's name: lower case, and without the ".0" that data
 * frames add to a number.
 */
std::string
usualSpelling(std::string_view name)
{
    std::string key(name);
    for (char &letter : key) {
        letter = lowered(letter);
    }
    const size_t digits = key.find_first_not_of("0123456789");
    if (digits != std::string::npos && key.substr(digits) == ".0") {
        key.resize(digits);
    }
    return key;
}

/** Compares inline. These names are so short that memcmp would be slower. */
bool
sameName(std::string_view one, std::string_view other)
{
    return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                      std::equal_to<>());
}

} // namespace

bool
inOrder(const Record *records, size_t count)
{
    return std::is_sorted(records, records + count,
                          [](const Record &one, const Record &other) {
                              return one.nanoseconds != other.nanoseconds
                                         ? one.nanoseconds < other.nanoseconds
                                         : one.picoseconds < other.picoseconds;
                          });
}

void
RecordCollector::insistOn(Action only)
{
    action = only;
    insisting = true;
}

bool
RecordCollector::wants(Action seen)
{
    if (seen > action && !insisting) {
        action = seen;
        records.clear();
        afresh = true;
    }
    return seen == action && seen != Action::None;
}

bool
RecordCollector::isRepeat(Action seen, Wide picoseconds, uint32_t device,
                          Wide offset)
{
    if (seen == Action::Requeued && !rewound) {
        unmatched.emplace(std::pair(device, offset), picoseconds);
    }
    if (seen != Action::Issued) {
        return seen == Action::Requeued;
    }
    const auto [first, last] = unmatched.equal_range({device, offset});
    const auto requeue = std::find_if(first, last, [=](const auto &each) {
        return each.second <= picoseconds;
    });
    if (requeue == last) {
        return false;
    }
    matched.insert(unmatched.extract(requeue));
    return true;
}

bool
RecordCollector::rewindForRequeues()
{
    if (unmatched.empty() || rewound || action != Action::Issued) {
        return false;
    }
    unmatched.merge(matched);
    afresh = rewound = true;
    return true;
}

const char *
RecordCollector::findDevice(std::string_view host, std::string_view name,
                            uint32_t &index)
{
    if (lastDevice == NoIndex || !sameName(lastName, name) ||
        !sameName(lastHost, host)) {
        const std::string key =
            host.empty() ? usualSpelling(name)
                         : usualSpelling(host) + ":" + usualSpelling(name);
        auto found = indices.find(key);
        if (found == indices.end()) {
            if (devices.size() == MostDevices) {
                return "it names a device beyond the limit of 100,000";
            }
            found = indices.emplace(key, uint32_t(devices.size())).first;
            devices.push_back(key);
        }
        lastHost = host;
        lastName = name;
        lastDevice = found->second;
    }
    index = lastDevice;
    return nullptr;
}

const char *
RecordCollector::add(Wide picoseconds, uint32_t device, Op op, bool fua,
                     Wide offset, Wide bytes, uint16_t handle)
{
    constexpr Wide LastAddress = uint64_t(1) << 62;
    if (op == Op::Flush) {
        offset = bytes = 0;
    }
    if (movesData(op) &&
        offset % SectorBytes + bytes > MaxTransferSectors * SectorBytes) {
        return "its size is over the limit of 1 GiB";
    }
    if (offset + bytes > LastAddress) {
        return "it ends past the limit of 4 EiB";
    }
    if (picoseconds >> 64 >= Nanosecond) {
        return "its time is over the limit of 584 years";
    }
    // Long division, which is much faster than dividing 128 bits.
    const auto high = uint64_t(picoseconds >> 32);
    const uint64_t low = high % Nanosecond << 32 | uint32_t(picoseconds);
    Record &record = records.emplace_back();
    record.nanoseconds = (high / Nanosecond << 32) + low / Nanosecond;
    record.picoseconds = uint16_t(low % Nanosecond);
    record.offset = uint64_t(offset);
    record.bytes = uint64_t(bytes);
    record.device = device;
    record.op = op;
    const bool writes = op == Op::Write || op == Op::Append;
    record.fua = fua && writes;
    record.handle = writes ? handle : 0;
    return nullptr;
}

} // namespace gemflash
