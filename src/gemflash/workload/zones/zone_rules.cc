#include "gemflash/workload/zones/zone_rules.hh"

#include <cmath>

namespace gemflash
{

namespace
{

ZoneLayout
zoningFor(const JobConfig &job, const ZoneLayout &real,
          uint64_t capacitySectors)
{
    const auto sectorsOf = [&](const char *key, const std::string &text,
                               uint64_t drives, uint64_t usual) {
        const uint64_t bytes =
            text.empty() ? usual * SectorBytes : fioAmount(key, text);
        if (real.count > 0 && bytes != drives * SectorBytes) {
            refuseSetting(key, "the drive's is " +
                                   sizeText(drives * SectorBytes) +
                                   "; remove this key");
        }
        if (bytes == 0 || bytes % SectorBytes != 0) {
            refuseSetting(key,
                          "the drive has no zones; give a multiple of 512 "
                          "bytes here to imitate some, or set ftl.mapping "
                          "to zoned");
        }
        return bytes / SectorBytes;
    };
    const bool zoned = real.count > 0;
    const uint64_t size =
        sectorsOf("zonesize", job.zonesize, real.size, zoned ? real.size : 0);
    const uint64_t capacity =
        sectorsOf("zonecapacity", job.zonecapacity, real.capacity,
                  zoned ? real.capacity : size);
    if (zoned) {
        return real;
    }
    constexpr uint64_t MostZones = 1 << 24;
    if (job.zone_append) {
        refuseSetting("zone_append",
                      "the drive has no zones; set ftl.mapping to zoned");
    }
    if (capacity > size) {
        refuseSetting("zonecapacity", "it is more than zonesize; lower it");
    }
    if (capacitySectors < size || capacitySectors / size > MostZones) {
        refuseSetting("zonesize",
                      "the drive must have from 1 to 16,777,216 of them");
    }
    return {uint32_t(capacitySectors / size), {}, size, capacity};
}

} // namespace

ZoneRules::ZoneRules(const JobConfig &job, uint32_t copy,
                     const ZoneLayout &real, uint64_t capacitySectors)
    : layout(zoningFor(job, real, capacitySectors)), plain(job)
{
    const JobShape shape(job);
    if (shape.trimsFirst || job.nrfiles > 1 || !job.filesize.empty()) {
        refuseSetting(shape.trimsFirst  ? "rw"
                      : job.nrfiles > 1 ? "nrfiles"
                                        : "filesize",
                      "this does not go with zonemode=zbd; change it");
    }
    if (layout.maxOpen > 0 && job.max_open_zones > layout.maxOpen) {
        refuseSetting(
            "max_open_zones",
            format("the drive allows %u; use at most that", layout.maxOpen));
    }
    mostOpen = job.max_open_zones > 0 ? job.max_open_zones : layout.maxOpen;
    random = shape.random;
    writes = shape.uses(Op::Write);
    leastWrite = shape.directions[size_t(Op::Write)].least;

    // As in fio, the region shrinks to whole zones.
    const uint64_t zoneBytes = layout.size * SectorBytes;
    const Wide all = Wide(layout.count) * zoneBytes;
    const auto bytesOf = [&](const JobShape::Extent &extent) {
        return extent.bytes + Wide(extent.zones) * zoneBytes +
               Wide(std::llround(extent.share * 1e4)) * all / 10000;
    };
    const std::array<uint64_t, 3> files = placementOf(job.files_at);
    const Wide start = files[0] + bytesOf(shape.offset) +
                       (files[1] + bytesOf(shape.increment)) * copy;
    const Wide stop = shape.size ? start + bytesOf(*shape.size) : all;
    if (start >= all || (stop > all && shape.size->share == 0)) {
        refuseSetting(
            start < all ? "size"
            : copy      ? "offset_increment"
                        : "offset",
            format("the job would pass the last of the %u zones; lower it",
                   layout.count));
    }
    first = (start + zoneBytes - 1) / zoneBytes;
    end = std::min(stop, all) / zoneBytes;
    if (first >= end) {
        refuseSetting("size", "it covers no whole zone of " +
                                  sizeText(zoneBytes) +
                                  "; count in zones, as in size=1z");
    }

    if (shape.largestTransfer() > layout.capacity) {
        refuseSetting(job.bssplit.empty() ? "bs" : "bssplit",
                      "a request must fit a zone's " +
                          sizeText(layout.capacity * SectorBytes) +
                          "; lower it");
    }
    const uint64_t block =
        shape
            .directions[size_t(shape.readShare == 1 ? Op::Read : shape.change)]
            .least;
    // A trim resets a whole zone, so there each zone is one block.
    span = shape.change == Op::Trim
               ? block
               : layout.capacity - layout.capacity % block;
    plain.numjobs = 1;
    plain.offset = plain.offset_increment = "0";
    plain.size = plain.files_at = "";
    if (shape.ioSize &&
        (shape.ioSize->zones > 0 || shape.change == Op::Trim)) {
        const Wide bytes = bytesOf(*shape.ioSize);
        plain.io_size = std::to_string(uint64_t(std::min<Wide>(
            shape.change == Op::Trim ? bytes / zoneBytes * block * SectorBytes
                                     : bytes,
            uint64_t(1) << 62)));
    }
}

} // namespace gemflash
