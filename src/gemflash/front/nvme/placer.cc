#include "gemflash/front/nvme/placer.hh"

#include "gemflash/drive/placement.hh"
#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

namespace
{

enum PlacementLog : uint8_t
{
    ConfigurationLog = 0x20,
    UsageLog = 0x21,
    StatisticsLog = 0x22,
    EventLog = 0x23
};

constexpr uint32_t PlacementFeature = 0x1D;
constexpr uint32_t EventsFeature = 0x1E;
constexpr std::array OfferedEvents{Placer::Event::UnitNotFilled,
                                   Placer::Event::InvalidIdentifier};
constexpr size_t MostEvents = 63;

} // namespace

uint32_t
Placer::groupBits() const
{
    const uint32_t groups = parts.medium.placement()->layout.groups;
    return groups > 1 ? 32 - __builtin_clz(groups - 1) : 0;
}

std::optional<uint16_t>
Placer::placementOf(uint16_t identifier) const
{
    const PlacementLayout &layout = parts.medium.placement()->layout;
    const uint32_t group = uint32_t(identifier) >> (16 - groupBits());
    const uint32_t handle = bits(identifier, 15 - groupBits(), 0);
    if (handle >= layout.handles || group >= layout.groups) {
        return {};
    }
    return layout.placementOf(handle, group);
}

uint16_t
Placer::identifierOf(uint32_t handle, uint32_t group) const
{
    return group << (16 - groupBits()) | handle;
}

uint16_t
Placer::placementFor(const Command &write)
{
    constexpr uint32_t PlacementDirective = 2;
    if (!parts.medium.placement() ||
        bits(write.cdw12, 23, 20) != PlacementDirective) {
        return 0;
    }
    const uint16_t identifier = bits(write.cdw13, 31, 16);
    const std::optional<uint16_t> placement = placementOf(identifier);
    if (!placement) {
        note(Event::InvalidIdentifier, identifier, write.nsid);
    }
    return placement.value_or(Issuer::UnknownPlacement);
}

void
Placer::note(Event event, uint16_t identifier, uint32_t nsid)
{
    const uint16_t handle =
        Issuer::handleOf(placementOf(identifier).value_or(0));
    if (bit(enabled[handle], uint32_t(event))) {
        events.push_back({event, identifier, nsid});
    }
    if (events.size() > MostEvents) {
        events.pop_front();
    }
}

bool
Placer::hasLog(uint32_t id) const
{
    return parts.medium.placement() && id >= ConfigurationLog &&
           id <= EventLog;
}

Bytes
Placer::configurationLog() const
{
    constexpr uint32_t Header = 16;
    constexpr uint32_t Fixed = 64;
    const PlacementLayout &layout = parts.medium.placement()->layout;
    const uint32_t descriptor = divideUp(Fixed + 4 * layout.handles, 8) * 8;
    const bool cached = parts.medium.drive().hasVolatileCache();
    Bytes log(Header + descriptor);
    // clang-format off
    put(log, {
        {4, 4, log.size()},
        {Header, 2, descriptor},
        {Header + 2, 1, 0x80U | cached << 4 | groupBits()},   // FDPA
        {Header + 4, 4, layout.groups},                       // NRG
        {Header + 8, 2, layout.handles},                      // NRUH
        {Header + 10, 2, layout.handles * layout.groups - 1}, // MAXPIDS
        {Header + 12, 4, parts.medium.count()},               // NNSS
        {Header + 16, 8, layout.unitBytes},                   // RUNS
    });
    // clang-format on
    for (uint32_t handle = 0; handle < layout.handles; ++handle) {
        log[Header + Fixed + 4 * handle] = layout.isPersistent(handle) ? 2 : 1;
    }
    return log;
}

