#include "gemflash/controller/buffer/write_buffer.hh"

#include <utility>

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
                   const Geometry &geometry)
{
    const uint64_t least = uint64_t(geometry.programUnit) * geometry.unitBytes;
    if (settings.buffer_size > 0 && settings.buffer_size < least) {
        refuseSetting("buffer.size", "the buffer must hold one program unit; "
                                     "use at least " +
                                         sizeText(least) + ", or 0");
    }
    if (settings.buffer_policy == "write-through" &&
        settings.read_cache == 0) {
        refuseSetting("buffer.policy",
                      "write-through keeps what it writes in the read cache; "
                      "set buffer.read_cache, or use uncached");
    }
}

WriteBuffer::WriteBuffer(const ControllerSettings &settings,
                         const Geometry &shape, BufferStats &counters,
                         Observer &owner)
    : geometry(shape), stats(counters), observer(owner),
      buffered(settings.writesBack()),
      writesThrough(settings.buffer_policy == "write-through"),
      capacity(settings.buffer_size > 0
                   ? settings.buffer_size / shape.unitBytes
                   : SIZE_MAX),
      // The newest entry stays, as the next write may well complete it.
      keeps(buffered ? std::min(std::max<size_t>(1, settings.buffer_hold *
                                                        double(capacity)),
                                capacity - shape.programUnit)
                     : 0),
      timeout(settings.buffer_timeout)
{}

void
WriteBuffer::start(EventQueue &events, Ftl &below, bool verifying)
{
    join(events);
    ftl = &below;
    verify = verifying;
    passes = !buffered && capacity == SIZE_MAX && geometry.programUnit == 1 &&
             !verify;
}

void
WriteBuffer::write(Request &request)
{
    request.nextUnit = {request.command.first.value / geometry.unitSectors};
    if (passes && passThrough(request)) {
        return;
    }
    request.pending = 1;
    if (ftl->readOnly() || !stalled.empty() || !admit(request)) {
        ++stats.stalls;
        stalled.push_back(&request);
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
        units * geometry.unitSectors != command.sectors ||
        dirty + filling + ready > 0 || ftl->readOnly()) {
        return false;
    }
    request.pending = units;
    stats.writtenUnits += units;
    for (Unit unit = first; unit < first + units; unit = unit + 1) {
        Entry &entry = makeEntry(unit);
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
WriteBuffer::makeEntry(Unit unit)
{
    Entry &entry = entries.take();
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
    const Unit end{
        divideUp(command.first.value + command.sectors, geometry.unitSectors)};
    lastWrite = now();
    for (Unit &unit = request.nextUnit; unit < end; unit = unit + 1) {
        Entry *entry = entryFor(unit);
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
WriteBuffer::entryFor(Unit unit)
{
    const uint32_t *found = newest.find(unit.value);
    Entry *older = found ? &entries[*found] : nullptr;
    if (older && older->state != Entry::State::Programming) {
        ++stats.absorbedUnits;
        return older;
    }
    if (entries.inUse() == capacity) {
        return nullptr;
    }
    Entry &entry = makeEntry(unit);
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
    while (!stalled.empty() && admit(*stalled.front())) {
        stalled.pop_front();
    }
    ripen();
    send();
    endFlushes();
    if (buffered && dirty + filling + ready > 0 && forcedUpTo < sequence &&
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
    archive(entries, newest, queues, byAge, dirty, ready, sequence, forcedUpTo,
            lastWrite, timerAt);
    if (archive.loading() && timerAt != Never) {
        schedule(timerAt, 0);
    }
}

void
WriteBuffer::handle(uint8_t, uint32_t)
{
    timerAt = Never;
    if (holding) {
        return;
    }
    if (now() >= lastWrite + timeout && dirty + filling + ready > 0) {
        ++stats.timeouts;
        forcedUpTo = sequence;
    }
    pump();
    ftl->dispatch();
}

/** Moves the oldest dirty entries on, reading what they lack. */
void
WriteBuffer::ripen()
{
    while (dirty > 0) {
        Entry &entry = entries[queues.front(DirtyList)];
        if (entry.sequence > forcedUpTo &&
            (dirty <= keeps ||
             dirty + filling + ready < keeps + geometry.programUnit)) {
            return;
        }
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
    makeReady(entry);
}

void
WriteBuffer::makeReady(Entry &entry)
{
    entry.state = Entry::State::Ready;
    queues.pushBack(ReadyList, entry.id);
    ++ready;
}

/** Whether less than a program unit should go now, padded. */
bool
WriteBuffer::readyMustGo() const
{
    if (buffered && filling > 0) {
        return false;
    }
    for (uint32_t id = queues.front(ReadyList); id != NoIndex;
         id = queues.next(id)) {
        if (entries[id].sequence <= forcedUpTo) {
            return true;
        }
    }
    return false;
}

void
WriteBuffer::send()
{
    while (ready >= geometry.programUnit || readyMustGo()) {
        outgoing.clear();
        for (uint32_t id = queues.front(ReadyList);
             id != NoIndex && outgoing.size() < geometry.programUnit;
             id = queues.next(id)) {
            const Entry &entry = entries[id];
            UnitWrite &write = outgoing.emplace_back();
            write.unit = entry.unit;
            write.token = id;
            write.issuer = entry.issuer;
            write.tags = verify ? entry.tags.data() : nullptr;
            write.lost = entry.lost;
        }
        const size_t taken = ftl->write(outgoing.data(), outgoing.size());
        if (taken == 0) {
            return;
        }
        for (size_t i = 0; i < taken; ++i) {
            entries[outgoing[i].token].state = Entry::State::Programming;
            queues.remove(ReadyList, outgoing[i].token);
        }
        ready -= taken;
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
    std::for_each(stalled.begin(), stalled.end(), fail);
    stalled.clear();
    endFlushes();
    for (const auto &flush : flushes) {
        fail(flush.first);
    }
    flushes.clear();
}

std::string
WriteBuffer::describe() const
{
    return format("%zu writes and %zu flushes wait for the buffer, which has "
                  "%zu units dirty, %zu being read, %zu ready and %zu being "
                  "programmed",
                  stalled.size(), flushes.size(), dirty, filling, ready,
                  entries.inUse() - dirty - filling - ready);
}

} // namespace gemflash
