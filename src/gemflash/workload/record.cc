#include "gemflash/workload/record.hh"

#include "gemflash/host/block_device.hh"

namespace gemflash
{

void
Collector::insistOn(Action only)
{
    action = only;
    insisting = true;
}

bool
Collector::wants(Action seen)
{
    if (seen > action && !insisting) {
        action = seen;
        records.clear();
        afresh = true;
    }
    return seen == action && seen != Action::None;
}

const char *
Collector::findDevice(std::string_view name, uint32_t &index)
{
    if (devices.empty() || devices[lastDevice] != name) {
        std::string key(name);
        auto found = indices.find(key);
        if (found == indices.end()) {
            if (devices.size() == MostDevices) {
                return "it names a device beyond the limit of 100,000";
            }
            found = indices.emplace(key, uint32_t(devices.size())).first;
            devices.push_back(key);
        }
        lastDevice = found->second;
    }
    index = lastDevice;
    return nullptr;
}

const char *
Collector::add(Wide picoseconds, uint32_t device, Op op, bool fua, Wide offset,
               Wide bytes)
{
    constexpr Wide LastAddress = uint64_t(1) << 62;
    if (op == Op::Flush) {
        offset = bytes = 0;
    }
    if (op != Op::Trim &&
        offset % SectorBytes + bytes > MaxTransferSectors * SectorBytes) {
        return "its size is over the limit of 1 GiB";
    }
    if (offset + bytes > LastAddress) {
        return "it ends past the limit of 4 EiB";
    }
    const Wide nanoseconds = picoseconds / 1000;
    if (nanoseconds >> 64) {
        return "its time is over the limit of 584 years";
    }
    records.push_back({uint64_t(nanoseconds), uint64_t(offset),
                       uint64_t(bytes), device,
                       uint16_t(picoseconds - nanoseconds * 1000), op,
                       fua && op == Op::Write});
    return nullptr;
}

} // namespace gemflash