Bytes
Placer::eventLog(bool ofHost) const
{
    constexpr uint32_t EventBytes = 64;
    Bytes log(PageBytes);
    // None of the controller's own events is offered.
    const uint32_t count = ofHost ? events.size() : 0;
    put(log, {{0, 4, count}});
    for (uint32_t index = 0; index < count; ++index) {
        const auto &[event, identifier, nsid] = events[index];
        const std::optional<uint16_t> placement = placementOf(identifier);
        const uint32_t at = (index + 1) * EventBytes;
        // The flags say that the identifier, NSID and location are valid.
        put(log, {{at, 1, uint64_t(event)},
                  {at + 1, 1, placement ? 7U : 3U},
                  {at + 2, 2, identifier},
                  {at + 12, 4, nsid}});
        if (placement) {
            put(log, {{at + 32, 2, uint32_t(identifier) >> (16 - groupBits())},
                      {at + 34, 1, Issuer::handleOf(*placement)}});
        }
    }
    return log;
}

Status
Placer::readLog(const Command &command, Bytes &log) const
{
    const Placement &placement = *parts.medium.placement();
    const uint32_t id = bits(command.cdw10, 7, 0);
    if (bits(command.cdw11, 31, 16) != EnduranceGroup) {
        return Status::InvalidField;
    }
    if (id == ConfigurationLog) {
        log = configurationLog();
    } else if (id == UsageLog) {
        const uint32_t handles = placement.layout.handles;
        log.resize(8 + 8 * handles);
        put(log, {{0, 2, handles}});
        for (uint32_t handle = 0; handle < handles; ++handle) {
            log[8 + 8 * handle] = 1; // a namespace has it by the host's choice
        }
    } else if (id == StatisticsLog) {
        const Placement::Totals totals = placement.totals();
        log.resize(64);
        put(log, {{0, 16, totals.written},
                  {16, 16, totals.programmed},
                  {32, 16, totals.erased}});
    } else {
        log = eventLog(bit(command.cdw10, 8));
    }
    return Status::Success;
}

bool
Placer::hasFeature(const Command &command) const
{
    const uint32_t id = bits(command.cdw10, 7, 0);
    return parts.medium.placement() &&
           (id == PlacementFeature || id == EventsFeature);
}

uint32_t
Placer::featureBytes(const Command &command) const
{
    // A Get has two bytes for each event, and a Set one.
    return bits(command.cdw10, 7, 0) == EventsFeature
               ? bits(command.cdw11, 23, 16) * (bit(command.opcode, 1) ? 2 : 1)
               : 0;
}

Status
Placer::checkEventFeature(const Command &command) const
{
    return !parts.medium.find(command.nsid) ? Status::InvalidNamespace
           : bits(command.cdw11, 15, 0) <
                   parts.medium.placement()->layout.handles
               ? Status::Success
               : Status::InvalidField;
}

Status
Placer::getFeature(Job &job) const
{
    const Command &command = job.command;
    if (bits(command.cdw10, 7, 0) == PlacementFeature) {
        job.result = 1; // enabled, with configuration 0
        return bits(command.cdw11, 15, 0) == EnduranceGroup
                   ? Status::Success
                   : Status::InvalidField;
    }
    const Status status = checkEventFeature(command);
    for (; status == Status::Success && job.result < OfferedEvents.size() &&
           2 * job.result < job.bytes;
         ++job.result) {
        const auto event = uint8_t(OfferedEvents[job.result]);
        put(job.data, {{2 * job.result, 1, event},
                       {2 * job.result + 1, 1,
                        bit(enabled[bits(command.cdw11, 15, 0)], event)}});
    }
    return status;
}

Status
Placer::setFeature(const Job &job)
{
    const Command &command = job.command;
    if (bits(command.cdw10, 7, 0) == PlacementFeature) {
        // It may change only while there are no namespaces.
        return Status::SequenceError;
    }
    if (const Status status = checkEventFeature(command);
        status != Status::Success) {
        return status;
    }
    uint8_t named = 0;
    for (const uint8_t event : job.data) {
        if (std::count(OfferedEvents.begin(), OfferedEvents.end(),
                       Event(event)) == 0) {
            return Status::InvalidField;
        }
        named |= 1 << event;
    }
    uint8_t &own = enabled[bits(command.cdw11, 15, 0)];
    own = bit(command.cdw12, 0) ? own | named : own & ~named;
    return Status::Success;
}

} // namespace gemflash::nvme
