#include "gemflash/controller/zones/zone_table.hh"

#include <algorithm>

#include "gemflash/core/settings.hh"

namespace gemflash
{

void
ZoneTable::startFull()
{
    zones.assign(zones.size(), {ZoneState::Full, layout.capacity});
}

void
ZoneTable::change(uint32_t id, ZoneState state)
{
    Zone &zone = zones[id];
    if (zone.state == ZoneState::ImplicitlyOpen) {
        implicitlyOpen.erase(
            std::find(implicitlyOpen.begin(), implicitlyOpen.end(), id));
    }
    openZones -= zone.isOpen();
    activeZones -= zone.isActive();
    zone.state = state;
    openZones += zone.isOpen();
    activeZones += zone.isActive();
    if (state == ZoneState::ImplicitlyOpen) {
        implicitlyOpen.push_back(id);
    }
}

Outcome
ZoneTable::open(uint32_t id, ZoneState how)
{
    const Zone &zone = zones[id];
    if (!zone.isActive() && layout.maxActive > 0 &&
        activeZones >= layout.maxActive) {
        return Outcome::TooManyActive;
    }
    if (!zone.isOpen() && layout.maxOpen > 0 && openZones >= layout.maxOpen) {
        if (implicitlyOpen.empty()) {
            return Outcome::TooManyOpen;
        }
        change(implicitlyOpen.front(), ZoneState::Closed);
        ++closedForRoom;
    }
    change(id, how);
    return Outcome::Success;
}

Outcome
ZoneTable::write(uint32_t id, uint64_t offset, uint64_t sectors)
{
    Zone &zone = zones[id];
    const Outcome outcome =
        zone.state == ZoneState::Full        ? Outcome::ZoneFull
        : zone.state == ZoneState::ReadOnly  ? Outcome::ZoneReadOnly
        : zone.state == ZoneState::Offline   ? Outcome::ZoneOffline
        : offset != zone.written             ? Outcome::OffPointer
        : offset + sectors > layout.capacity ? Outcome::ZoneBoundary
        : zone.isOpen()                      ? Outcome::Success
                        : open(id, ZoneState::ImplicitlyOpen);
    if (outcome == Outcome::Success) {
        zone.written += sectors;
        if (zone.written == layout.capacity) {
            change(id, ZoneState::Full);
        }
    }
    return outcome;
}

Outcome
ZoneTable::manage(uint32_t id, Op action)
{
    Zone &zone = zones[id];
    const auto changeIf = [&](bool allowed, ZoneState state) {
        if (allowed) {
            change(id, state);
        }
        return allowed ? Outcome::Success : Outcome::BadTransition;
    };
    switch (action) {
        case Op::Open:
            return zone.isActive() || zone.state == ZoneState::Empty
                       ? open(id, ZoneState::ExplicitlyOpen)
                       : Outcome::BadTransition;
        case Op::Close:
            return changeIf(zone.isActive(), ZoneState::Closed);
        case Op::Finish:
            return changeIf(!zone.hasFailed(), ZoneState::Full);
        case Op::Reset:
            zone.written *= zone.hasFailed();
            return changeIf(!zone.hasFailed(), ZoneState::Empty);
        default:
            zone.written *= !zone.hasFailed();
            return changeIf(zone.hasFailed(), ZoneState::Offline);
    }
}

void
ZoneTable::fail(uint32_t id)
{
    change(id,
           zones[id].written > 0 ? ZoneState::ReadOnly : ZoneState::Offline);
}

void
ZoneTable::visit(Archive &archive)
{
    archive(zones, implicitlyOpen, openZones, activeZones);
    const auto check = [](const char *key, uint32_t saved, uint32_t limit) {
        if (limit > 0 && saved > limit) {
            refuseSetting(key, format("the saved state has %u such zones; use "
                                      "at least that",
                                      saved));
        }
    };
    check("zns.max_active", activeZones, layout.maxActive);
    check("zns.max_open", openZones, layout.maxOpen);
}

} // namespace gemflash
