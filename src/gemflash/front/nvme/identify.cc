#include "gemflash/front/nvme/identify.hh"

#include <cinttypes>

#include "gemflash/core/random.hh"
#include "gemflash/front/nvme/controller.hh"
#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

namespace
{

void
putGuid(Bytes &into, uint32_t offset, uint64_t identity, uint32_t nsid)
{
    put(into, {{offset, 8, identity},
               {offset + 8, 8, scramble(identity + nsid - 1)}});
}

/** The NVMe qualified name, in the UUID form for a maker with no domain. */
std::string
qualifiedName(uint64_t identity)
{
    const auto high = uint32_t(identity >> 32);
    const auto low = uint32_t(identity);
    const uint64_t rest = scramble(identity);
    return format(
        "nqn.2014-08.org.nvmexpress:uuid:%08x-%04x-4%03x-8%03x-%012" PRIx64,
        high, bits(low, 31, 16), bits(low, 11, 0), bits(uint32_t(rest), 11, 0),
        rest >> 16);
}

void
describeController(const Subsystem &parts, Bytes &page)
{
    const uint64_t transferShift =
        __builtin_ctzll(parts.settings.max_transfer / PageBytes);
    const bool cached = parts.medium.drive().hasVolatileCache();
    // SGLS: supported with no alignment, with bit buckets, and with lists
    // longer than the data.
    const uint32_t lists = parts.settings.sgl ? 1 | 1 << 16 | 1 << 18 : 0;
    const uint64_t hostPages =
        parts.medium.drive().hostMemoryWanted() / PageBytes;
    const bool zoned = parts.medium.drive().zones();
    const bool sole = parts.medium.count() == 1;
    const bool places = parts.medium.placement();
    // CTRATT: endurance groups, and Flexible Data Placement.
    const uint32_t attributes = places ? 1 << 4 | 1 << 19 : 0;
    // clang-format off
    put(page, {
        {0, 2, NvmeController::VendorId},       // VID
        {2, 2, NvmeController::VendorId},       // SSVID
        {72, 1, 6},                             // RAB
        {77, 1, transferShift},                 // MDTS
        {80, 4, Version},                       // VER
        {92, 4, 1 << 8},                        // OAES: namespace notices
        {96, 4, attributes},                    // CTRATT
        {111, 1, 1},                            // CNTRLTYPE: I/O
        {256, 2, 1U << 1 | places << 5},        // OACS: Format, directives
        {258, 1, MaxAborts - 1},                // ACL
        {259, 1, Health::MaxEventRequests - 1}, // AERL
        {260, 1, 0x03},                         // FRMW: one read-only slot
        {261, 1, 4U | zoned << 1 | sole},       // LPA: offset, effects, NSID
        {262, 1, Health::ErrorEntries - 1},     // ELPE
        {266, 2, Health::WarningTemperature},   // WCTEMP
        {268, 2, Health::CriticalTemperature},  // CCTEMP
        {272, 4, hostPages},                    // HMPRE; any less is of use
        {340, 2, places},                       // ENDGIDMAX
        {512, 1, 0x66},                         // SQES: 64 bytes
        {513, 1, 0x44},                         // CQES: 16 bytes
        {516, 4, parts.medium.count()},         // NN
        {520, 2, 0b1101},                       // ONCS: Zeroes, DSM, Compare
        {525, 1, 0x06U | cached},               // VWC: Flush takes any NSID
        {536, 4, lists},                        // SGLS
    });
    // clang-format on
    putText(page, 4, 20, format("GF%016" PRIX64, parts.identity));
    putText(page, 24, 40, "gemflash NVMe SSD");
    putText(page, 64, 8, FirmwareRevision);
    const std::string name = qualifiedName(parts.identity);
    putText(page, 768, name.size(), name);
}

void
describeNamespace(const Subsystem &parts, uint32_t nsid, Bytes &page)
{
    const Namespace &space = *parts.medium.find(nsid);
    const uint64_t unit =
        divideUp(parts.medium.drive().unitSectors(), space.blockSectors) - 1;
    const bool large = space.blockBytes() == 1U << FormatShifts[1];
    // clang-format off
    put(page, {
        {0, 8, space.blocks()},               // NSZE
        {8, 8, space.blocks()},               // NCAP
        {16, 8, space.blocks()},              // NUSE
        {24, 1, 1 << 4},                      // NSFEAT: NPWG to NOWS are set
        {25, 1, std::size(FormatShifts) - 1}, // NLBAF
        {26, 1, large},                       // FLBAS
        {33, 1, 0x09},                        // DLFEAT: zeros; takes DEAC
        {64, 2, unit},                        // NPWG
        {66, 2, unit},                        // NPWA
        {68, 2, unit},                        // NPDG
        {70, 2, unit},                        // NPDA
        {72, 2, unit},                        // NOWS
        {130, 1, FormatShifts[0]},            // LBAF0.LBADS
        {134, 1, FormatShifts[1]},            // LBAF1.LBADS
    });
    // clang-format on
    if (parts.medium.placement()) {
        put(page, {{102, 2, Placer::EnduranceGroup}});
    }
    putGuid(page, 104, parts.identity, nsid);
}

void
describeZones(const ZoneLayout &zones, Bytes &page)
{
    // The limits count from 0, so that no limit becomes all ones.
    put(page, {{2, 2, 1}, // OZCS: reads may cross zones
               {4, 4, zones.maxActive - 1},
               {8, 4, zones.maxOpen - 1}});
    for (uint32_t index = 0; index < std::size(FormatShifts); ++index) {
        put(page, {{2816 + 16 * index, 8,
                    zones.size * SectorBytes >> FormatShifts[index]}});
    }
}

void
listNamespaces(const Subsystem &parts, uint32_t after, Bytes &page)
{
    for (uint32_t index = 0; parts.medium.find(after + 1 + index); ++index) {
        put(page, {{4 * index, 4, after + 1 + index}});
    }
}

enum Structure : uint8_t
{
    OneNamespace = 0,
    Controller = 1,
    ActiveNamespaces = 2,
    Descriptors = 3,
    /**
     * These are from NVMe 2.0, but nvme-cli and Linux ask for them. A page of
     * zeros says that nothing more is offered.
     */
    CommandSetNamespace = 5,
    CommandSetController = 6,
    CommandSets = 0x1C
};

} // namespace

