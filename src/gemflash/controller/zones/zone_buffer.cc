#include "gemflash/controller/zones/zone_buffer.hh"

#include <utility>

namespace gemflash
{

ZoneBuffer::ZoneBuffer(const ControllerSettings &settings,
                       const Geometry &shape, const ZoneLayout &zoning,
                       ZoneStore &below, bool verifying, BufferStats &counters,
                       Observer &owner)
    : geometry(shape), layout(zoning), store(below), stats(counters),
      observer(owner), verify(verifying), buffered(settings.writesBack()),
      room(settings.buffer_size > 0 ? settings.buffer_size / shape.unitBytes
                                    : ~uint64_t(0) / 2),
      capacity(zoning.capacity / shape.unitSectors), zones(zoning.count)
{}

void
ZoneBuffer::takeUp(const std::function<uint64_t(uint32_t)> &written,
                   const std::function<bool(uint32_t)> &hasFailed)
{
    tags.clear();
    for (uint32_t id = 0; id < zones.size(); ++id) {
        const uint32_t stored = store.stored(id);
        zones[id] = {written(id), stored, stored, hasFailed(id)};
        for (uint64_t at = uint64_t(stored) * geometry.unitSectors;
             verify && at < written(id); ++at) {
            tags[id].push_back(makeTag(layout.startOf(id) + at, 0));
        }
    }
}

void
ZoneBuffer::visitCheckpoint(Archive &archive)
{
    // takeUp() has given each tail its length.
    for (uint32_t id = 0; verify && id < zones.size(); ++id) {
        if (zones[id].written >
            uint64_t(zones[id].stored) * geometry.unitSectors) {
            archive(tags[id]);
        }
    }
}

void
ZoneBuffer::write(Request &request)
{
    const BlockCommand &command = request.command;
    const uint32_t id = layout.zoneOf(command.first);
    Zone &zone = zones[id];
    zone.written += command.sectors;
    unsentSectors += int64_t(command.sectors);
    stats.writtenUnits += unitsTouched(command, geometry.unitSectors);
    if (verify) {
        std::deque<Tag> &own = tags[id];
        own.insert(own.end(), request.tags.begin(), request.tags.end());
    }
    const uint32_t whole = zone.written / geometry.unitSectors;
    if (const uint32_t due = whole - whole % geometry.programUnit;
        due > zone.queued) {
        queuedEver += due - zone.queued;
        zone.queued = due;
        queue.push_back({id, due, command.issuer});
        busy.insert(id);
        pump();
    }
    request.pending = 1;
    const bool durable = command.fua || !buffered;
    backlogAtLastWrite = durable ? 0 : std::min(backlog(), room);
    if (durable) {
        awaitStored(request, id, zone.queued);
    } else if (backlog() > room) {
        ++stats.stalls;
        ++request.pending;
        stalled.emplace_back(&request, queuedEver);
    }
    release(request);
}

void
ZoneBuffer::finish(Request &request, uint32_t id)
{
    request.pending = 1;
    if (zones[id].written > 0 && zones[id].stored < capacity) {
        padding.emplace(id, request.command.issuer);
        awaitStored(request, id, capacity);
        pump();
    }
    release(request);
}

void
ZoneBuffer::drain(Request &request, uint32_t id)
{
    request.pending = 1;
    awaitStored(request, id, zones[id].queued);
    release(request);
}

void
ZoneBuffer::drainAll(Request &request)
{
    request.pending = 1;
    for (const uint32_t id : busy) {
        awaitStored(request, id, zones[id].queued);
    }
    release(request);
}

void
ZoneBuffer::awaitStored(Request &request, uint32_t id, uint32_t units)
{
    if (zones[id].stored < units) {
        ++request.pending;
        waiters.emplace(std::pair(id, units), &request);
    }
}

void
ZoneBuffer::release(Request &request)
{
    if (--request.pending == 0) {
        observer.waitEnded(request);
    }
}

void
ZoneBuffer::clear(uint32_t id)
{
    zones[id] = {0, 0, 0, zones[id].failed};
    tags.erase(id);
}

bool
ZoneBuffer::holds(Unit unit) const
{
    const Sector sector{unit.value * geometry.unitSectors};
    return layout.covers(sector) &&
           layout.offsetOf(sector) < zones[layout.zoneOf(sector)].written;
}

const Tag *
ZoneBuffer::tagsOf(Unit unit)
{
    const Sector sector{unit.value * geometry.unitSectors};
    return copyOfTags(layout.zoneOf(sector),
                      layout.offsetOf(sector) / geometry.unitSectors, 1);
}

const Tag *
ZoneBuffer::copyOfTags(uint32_t id, uint32_t offset, uint32_t units)
{
    if (!verify || units == 0) {
        return nullptr;
    }
    const std::deque<Tag> &own = tags.at(id);
    const size_t from =
        size_t(offset - zones[id].stored) * geometry.unitSectors;
    copied.assign(size_t(units) * geometry.unitSectors, EmptyTag);
    std::copy_n(own.begin() + long(from),
                std::min(copied.size(), own.size() - from), copied.begin());
    return copied.data();
}

/** Sends the zone's next program unit; false if it must wait. */
bool
ZoneBuffer::send(uint32_t id, Issuer issuer)
{
    const uint32_t from = store.sent(id);
    const uint32_t slots = geometry.programUnit - from % geometry.programUnit;
    const uint64_t written = zones[id].written;
    const uint64_t sectors = std::min(
        written - std::min(written, uint64_t(from) * geometry.unitSectors),
        uint64_t(slots) * geometry.unitSectors);
    const uint32_t units = divideUp(sectors, geometry.unitSectors);
    if (!store.program(id, slots, units, copyOfTags(id, from, units),
                       issuer)) {
        return false;
    }
    unsentSectors -= int64_t(sectors);
    sentEver += from < zones[id].queued ? slots : 0;
    return true;
}

void
ZoneBuffer::pump()
{
    while (!queue.empty()) {
        const Run &run = queue.front();
        if (zones[run.zone].failed || store.sent(run.zone) >= run.upTo) {
            queue.pop_front();
        } else if (sentEver - freedEver >= room ||
                   !send(run.zone, run.issuer)) {
            break;
        }
    }
    // Two rows for each die keep it busy, and leave others their turn.
    const uint32_t window = 2 * geometry.normal.stripe;
    for (const auto &[id, issuer] : padding) {
        while (store.sent(id) >= zones[id].queued &&
               store.sent(id) <
                   std::min(capacity, zones[id].stored + window) &&
               send(id, issuer)) {
        }
    }
}

void
ZoneBuffer::stored(uint32_t id, const FlashOp &program)
{
    Zone &zone = zones[id];
    const uint32_t before = std::exchange(zone.stored, store.stored(id));
    freedEver +=
        std::min(zone.stored, zone.queued) - std::min(before, zone.queued);
    if (verify) {
        std::deque<Tag> &own = tags[id];
        own.erase(own.begin(),
                  own.begin() + long(std::min<size_t>(
                                    own.size(), size_t(zone.stored - before) *
                                                    geometry.unitSectors)));
    }
    if (zone.stored >= zone.queued) {
        busy.erase(id);
    }
    if (zone.stored == capacity) {
        padding.erase(id);
    }
    endWaits(id, &program);
}

/** What cannot reach flash stays here, readable, and takes no room. */
void
ZoneBuffer::failed(uint32_t id)
{
    Zone &zone = zones[id];
    zone.failed = true;
    sentEver += zone.queued - std::min(store.sent(id), zone.queued);
    freedEver += zone.queued - std::min(zone.stored, zone.queued);
    zone.queued = zone.stored;
    busy.erase(id);
    padding.erase(id);
    endWaits(id, nullptr);
}

/** `program` is null if the zone has failed. */
void
ZoneBuffer::endWaits(uint32_t id, const FlashOp *program)
{
    pump();
    for (; !stalled.empty() && stalled.front().second <= freedEver + room;
         stalled.pop_front()) {
        release(*stalled.front().first);
    }
    // They leave the list first, as a reset among them will clear the zone.
    const auto first = waiters.lower_bound({id, 0});
    const auto end =
        waiters.upper_bound({id, program ? zones[id].stored : capacity});
    const std::vector<decltype(waiters)::value_type> ended(first, end);
    waiters.erase(first, end);
    for (const auto &waiter : ended) {
        Request &request = *waiter.second;
        if (program && request.pending == 1) {
            chargeFlash(request.clock, *program, Stage::Buffer);
        } else if (!program && request.command.op != Op::Flush) {
            request.outcome = Outcome::ZoneReadOnly;
        }
        release(request);
    }
}

} // namespace gemflash
