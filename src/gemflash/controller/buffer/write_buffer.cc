#include "gemflash/controller/buffer/write_buffer.hh"

#include <utility>

#include "gemflash/cache/settings.hh"

namespace gemflash
{

bool
WriteBuffer::Entry::has(const Piece &piece) const
{
    return missing == 0 ||
           std::all_of(present.begin() + piece.inUnit,
                       present.begin() + piece.inUnit + piece.sectors,
                       [](bool sector) { return sector; });
}

void
WriteBuffer::check(const ControllerSettings &settings,
                   const Geometry &geometry, uint32_t streams)
{
    const uint64_t gathered = uint64_t(geometry.programUnit) * streams;
    const uint64_t least = gathered * geometry.unitBytes;
    if (settings.buffer_size > 0 && settings.buffer_size < least) {
        refuseSetting(
            "buffer.size",
            format("the buffer must hold one program unit%s; use at "
                   "least %s, or 0",
                   streams > 1 ? " for each stream and set of dies" : "",
                   sizeText(least).c_str()));
    }
    if (!settings.tenant_buffer.empty()) {
        checkShares(settings, geometry.unitBytes, gathered);
    }
}

WriteBuffer::WriteBuffer(const ControllerSettings &settings,
                         const Geometry &shape, uint32_t streams,
                         BufferStats &counters, Observer &owner)
    : geometry(shape), stats(counters), observer(owner),
      buffered(settings.writesBack()),
      writesThrough(settings.buffer_policy == "write-through"),
      capacity(settings.buffer_size > 0
                   ? settings.buffer_size / shape.unitBytes
                   : SIZE_MAX),
      // The newest entry stays, as the next write may well complete it.
      keeps(buffered ? std::min(std::max<size_t>(1, settings.buffer_hold *
                                                        double(capacity)),
                                capacity - size_t(streams) * shape.programUnit)
                     : 0),
      timeout(settings.buffer_timeout), queues(FirstReadyList + streams),
      readyByStream(streams), shares(sharesOf(settings, capacity)),
      lastShare(shares.size() - 1)
{
    const CacheSettings cache(settings.texts());
    const bool follows = cache.hold_eviction.empty();
    if (buffered && settings.buffer_hold > 0 &&
        (!follows || cache.eviction != "lru")) {
        evictor.emplace(follows ? "buffer.eviction" : "buffer.hold_eviction",
                        follows ? cache.eviction : cache.hold_eviction,
                        settings.texts(), std::max<size_t>(keeps, 1));
        evictor->showStats(stats, "hold_eviction");
    }
}

void
WriteBuffer::start(EventQueue &events, Ftl &below, bool verifying)
{
    join(events);
    ftl = &below;
    verify = verifying;
    passes = !buffered && capacity == SIZE_MAX && geometry.programUnit == 1 &&
             !verify && readyByStream.size() == 1;
}

void
WriteBuffer::write(Request &request)
{
    request.nextUnit = firstUnitOf(request.command, geometry.unitSectors);
    if (passes && passThrough(request)) {
        return;
    }
    request.pending = 1;
    BufferShare &share = shares[shareOf(request.command.issuer)];
    if (ftl->readOnly() || !share.stalled.empty() || !admit(request)) {
        ++stats.stalls;
        ++stalled;
        share.stalled.push_back(&request);
    }
    pump();
}

/** A short cut through admit() and pump(), if no other write is waiting. */
inline bool
WriteBuffer::passThrough(Request &request)
{
    const BlockCommand &command = request.command;
    const Unit first = request.nextUnit;
    const uint64_t units = command.sectors / geometry.unitSectors;
    if (first.value * geometry.unitSectors != command.first.value ||
        units * geometry.unitSectors != command.sectors || unsent() > 0 ||
        ftl->readOnly()) {
        return false;
    }
    request.pending = units;
    stats.writtenUnits += units;
    for (Unit unit = first; unit < first + units; unit = unit + 1) {
        Entry &entry = makeEntry(unit, 0);
        entry.state = Entry::State::Programming;
        entry.lost = false;
        entry.missing = 0;
        entry.issuer = command.issuer;
        entry.waiters.push_back(&request);
        const uint32_t older =
            std::exchange(newest.at(unit.value, NoIndex), entry.id);
        if (older != NoIndex) {
            entries[older].current = false;
        }
        observer.unitChanged(unit);
        const UnitWrite one{unit, entry.id, entry.issuer, nullptr, false};
        if (ready > 0 || ftl->write(&one, 1) == 0) {
            makeReady(entry);
        }
    }
    forcedUpTo = sequence;
    return true;
}

inline WriteBuffer::Entry &
WriteBuffer::makeEntry(Unit unit, size_t share)
{
    Entry &entry = entries.take();
    ++shares[share].held;
    entry.share = share;
    entry.unit = unit;
    entry.sequence = ++sequence;
    entry.current = true;
    return entry;
}

/** Takes in as much of the write as fits; true if that is all of it. */
bool
WriteBuffer::admit(Request &request)
{
    const BlockCommand &command = request.command;
    const bool durable = command.fua || !buffered;
    const Unit end = endUnitOf(command, geometry.unitSectors);
    lastWrite = now();
    for (Unit &unit = request.nextUnit; unit < end; unit = unit + 1) {
        Entry *entry = entryFor(unit, shareOf(command.issuer));
        if (!entry) {
            return false;
        }
        ++stats.writtenUnits;
        observer.unitChanged(unit);
        store(*entry, request, {command, unit, geometry.unitSectors});
        if (durable) {
            entry->waiters.push_back(&request);
            ++request.pending;
            forcedUpTo = std::max(forcedUpTo, entry->sequence);
        }
    }
    heldAtLastWrite = durable ? 0 : held();
    release(request);
    return true;
}

void
WriteBuffer::release(Request &request)
{
    if (--request.pending == 0) {
        request.clock.charge(Stage::Buffer, now());
        observer.requestDone(request);
    }
}

/** The entry that a write to `unit` goes into, or null if there is no room. */
WriteBuffer::Entry *
WriteBuffer::entryFor(Unit unit, size_t share)
{
    const uint32_t *found = newest.find(unit.value);
    Entry *older = found ? &entries[*found] : nullptr;
    if (older && older->state != Entry::State::Programming) {
        ++stats.absorbedUnits;
        if (evictor && older->state == Entry::State::Dirty) {
            evictor->hit(older->id, true);
        }
        return older;
    }
    if (shares[share].held >= shares[share].room) {
        return nullptr;
    }
    Entry &entry = makeEntry(unit, share);
    entry.state = Entry::State::Dirty;
    entry.lost = older && older->lost;
    entry.missing = older ? 0 : geometry.unitSectors;
    if (older) {
        older->current = false;
        entry.tags = older->tags;
    } else if (verify) {
        entry.tags.resize(geometry.unitSectors);
    }
    newest.set(unit.value, entry.id);
    queues.pushBack(DirtyList, entry.id);
    if (buffered) {
        byAge.pushBack(0, entry.id);
    }
    if (evictor) {
        evictor->admit(entry.id, unit.value, true);
    }
    ++dirty;
    return &entry;
}

void
WriteBuffer::store(Entry &entry, const Request &request, const Piece &piece)
{
    entry.issuer = request.command.issuer;
    if (verify) {
        std::copy_n(&request.tags[piece.inRequest], piece.sectors,
                    &entry.tags[piece.inUnit]);
    }
    if (piece.sectors == geometry.unitSectors) {
        entry.missing = 0;
        entry.lost = false;
    } else if (entry.missing > 0) {
        if (entry.missing == geometry.unitSectors) {
            entry.present.assign(geometry.unitSectors, false);
        }
        for (uint32_t i = piece.inUnit; i < piece.inUnit + piece.sectors;
             ++i) {
            entry.missing -= !entry.present[i];
            entry.present[i] = true;
        }
    }
}

void
WriteBuffer::flush(Request &request)
{
    request.pending = 1;
    // Without write-back, every write that has completed is in flash already.
    if (!buffered) {
        release(request);
        return;
    }
    flushes.emplace_back(&request, sequence);
    flushAll();
}

void
WriteBuffer::flushAll()
{
    forcedUpTo = sequence;
    pump();
}

void
WriteBuffer::trim(Unit first, Unit end)
{
    newest.forEachKeyIn(first.value, end.value, [this](uint64_t unit) {
        entries[*newest.find(unit)].current = false;
        newest.erase(unit);
    });
}

void
WriteBuffer::work()
{
    if (ftl->readOnly()) {
        failAll();
        return;
    }
    for (size_t at = 0; stalled > 0 && at <= lastShare; ++at) {
        std::deque<Request *> &waiting = shares[at].stalled;
        for (; !waiting.empty() && admit(*waiting.front()); --stalled) {
            waiting.pop_front();
        }
    }
    ripen();
    for (uint32_t stream = 0; ready > 0 && stream < readyByStream.size();
         ++stream) {
        send(stream);
    }
    endFlushes();
    if (buffered && unsent() > 0 && forcedUpTo < sequence &&
        timerAt == Never && !holding) {
        timerAt = std::max(now(), lastWrite + timeout);
        schedule(timerAt, 0);
    }
}

void
WriteBuffer::hold(bool held)
{
    if (std::exchange(holding, held) && !held) {
        pump();
    }
}

void
WriteBuffer::visit(Archive &archive)
{
    const std::array<uint64_t, 2> ours{readyByStream.size(), shares.size()};
    std::array<uint64_t, 2> stored{1, 1};
    if (archive.version() >= 2) {
        archive(stored = ours);
    }
    if (stored != ours) {
        refuseSetting(stored[0] != ours[0] ? "ftl.separation"
                                           : "tenants.buffer",
                      "the checkpoint has its buffer divided otherwise; use "
                      "the value that it was taken with");
    }
    archive(entries, newest, queues, byAge, dirty, ready, sequence, forcedUpTo,
            lastWrite, timerAt);
    if (archive.version() >= 2) {
        archive(readyByStream);
        for (BufferShare &share : shares) {
            archive(share.held);
        }
    } else {
        readyByStream[0] = ready;
        shares[0].held = held();
    }
    visitEvictor(archive);
    if (archive.loading() && timerAt != Never) {
        schedule(timerAt, 0);
    }
}

void
WriteBuffer::visitEvictor(Archive &archive)
{
    const auto unitIn = [this](uint32_t id) { return entries[id].unit.value; };
    if (archive.version() >= 2) {
        archive.section(evictor ? "evicts" : "", [&](Archive &part) {
            if (evictor) {
                evictor->visit(part, unitIn);
            }
        });
    }
    // The checkpoint may have had none.
    for (uint32_t id = queues.front(DirtyList);
         evictor && evictor->size() < dirty; id = queues.next(id)) {
        evictor->admit(id, unitIn(id), true);
    }
}

void
WriteBuffer::handle(uint8_t, uint32_t)
{
    timerAt = Never;
    if (holding) {
        return;
    }
    if (now() >= lastWrite + timeout && unsent() > 0) {
        ++stats.timeouts;
        forcedUpTo = sequence;
    }
    pump();
    ftl->dispatch();
}

/** Moves dirty entries on, reading what they lack. */
void
WriteBuffer::ripen()
{
    while (dirty > 0) {
        uint32_t id = queues.front(DirtyList);
        const bool forced = entries[id].sequence <= forcedUpTo;
        if (!forced &&
            (dirty <= keeps || unsent() < keeps + geometry.programUnit)) {
            return;
        }
        if (evictor) {
            id = forced ? id : evictor->choose();
            evictor->remove(id);
        }
        Entry &entry = entries[id];
        queues.remove(DirtyList, entry.id);
        --dirty;
        if (entry.missing > 0 && entry.current &&
            ftl->read(entry.unit, readToken(Reader::Buffer, entry.id),
                      entry.issuer)) {
            ++stats.readModifyUnits;
            entry.state = Entry::State::Filling;
            ++filling;
        } else {
            complete(entry, nullptr);
        }
    }
}

void
WriteBuffer::filled(uint32_t id, const FlashOp &read)
{
    Entry &entry = entries[id];
    entry.lost |= read.failed && entry.missing > 0;
    --filling;
    complete(entry, read.tags.data());
    pump();
}

/** Fills the missing sectors from `old`, or with nothing. */
void
WriteBuffer::complete(Entry &entry, const Tag *old)
{
    for (uint32_t i = 0;
         verify && entry.missing > 0 && i < geometry.unitSectors; ++i) {
        if (!entry.present[i]) {
            entry.tags[i] = old ? old[i] : EmptyTag;
        }
    }
    entry.missing = 0;
    if (readyByStream.size() > 1) {
        entry.stream = ftl->streamOf(entry.unit, entry.issuer);
    }
    makeReady(entry);
}

void
WriteBuffer::makeReady(Entry &entry)
{
    entry.state = Entry::State::Ready;
    queues.pushBack(FirstReadyList + entry.stream, entry.id);
    ++readyByStream[entry.stream];
    ++ready;
}

/** Whether less than a program unit should go now, padded. */
bool
WriteBuffer::readyMustGo(uint32_t stream) const
{
    if (buffered && filling > 0) {
        return false;
    }
    for (uint32_t id = queues.front(FirstReadyList + stream); id != NoIndex;
         id = queues.next(id)) {
        if (entries[id].sequence <= forcedUpTo) {
            return true;
        }
    }
    return false;
}

void
WriteBuffer::send(uint32_t stream)
{
    while (readyByStream[stream] >= geometry.programUnit ||
           readyMustGo(stream)) {
        outgoing.clear();
        for (uint32_t id = queues.front(FirstReadyList + stream);
             id != NoIndex && outgoing.size() < geometry.programUnit;
             id = queues.next(id)) {
            const Entry &entry = entries[id];
            UnitWrite &write = outgoing.emplace_back();
            write.unit = entry.unit;
            write.token = id;
            write.issuer = entry.issuer;
            write.tags = verify ? entry.tags.data() : nullptr;
            write.lost = entry.lost;
            write.stream = stream;
        }
        const size_t taken = ftl->write(outgoing.data(), outgoing.size());
        if (taken == 0) {
            return;
        }
        for (size_t i = 0; i < taken; ++i) {
            entries[outgoing[i].token].state = Entry::State::Programming;
            queues.remove(FirstReadyList + stream, outgoing[i].token);
        }
        ready -= taken;
        readyByStream[stream] -= taken;
    }
}

void
WriteBuffer::written(uint32_t id, const FlashOp &program)
{
    Entry &entry = entries[id];
    if (program.failed) {
        forcedUpTo = std::max(forcedUpTo, entry.sequence);
        makeReady(entry);
        return;
    }
    for (Request *request : entry.waiters) {
        if (request->pending == 1) {
            chargeFlash(request->clock, program, Stage::Buffer);
        }
        release(*request);
    }
    entry.waiters.clear();
    if (entry.current) {
        newest.erase(entry.unit.value);
        if (writesThrough && !entry.lost) {
            observer.unitStored(entry.unit, entry.tags);
        }
    }
    if (buffered) {
        byAge.remove(0, id);
    }
    --shares[entry.share].held;
    entries.give(entry);
}

void
WriteBuffer::endFlushes()
{
    while (!flushes.empty() && (empty() || entries[byAge.front()].sequence >
                                               flushes.front().second)) {
        release(*flushes.front().first);
        flushes.pop_front();
    }
}

/** The drive is read-only. What cannot reach flash stays here, readable. */
void
WriteBuffer::failAll()
{
    const auto fail = [this](Request *request) {
        request->outcome = Outcome::ReadOnly;
        release(*request);
    };
    std::vector<Entry *> awaited;
    for (uint32_t id = 0; id < entries.size(); ++id) {
        if (entries[id].state != Entry::State::Programming &&
            !entries[id].waiters.empty()) {
            awaited.push_back(&entries[id]);
        }
    }
    std::sort(awaited.begin(), awaited.end(), [](auto *one, auto *other) {
        return one->sequence < other->sequence;
    });
    for (Entry *entry : awaited) {
        std::for_each(entry->waiters.begin(), entry->waiters.end(), fail);
        entry->waiters.clear();
    }
    for (BufferShare &share : shares) {
        std::for_each(share.stalled.begin(), share.stalled.end(), fail);
        share.stalled.clear();
    }
    stalled = 0;
    endFlushes();
    for (const auto &flush : flushes) {
        fail(flush.first);
    }
    flushes.clear();
}

size_t
WriteBuffer::unsentFor(uint16_t placement) const
{
    size_t count = 0;
    for (uint32_t id = 0; id < entries.size(); ++id) {
        count += entries[id].state != Entry::State::Programming &&
                 entries[id].issuer.placement == placement;
    }
    return count;
}

std::string
WriteBuffer::describe() const
{
    return format("%zu writes and %zu flushes wait for the buffer, which has "
                  "%zu units dirty, %zu being read, %zu ready and %zu being "
                  "programmed",
                  stalled, flushes.size(), dirty, filling, ready,
                  entries.inUse() - unsent());
}

} // namespace gemflash
