#include <utility>

#include "gemflash/ftl/page/page_ftl.hh"

namespace gemflash
{
namespace
{

/** A program's token has the client's in its low bits, and this flag. */
constexpr uint32_t LostFlag = uint32_t(1) << 31;

} // namespace

using Owner = FlashOp::Owner;

void
PageFtl::expectWrites(uint64_t units)
{
    space.expectWrites(units);
    written.expect(units);
}

size_t
PageFtl::write(const UnitWrite *units, size_t count)
{
    noteHostActivity();
    if (worn || writesBlocked || (mapCache && !writeBackMap())) {
        return 0;
    }
    if (manyDies) {
        space.expectLater(placement.dieAt(4));
        space.expect(placement.dieAt(2));
        flash.expect(placement.dieAt(2));
    }
    // A lone unit was fetched as its request came.
    for (size_t i = 0; count > 1 && i < count; ++i) {
        prefetch(units[i].unit, true);
    }
    const size_t taken = program(units, count, Owner::Host);
    if (taken > 0) {
        mapWritesOwed.reset();
        stats.hostUnits += taken;
        space.countHostUnits(taken);
    }
    for (size_t i = 0; i < taken; ++i) {
        stats.updatedUnits += written.mark(units[i].unit);
    }
    return taken;
}

size_t
PageFtl::program(const UnitWrite *units, size_t count, Owner owner)
{
    const uint32_t die = placement.nextDie();
    if (die == NoIndex) {
        writesBlocked = true;
        collector.serveNeedyDies();
        checkEndOfLife();
        return 0;
    }
    const Stream stream = space.hostStream(die);
    if (count > 1) {
        count = std::min<size_t>(count, space.peek(die, stream).slots);
    }
    const Extent extent = space.allocate(die, stream, count);
    const Flash::Site site = flash.siteOf(extent.group);
    uint32_t wordLine = layout.normal.wordLine;
    if (stream == Stream::Slc) {
        wordLine = layout.slc.wordLine;
        stats.slcUnits += count;
    }
    for (uint32_t first = 0; first < extent.slots; first += wordLine) {
        FlashOp &op = flash.program(site, extent.offset + first, owner);
        for (size_t i = first; i < first + wordLine && i < count; ++i) {
            const UnitWrite &one = units[i];
            flash.addMember(site, op, i - first, one.unit,
                            one.token | (one.lost ? LostFlag : 0), one.tags);
        }
        flash.send(op, Transaction::Priority::Ordered);
    }
    collector.serveNeedyDies();
    return count;
}

void
PageFtl::trim(Unit unit)
{
    noteHostActivity();
    if (space.unmap(unit)) {
        ++stats.trimmedUnits;
        setLost(unit, false);
        unitMoved(unit);
        // Room may now be gained; look once the whole command is through.
        victimEnded();
    }
}

void
PageFtl::programEnded(const FlashOp &program)
{
    const bool forHost = program.owner == Owner::Host;
    if (program.failed) {
        GEMFLASH_LOG(log, "a program failed in group %u", program.group);
        space.programFailed(program.group, program.at.plane);
    }
    Slot slot = program.first;
    for (const auto [unit, flagged] : program.members) {
        const uint32_t token = flagged & ~LostFlag;
        if (!program.failed && (!forHost || client.isCurrent(token))) {
            space.publish(unit, program.group, slot);
            setLost(unit, flagged & LostFlag);
            unitMoved(unit);
        }
        if (forHost) {
            client.unitWritten(token, program);
        } else if (program.failed) {
            mapCache->writeAgain(unit);
        }
        slot = slot + 1;
    }
    space.programmed(program.group);
}

void
PageFtl::writeEnded(FlashOp &write)
{
    if (write.owner == Owner::Collection) {
        collector.writeEnded(write);
    } else {
        programEnded(write);
    }
    flash.retire(write);
    collector.serveNeedyDies();
    checkEndOfLife();
    client.writesChanged();
}

} // namespace gemflash
