#include "gemflash/nand/command_decoder.hh"

#include <algorithm>

namespace gemflash
{

CommandDecoder::CommandDecoder(const DieSettings &die, ArrayControl &control)
    : settings(die), array(control), cells(control.cells()),
      registers(die, cells)
{}

Violation
CommandDecoder::refuse(Violation violation, PageAddress at)
{
    GEMFLASH_LOG(log, "refused: %s at plane %u block %u page %u",
                 nameOf(violation), at.plane, at.block, at.page);
    ++array.stats().violations;
    refused = true;
    _refusedAt = at;
    dropGathered();
    return violation;
}

/** Adds one plane's page or block to the operation that is being given. */
Violation
CommandDecoder::gather(Activity kind, PageAddress at)
{
    if (gathering() && gatheringFor != kind) {
        return refuse(Violation::Sequence, at);
    }
    // The planes of one command differ, and share one page number.
    for (size_t i = roundStart; i < gathered.size(); ++i) {
        if (gathered[i].plane == at.plane || gathered[i].page != at.page) {
            return refuse(Violation::PlaneRule, at);
        }
    }
    gatheringFor = kind;
    gathered.push_back(at);
    refused = false;
    return Violation::None;
}

void
CommandDecoder::dropGathered()
{
    gatheringFor = Activity::None;
    gathered.clear();
    roundStart = 0;
    open = false;
}

bool
CommandDecoder::lastWasRead() const
{
    return array.activity() == Activity::Read ||
           array.activity() == Activity::CacheRead;
}

/** Whether a suspended program or erase has left that page half changed. */
bool
CommandDecoder::touchesSuspended(PageAddress at) const
{
    return array.suspended() &&
           std::any_of(written.begin(), written.end(), [&](auto other) {
               return other.plane == at.plane && other.block == at.block &&
                      (array.suspendedActivity() == Activity::Erase ||
                       other.page == at.page);
           });
}

Violation
CommandDecoder::checkRead(Time now, PageAddress at, ReadMode mode,
                          uint32_t ownPlane) const
{
    if (mode == ReadMode::Partial &&
        (!settings.readsPartially() || !gathered.empty())) {
        return Violation::Unsupported;
    }
    // A cache read may be given while the array senses the last page.
    const bool overlaps =
        lastWasRead() && (mode == ReadMode::Cache || mode == ReadMode::Queue);
    if (now <
        (overlaps ? array.readyAt(ownPlane) : array.arrayReadyAt(ownPlane))) {
        return Violation::Busy;
    }
    if ((mode == ReadMode::Cache && !lastWasRead()) || touchesSuspended(at)) {
        return Violation::Sequence;
    }
    return Violation::None;
}

/** Fills the registers with the gathered pages. Returns the longest tR. */
Time
CommandDecoder::senseGathered(bool toCache, bool partial)
{
    Time length = 0;
    for (const PageAddress at : gathered) {
        registers.fill(at, toCache, partial);
        length = std::max(length,
                          array.sensePage(at, partial, cells.block(at).slc));
    }
    sensed.swap(gathered);
    dropGathered();
    return length;
}

void
CommandDecoder::moveSensedToCache()
{
    // An ordinary read has filled the cache registers already.
    if (array.activity() == Activity::CacheRead) {
        for (const PageAddress at : sensed) {
            registers.swapDataAndCache(at.plane);
        }
    }
    registers.select(sensed.back().plane, 0);
}

Violation
CommandDecoder::read(Time now, PageAddress at, uint32_t column, ReadMode mode)
{
    if (!cells.holds(at) || column >= settings.page_size) {
        return refuse(Violation::BadAddress, at);
    }
    const bool partial = mode == ReadMode::Partial;
    const uint32_t ownPlane = ownPlaneOf(at, mode);
    if (const Violation broken = checkRead(now, at, mode, ownPlane);
        broken != Violation::None) {
        return refuse(broken, at);
    }
    if (const Violation broken = gather(Activity::Read, at);
        broken != Violation::None) {
        return broken;
    }
    const uint32_t pages = gathered.size();
    if (mode == ReadMode::Queue) {
        array.stayBusyUntil(now + array.shortBusyTime());
    } else if (mode == ReadMode::Cache) {
        moveSensedToCache();
        array.startCacheRead(now, senseGathered(false, false), pages);
    } else {
        registers.select(at.plane, column);
        array.startRead(now, senseGathered(true, partial), pages, ownPlane);
        if (mode == ReadMode::Copyback) {
            for (const PageAddress source : sensed) {
                registers.keepForCopyback(source.plane);
            }
        }
    }
    return Violation::None;
}

Violation
CommandDecoder::readCacheNext(Time now)
{
    if (!lastWasRead() || gathering()) {
        return refuse(Violation::Sequence, {});
    }
    std::vector<PageAddress> next = sensed;
    for (PageAddress &at : next) {
        ++at.page;
        if (touchesSuspended(at)) {
            return refuse(Violation::Sequence, at);
        }
    }
    const PageAddress last = next.back();
    next.pop_back();
    gathered = next;
    return read(now, last, 0, ReadMode::Cache);
}

Violation
CommandDecoder::readCacheEnd(Time now)
{
    if (now < array.readyAt()) {
        return refuse(Violation::Busy, {});
    }
    if (array.activity() != Activity::CacheRead || gathering()) {
        return refuse(Violation::Sequence, {});
    }
    moveSensedToCache();
    array.endCacheRead(now);
    refused = false;
    return Violation::None;
}

Violation
CommandDecoder::selectOutput(Time now, uint32_t plane, uint32_t column)
{
    if (plane >= settings.planes || column >= settings.page_size) {
        return refuse(Violation::BadAddress, {plane, 0, 0});
    }
    if (now < array.readyAt(plane)) {
        return refuse(Violation::Busy, {plane, 0, 0});
    }
    if (!registers.holdsRead(plane) || gathering()) {
        return refuse(Violation::Sequence, {plane, 0, 0});
    }
    registers.select(plane, column);
    refused = false;
    return Violation::None;
}

Violation
CommandDecoder::dataOut(Time now, uint32_t bytes, uint8_t *into)
{
    const uint32_t plane = registers.selectedPlane();
    if (now < array.readyAt(plane)) {
        return refuse(Violation::Busy, {plane, 0, 0});
    }
    if (!registers.holdsRead(plane) || gathering()) {
        return refuse(Violation::Sequence, {plane, 0, 0});
    }
    if (!registers.mayCopyOut(bytes)) {
        return refuse(Violation::BadAddress, {plane, 0, 0});
    }
    registers.copyOut(bytes, into);
    return Violation::None;
}

Violation
CommandDecoder::openProgram(Time now, PageAddress at, uint32_t column,
                            bool copyback, bool slc)
{
    if (!cells.holds(at) || column >= settings.page_size) {
        return refuse(Violation::BadAddress, at);
    }
    // After a cache program, the next page loads while the array works.
    const bool overlaps = array.activity() == Activity::CacheProgram;
    if (now < (overlaps ? array.readyAt() : array.arrayReadyAt())) {
        return refuse(Violation::Busy, at);
    }
    if (open || array.suspended() ||
        (!gathered.empty() && slc != slcProgram)) {
        return refuse(Violation::Sequence, at);
    }
    if (copyback && !registers.holdsCopyback(at.plane)) {
        // Data cannot cross from one plane's register to another's.
        return refuse(registers.anyHoldsCopyback() ? Violation::PlaneRule
                                                   : Violation::Sequence,
                      at);
    }
    if (const Violation broken = gather(Activity::Program, at);
        broken != Violation::None) {
        return broken;
    }
    registers.openForProgram(at.plane, column, copyback);
    target = at;
    slcProgram = slc;
    open = true;
    return Violation::None;
}

Violation
CommandDecoder::changeWriteColumn(uint32_t column)
{
    if (!open) {
        return refuse(Violation::Sequence, {});
    }
    if (column >= settings.page_size) {
        return refuse(Violation::BadAddress, target);
    }
    registers.select(registers.selectedPlane(), column);
    return Violation::None;
}

Violation
CommandDecoder::dataIn(uint32_t bytes, const uint8_t *from)
{
    if (!open) {
        return refuse(Violation::Sequence, {});
    }
    if (!registers.mayCopyIn(bytes)) {
        return refuse(Violation::BadAddress, target);
    }
    registers.copyIn(bytes, from);
    return Violation::None;
}

Violation
CommandDecoder::confirmProgram(Time now, ProgramMode mode)
{
    if (!open) {
        return refuse(Violation::Sequence, {});
    }
    open = false;
    registers.latch(gathered.size() - 1);
    if (mode == ProgramMode::Go || mode == ProgramMode::Cache) {
        return startProgram(now, mode == ProgramMode::Cache);
    }
    if (mode == ProgramMode::Latch) {
        const size_t rounds = gathered.size() / (gathered.size() - roundStart);
        if (slcProgram || rounds >= settings.wordLinePages()) {
            return refuse(Violation::Sequence, target);
        }
        roundStart = gathered.size();
    }
    array.stayBusyUntil(now + array.shortBusyTime());
    return Violation::None;
}

/** Each page of a word line must be given for the same blocks, in order. */
Violation
CommandDecoder::checkWordLines() const
{
    const size_t planes = gathered.size() - roundStart;
    if (gathered.size() !=
        planes * (slcProgram ? 1 : settings.wordLinePages())) {
        return Violation::Sequence;
    }
    for (size_t i = planes; i < gathered.size(); ++i) {
        const PageAddress &at = gathered[i];
        const PageAddress &below = gathered[i - planes];
        if (at.plane != below.plane || at.block != below.block) {
            return Violation::PlaneRule;
        }
        if (at.page != below.page + 1) {
            return Violation::OutOfOrder;
        }
    }
    return Violation::None;
}

Violation
CommandDecoder::startProgram(Time now, bool cache)
{
    if (const Violation broken = checkWordLines(); broken != Violation::None) {
        return refuse(broken, target);
    }
    const size_t planes = gathered.size() - roundStart;
    for (size_t i = 0; i < planes; ++i) {
        const Violation broken = cells.checkProgram(gathered[i], slcProgram);
        if (broken != Violation::None) {
            return refuse(broken, gathered[i]);
        }
    }
    const uint64_t failedPlanes = array.programPages(
        now, gathered, registers.latched(), planes, slcProgram);
    array.startProgram(now, gathered[0].page, planes, slcProgram, failedPlanes,
                       cache);
    written.swap(gathered);
    dropGathered();
    return Violation::None;
}

Violation
CommandDecoder::erase(Time now, PageAddress at, bool queue)
{
    at.page = 0;
    if (!cells.holds(at)) {
        return refuse(Violation::BadAddress, at);
    }
    if (now < array.arrayReadyAt()) {
        return refuse(Violation::Busy, at);
    }
    Violation broken =
        array.suspended() ? Violation::Sequence : cells.checkErase(at);
    if (broken != Violation::None) {
        return refuse(broken, at);
    }
    broken = gather(Activity::Erase, at);
    if (broken != Violation::None) {
        return broken;
    }
    if (queue) {
        array.stayBusyUntil(now + array.shortBusyTime());
        return Violation::None;
    }
    array.startErase(now, gathered);
    written.swap(gathered);
    dropGathered();
    return Violation::None;
}

Violation
CommandDecoder::suspend(Time now)
{
    const bool erasing = array.activity() == Activity::Erase;
    if (settings.suspend == "none" ||
        (!erasing && settings.suspend != "all")) {
        return refuse(Violation::Unsupported, {});
    }
    if ((!erasing && array.activity() != Activity::Program) || gathering()) {
        return refuse(Violation::Sequence, {});
    }
    refused = false;
    array.suspend(now);
    return Violation::None;
}

Violation
CommandDecoder::resume(Time now)
{
    if (now < array.arrayReadyAt()) {
        return refuse(Violation::Busy, {});
    }
    if (!array.suspended() || gathering()) {
        return refuse(Violation::Sequence, {});
    }
    refused = false;
    array.resume(now);
    return Violation::None;
}

void
CommandDecoder::reset(Time now)
{
    dropGathered();
    registers.clear();
    refused = false;
    array.reset(now);
}

Violation
CommandDecoder::occupy(Time now, Time time)
{
    if (now < array.arrayReadyAt()) {
        return refuse(Violation::Busy, {});
    }
    if (gathering()) {
        return refuse(Violation::Sequence, {});
    }
    refused = false;
    array.stayBusyUntil(now + time);
    return Violation::None;
}

} // namespace gemflash