Status
identify(Subsystem &parts, Job &job)
{
    const uint32_t nsid = job.command.nsid;
    const uint32_t structure = bits(job.command.cdw10, 7, 0);
    if ((structure == OneNamespace || structure == Descriptors ||
         structure == CommandSetNamespace) &&
        !parts.medium.find(nsid)) {
        return Status::InvalidNamespace;
    }
    const ZoneTable *zones = parts.medium.drive().zones();
    const uint32_t set = bits(job.command.cdw11, 31, 24);
    switch (structure) {
        case OneNamespace:
            describeNamespace(parts, nsid, job.data);
            return Status::Success;
        case Controller:
            describeController(parts, job.data);
            return Status::Success;
        case ActiveNamespaces:
            if (nsid >= AllNamespaces - 1) {
                return Status::InvalidNamespace;
            }
            listNamespaces(parts, nsid, job.data);
            return Status::Success;
        case Descriptors:
            put(job.data, {{0, 1, 2}, {1, 1, 16}}); // an NGUID, of 16 bytes
            putGuid(job.data, 4, parts.identity, nsid);
            if (zones) {
                const bool zoned = parts.medium.find(nsid)->zoned;
                put(job.data, {{20, 1, 4},
                               {21, 1, 1}, // a CSI, of one byte
                               {24, 1, zoned ? ZonedCommandSet : 0}});
            }
            return Status::Success;
        case CommandSetNamespace:
            if (set == ZonedCommandSet && parts.medium.find(nsid)->zoned) {
                describeZones(zones->layout, job.data);
                return Status::Success;
            }
            return set == 0 ? Status::Success : Status::InvalidField;
        case CommandSetController:
            return set == 0 || (set == ZonedCommandSet && zones)
                       ? Status::Success
                       : Status::InvalidField;
        case CommandSets:
            put(job.data, {{0, 8, 1 | 1 << ZonedCommandSet}});
            return zones ? Status::Success : Status::InvalidField;
        default:
            return Status::InvalidField;
    }
}

} // namespace gemflash::nvme
